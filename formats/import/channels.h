/* channels.h: the digital channels of a waveform. A file's reader declares them and tells their levels; their
 * edges go on in blocks. Times are picoseconds since the capture began. */
#pragma once
#include "base/event_list.h"
#include "formats/import/cells.h"
#include "protocols/line_code.h"

enum {
    PP_MOST_CHANNELS = 256,
};

struct pp_channel {
    char name[48];
    unsigned number; /* In the file's own numbering. */
    bool is_wanted;  /* A reader need not tell of others. This can turn false at any time. */
    bool has_level, level, first_level;
    uint64_t edge_count; /* That went on. */
    int64_t *held_ps;
    size_t held;
};

struct pp_channel_consumer {
    bool (*take)(void *context, size_t index, struct pp_edges edges, pp_error *err);
    /* Nothing is known between these times. The edges before them have been taken. */
    bool (*skip)(void *context, int64_t begin_ps, int64_t end_ps, pp_error *err);
    void *context;
};

/* Start with one that is all zeros but for `path`, `choice` and `consumer`. */
struct pp_channels {
    const char *path;
    const char *choice; /* The name or number of the only channel wanted. May be NULL. */
    struct pp_channel_consumer consumer;

    /* For the reader to set. */
    double sample_ps; /* 0 if it is not known. */
    int64_t end_ps;
    struct pp_event_list *warnings;

    struct pp_channel items[PP_MOST_CHANNELS];
    size_t count;
    bool has_too_many;
};

/* Gives NULL past the limit, unless this is the chosen one. */
struct pp_channel *pp_channels_declare(struct pp_channels *channels, struct pp_slice name, unsigned number);

/* All are declared: settles which are wanted. */
bool pp_channels_begin(struct pp_channels *channels, pp_error *err);

/* Fails if `sample_hz` is 0. */
bool pp_channels_set_rate(struct pp_channels *channels, uint32_t sample_hz, pp_error *err);

bool pp_channels_level(struct pp_channels *channels, struct pp_channel *channel, int64_t time_ps, bool level,
                       pp_error *err);

/* `count` samples from number `first` on, eight to a byte with the earliest in bit 0. `bits` is readable up
 * to a multiple of eight bytes. */
bool pp_channels_samples(struct pp_channels *channels, struct pp_channel *channel, uint64_t first,
                         const uint8_t *bits, size_t count, pp_error *err);

/* Hands on the edges in hand. */
bool pp_channels_flush(struct pp_channels *channels, pp_error *err);
void pp_channels_free(struct pp_channels *channels);

/* Keeps a time that a file states within what sums of them can hold: some three weeks. */
static inline int64_t pp_picoseconds(double ps)
{
    return ps > 0 ? (int64_t)(ps < 2e18 ? ps + 0.5 : 2e18) : 0;
}
