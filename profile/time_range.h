/* time_range.h: cuts a stream of batches down to a part of the run. */
#pragma once
#include "base/event_list.h"

struct pp_time_range {
    uint64_t from_ns, to_ns; /* `to_ns` 0: to the end. */
};

/* All before the range goes to `sink` too, since names and states come from there. Then `begin` is called,
 * to forget what has been counted. Start with one that is all zeros, but for the first three fields. */
struct pp_range_cutter {
    struct pp_time_range range;
    struct pp_sink sink;
    void (*begin)(void *sink_context);

    bool begun, timed;
    uint64_t run_ns; /* The length of the whole. */
    struct pp_event_list part;
};

void pp_range_cutter_add(struct pp_range_cutter *cutter, const struct pp_batch *batch);

/* Fails if the input had no times, or ended before the range. Frees the cutter's memory either way. */
bool pp_range_cutter_finish(struct pp_range_cutter *cutter, const char *input_name, pp_error *err);
