#include "profile/task_names.h"

#include <string.h>

#include "base/text.h"

void pp_task_names_take(struct pp_task_names *names, const struct pp_batch *batch,
                        const struct pp_event *event)
{
    const char *text = pp_event_text(batch, event), *blank = strchr(text, ' ');
    if (!blank || event->detail >= PP_MOST_TASKS)
        return;
    pp_text_printable(event->detail == PP_NO_TASK ? names->rtos : names->names[event->detail],
                      sizeof names->rtos, blank + 1);
    names->idle[event->detail] = strncmp(text, "idle ", 5) == 0;
}

const char *pp_task_name(const struct pp_task_names *names, unsigned task)
{
    return task == PP_NO_TASK ? "[no task]" : *names->names[task] ? names->names[task] : "[unnamed]";
}
