/* run.h: one measurement. The capture feeds a profile, for the totals, and a relay that leads to pp_next. */
#pragma once
#include "api/library/internal.h"
#include "api/library/translator.h"
#include "base/event_list.h"
#include "base/watch.h"

enum pp_run_list {
    PP_LIST_COUNTS,
    PP_LIST_METRICS,
    PP_LIST_HOTSPOTS,
    PP_LIST_WARNINGS,
    PP_LISTS
};

struct pp_run {
    pp_target *target;
    pp_run *next;
    struct pp_options options;
    uint64_t capture;
    const char *events[2], *watches[PP_MOST_WATCHES + 1];
    struct pp_strings strings; /* Those of the options. */

    struct pp_lock *life_lock; /* Is held throughout starting and stopping, and guards `failure`. */
    struct pp_live *live;
    struct pp_relay *to_reader;
    atomic_bool started, stopped;
    pp_error failure;

    struct pp_lock *profile_lock; /* Guards these. */
    struct pp_profile *profile;
    bool under_way;
    pp_error refusal; /* Of something that was asked for. */

    struct pp_lock *inbox_lock; /* Guards these. */
    struct pp_event_list inbox;
    uint64_t inbox_end_ns;
    bool draining; /* The inbox takes all that is left. */

    /* Only the caller's thread uses the rest. */
    struct pp_event_list taken;
    uint64_t taken_end_ns;
    size_t next_taken;
    struct pp_translator *translator;
    struct pp_look {
        struct pp_summary *summary;
        size_t index;
    } looks[PP_LISTS];
};

/* Fills in the run's options, and refuses those that make no sense. */
bool pp_run_take_options(pp_run *run, const pp_run_options *options, pp_error *err);

/* The sink of `to_reader`. It waits while the inbox is full, so that the relay does the dropping. */
void pp_run_fill_inbox(void *context, const struct pp_batch *batch);

bool pp_run_check_started(pp_run *run, pp_error *err);
