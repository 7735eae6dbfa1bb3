/* workload.h: what the cores do, in closed form. A round of three phases repeats, and each phase is made of
 * frames that pass through the core's states. An input pulses evenly in the time spent in each of them. */
#pragma once
#include "sim/support.h"

enum {
    PHASE_COUNT = 3,
    FRAME_CYCLES = 1000000,
    LAST_LIVE_INPUT = 9,
    /* A state's number is its bit in CTFILT. */
    STATE_HALTED = 0,
    STATE_COUNT = 8,
    EVERY_STATE = 0xFF
};

struct workload {
    uint64_t position; /* in cycles */
    bool pinned;
    unsigned pinned_phase;
};

struct exposure {
    uint64_t cycles[PHASE_COUNT][STATE_COUNT];
};

struct event_source {
    unsigned input, states;
    bool duration;
    unsigned clock_divider, sparseness; /* of the block; the second stretches every input's period */
};

struct workload workload_start(uint64_t seed);
unsigned workload_phase(const struct workload *workload);
/* Run on, and return where those cycles went. */
struct exposure workload_run(struct workload *workload, uint64_t cycles);
/* What a counter would have counted in `phase` between two totals. */
uint64_t workload_events(struct event_source source, unsigned phase, const struct exposure *from,
                         const struct exposure *to);
