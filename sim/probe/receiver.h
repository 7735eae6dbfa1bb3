/* receiver.h: the probe's SWO input: a UART that believes its own baud rate, and a buffer. */
#pragma once
#include "sim/support.h"

enum {
    RECEIVER_BUFFER_BYTES = 4096, /* an ST-Link's */
    RECEIVER_MOST_BYTES = 65536
};

struct receiver {
    const uint32_t *faults;
    struct sim_swo_counts *counts;
    uint64_t random;
    struct receiver *next; /* on the same pin */
    bool takes_any_rate;   /* and either line code */
    bool capturing, overran;
    double bit_ns;

    bool level, in_byte;
    double sample_ns; /* the middle of the next bit */
    unsigned bit, shifter;

    uint8_t buffer[RECEIVER_MOST_BYTES];
    uint32_t capacity;
    uint64_t stored, arrived, taken;
    double last_arrival_ns; /* The newest bytes may still be on the wire. */
};

void receiver_start(struct receiver *receiver, uint32_t baud, uint32_t capacity);
/* The line has this level from `time_ns` on. */
void receiver_level(struct receiver *receiver, double time_ns, bool high);
/* The line carries these bytes as 8N1, back to back. */
void receiver_nrz(struct receiver *receiver, double start_ns, double bit_ns, const uint8_t *bytes,
                  unsigned size);
size_t receiver_waiting(struct receiver *receiver, double now_ns);
size_t receiver_take(struct receiver *receiver, double now_ns, uint8_t *bytes, size_t capacity);
