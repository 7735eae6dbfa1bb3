/* lanes.h: the part of a timeline that follows imported spans. Its memory follows the number of lanes and
 * names. Start with one that is all zeros. */
#pragma once
#include "base/lane_event.h"
#include "profile/trace_clock.h"

struct pp_timeline_sink;

struct pp_open_span {
    struct pp_moment begin;
    uint64_t inner_cycles;
    uint16_t name;
    bool unpaired, cut, inner_inexact;
};

struct pp_lane {
    char *group, *name; /* "cpu1" and "vme", or a process and a thread. NULL if it was never described. */
    uint16_t unit;      /* The number of its unit's first lane. */
    uint16_t slot;      /* Its place among the unit's lanes, from 0. */

    struct pp_open_span *open;
    size_t depth, capacity;

    /* Of the unit, in its first lane: the time with a span open on any lane, unpaired ones aside. */
    uint64_t busy_cycles, busy_since;
    size_t busy_spans;
};

struct pp_lanes {
    struct pp_lane *lanes; /* By number, which is also the order of their first use. */
    size_t count, capacity;
    char **names;
    size_t name_capacity;
    uint32_t clock_hz; /* 0 if the input has none: a cycle is then a nanosecond. */

    uint64_t first_cycles; /* Of the first record, or of the last clear after it. */
    struct pp_moment now;
    bool has_begun, out_of_memory;
    uint32_t upper_value;
    char note[PP_SPAN_TEXT_SIZE];
};

void pp_lanes_add(struct pp_lanes *lanes, const struct pp_batch *batch, const struct pp_timeline_sink *sink);

/* Ends the open spans now, as inexact ones. */
void pp_lanes_finish(struct pp_lanes *lanes, const struct pp_timeline_sink *sink);

/* Forgets the time before now: open spans begin anew, as inexact ones. */
void pp_lanes_clear(struct pp_lanes *lanes);
void pp_lanes_free(struct pp_lanes *lanes);

/* Never NULL. */
const char *pp_lanes_name(const struct pp_lanes *lanes, uint32_t name);
