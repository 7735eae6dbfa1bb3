/* trace_clock.h: dates the packets of one core's trace by the ITM's local timestamps.
 *
 * A timestamp follows the packets that it dates, so those are held back until it comes. Everything that
 * breaks the stream is passed on in order too: see pp_event_breaks_trace. */
#pragma once
#include <stdbool.h>

#include "base/event.h"

enum pp_dating {
    PP_UNDATED = 0, /* No timestamp came for it. `cycles` is that of the one before. */
    PP_DATED_LATE,  /* It happened after `earliest_cycles`, and no later than `cycles`. */
    PP_DATED_EXACTLY,
};

struct pp_moment {
    enum pp_dating dating;
    /* Rises wherever packets or timestamps may be missing. Only moments of one epoch can be compared, and no
     * span may reach from one into the next. */
    uint32_t epoch;
    uint64_t cycles, earliest_cycles; /* They never go back. */
    uint64_t
        time_ns; /* On the run's time axis: as fine as the cycles, and kept near the events' own times. */
};

struct pp_dated_sink {
    void (*take)(void *context, const struct pp_event *event, const struct pp_moment *moment);
    void *context;
};

enum {
    PP_TRACE_CLOCK_MOST_HELD = 16
};

/* Start with one that is all zeros, but for `core`. */
struct pp_trace_clock {
    uint8_t core;
    bool skips_samples;   /* For speed, where nobody wants them dated. */
    uint32_t clock_hz;    /* 0 if unknown. */
    uint32_t tick_cycles; /* The resolution. 0 if the source has not said, as in a capture: then it is taken
                             as 1. */
    struct pp_moment now;
    uint64_t anchor_cycles, anchor_ns;
    bool anchored;
    unsigned unsure_stamps; /* So many more may date packets from before the last overflow's loss. */
    struct pp_event held[PP_TRACE_CLOCK_MOST_HELD];
    size_t held_count;
};

/* Passes on SWO samples, exceptions, ITM writes, data trace, task switches and breaks. */
void pp_trace_clock_add(struct pp_trace_clock *clock, const struct pp_batch *batch,
                        struct pp_dated_sink sink);

/* The input has ended: lets go of what is held. */
void pp_trace_clock_finish(struct pp_trace_clock *clock, struct pp_dated_sink sink);
