/* watched.h: the lanes of one core's tasks and variables. Start with one that is all zeros, but for the first
 * four fields. Each `at` is a place on the timeline's axis. */
#pragma once
#include "base/watch.h"
#include "formats/export/html/lanes.h"
#include "profile/task_names.h"
#include "profile/trace_clock.h"

enum {
    PP_WATCH_NUMBERS = PP_FIRST_WATCH + PP_MOST_WATCHES
};

struct pp_watched {
    const struct pp_summary *summary;
    struct pp_page_lanes *lanes;
    uint64_t polls_from, polls_to; /* At first, where the axis begins. */

    struct pp_task_names names;
    bool task_known, began_exactly;
    struct pp_event task_switch; /* The latest. */
    uint64_t task_at, task_cycles;
    uint32_t polls[PP_MOST_TASKS]; /* Since `polls_from`. */
    uint64_t poll_count;
    unsigned last_polled;

    struct pp_watch watches[PP_WATCH_NUMBERS];
    uint32_t upper_words[PP_WATCH_NUMBERS];
};

/* False if memory ran out. */
bool pp_watched_take_event(struct pp_watched *watched, const struct pp_batch *batch,
                           const struct pp_event *event, uint64_t at);
void pp_watched_take_packet(struct pp_watched *watched, const struct pp_event *event,
                            const struct pp_moment *moment, uint64_t at);

/* Ends what is open. */
void pp_watched_finish(struct pp_watched *watched, uint64_t at);
void pp_watched_free(struct pp_watched *watched);
