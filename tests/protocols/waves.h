/* waves.h: what a logic analyser sees of bytes on an SWO pin. */
#pragma once
#include "base/buffer.h"
#include "protocols/line_code.h"

struct wave_shape {
    uint64_t seed;
    enum pp_line_code code;
    double baud, sample_hz;
    double jitter;     /* Each edge is off by up to so many bits, either way. */
    double skew;       /* Rising edges are late by so many bits. */
    double drift;      /* The rate swings by this share, as an RC oscillator's does. */
    size_t most_burst; /* Bytes between two pauses. */
    size_t most_pause; /* In bits. */
};

struct wave {
    bool first_level;
    uint64_t *edges; /* The first sample at each new level. */
    size_t count, capacity;
    uint64_t samples;
    double *byte_times_s;
};

struct wave make_wave(struct wave_shape shape, const struct pp_buffer *bytes);
void free_wave(struct wave *wave);

/* Appends a byte for each sample, with the level in bit `channel`. */
void sample_wave(const struct wave *wave, unsigned channel, struct pp_buffer *samples);
