/* task_filter.h: tells which samples were taken in one task. Start with one that is all zeros. */
#pragma once
#include "profile/summary.h"
#include "profile/task_names.h"

struct pp_task_filter {
    char wanted[128];
    struct pp_task_names names;
    bool is_wanted[PP_MOST_TASKS];
    bool matched, wants_idle;
    bool known; /* Whether `current` is. */
    uint16_t current;
    bool switches_traced, swo_samples_come;
    uint64_t polled, dropped;
};

void pp_task_filter_start(struct pp_task_filter *filter, const char *wanted);
void pp_task_filter_follow(struct pp_task_filter *filter, const struct pp_batch *batch,
                           const struct pp_event *event);

/* Whether the event is a sample of the task, and makes it a plain sample if so. `maybe_in_handler` is what
 * exception trace says. Counts the samples whose task is known in `*placed`. */
bool pp_task_filter_admits(const struct pp_task_filter *filter, struct pp_event *event, bool maybe_in_handler,
                           uint64_t *placed);

/* False if memory ran out. */
bool pp_task_filter_warn(const struct pp_task_filter *filter, bool by_swo, bool handlers_traced,
                         struct pp_summary *summary);
