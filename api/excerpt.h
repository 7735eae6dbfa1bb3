/* excerpt.h: passes a run on with some of its batches left out, as gaps, and with a later start. */
#pragma once
#include "base/event_list.h"

/* Start with one that is all zeros but for `sink`. */
struct pp_excerpt {
    struct pp_sink sink;
    uint64_t origin_ns; /* The source's time that becomes 0. Whatever is earlier gets that time too. */
    uint64_t taken_ns;  /* The end of the last batch, in the source's time. */
    uint32_t cores, in_source_gap, in_gap; /* A bit for each core. */
    struct pp_event_list out;
};

static inline uint64_t pp_excerpt_time(const struct pp_excerpt *excerpt, uint64_t source_ns)
{
    return source_ns > excerpt->origin_ns ? source_ns - excerpt->origin_ns : 0;
}

/* Of a batch that is not kept, only what describes the run goes on: settings, names, warnings and halts. */
void pp_excerpt_add(struct pp_excerpt *excerpt, const struct pp_batch *batch, bool keep);
void pp_excerpt_free(struct pp_excerpt *excerpt);
