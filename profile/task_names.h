/* task_names.h: what PP_EVENT_TASK_NAME has said. Start with one that is all zeros. */
#pragma once
#include <stdbool.h>

#include "base/event.h"

struct pp_task_names {
    char rtos[48];
    char names[PP_MOST_TASKS][48]; /* "" for a number that has none. */
    bool idle[PP_MOST_TASKS];
};

void pp_task_names_take(struct pp_task_names *names, const struct pp_batch *batch,
                        const struct pp_event *event);

/* Never "". */
const char *pp_task_name(const struct pp_task_names *names, unsigned task);
