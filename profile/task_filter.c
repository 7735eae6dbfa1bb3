#include "profile/task_filter.h"

#include <stdio.h>
#include <strings.h>

#include "base/event_list.h"
#include "base/text.h"
#include "base/warning.h"
#include "profile/summarise.h"

enum {
    POLLED_PER_BEARABLE_DROP = 10
};

static void judge(struct pp_task_filter *filter, unsigned task)
{
    bool named = task == PP_NO_TASK || *filter->names.names[task];
    filter->is_wanted[task] = named && strcasecmp(filter->wanted, pp_task_name(&filter->names, task)) == 0;
    filter->matched |= filter->is_wanted[task];
    filter->wants_idle |= filter->is_wanted[task] && (task == PP_NO_TASK || filter->names.idle[task]);
}

void pp_task_filter_start(struct pp_task_filter *filter, const char *wanted)
{
    snprintf(filter->wanted, sizeof filter->wanted, "%s", wanted);
    filter->matched = filter->wants_idle = false;
    filter->polled = filter->dropped = 0;
    for (unsigned task = 0; task < PP_MOST_TASKS; task++)
        judge(filter, task);
}

void pp_task_filter_follow(struct pp_task_filter *filter, const struct pp_batch *batch,
                           const struct pp_event *event)
{
    if (event->kind == PP_EVENT_TASK_NAME && event->detail < PP_MOST_TASKS) {
        pp_task_names_take(&filter->names, batch, event);
        judge(filter, event->detail);
    } else if (event->kind == PP_EVENT_TASK_SWITCH && event->detail < PP_MOST_TASKS) {
        filter->known = filter->switches_traced = true;
        filter->current = event->detail;
    } else if (event->kind == PP_EVENT_TASK_SAMPLE &&
               !(filter->switches_traced && filter->swo_samples_come)) {
        filter->polled++;
        filter->dropped += (event->detail & PP_TASK_CHANGED) != 0;
    } else if (event->kind == PP_EVENT_PERIOD) {
        filter->swo_samples_come = event->value;
    } else if (pp_event_breaks_trace(event)) {
        filter->known = false;
    }
}

/* A task can be left and come back between two polls, so those are used only where the trace gives none. */
bool pp_task_filter_admits(const struct pp_task_filter *filter, struct pp_event *event, bool maybe_in_handler,
                           uint64_t *placed)
{
    if ((event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP) && filter->known) {
        *placed += event->detail;
        return filter->is_wanted[filter->current] && (event->kind == PP_EVENT_SWO_SLEEP || !maybe_in_handler);
    }
    if (event->kind != PP_EVENT_TASK_SAMPLE || event->detail & PP_TASK_CHANGED || !event->value ||
        (filter->switches_traced && filter->swo_samples_come))
        return false;
    ++*placed;
    bool inside = !(event->detail & PP_TASK_IN_HANDLER) && filter->is_wanted[event->detail & PP_TASK_BITS];
    event->kind = PP_EVENT_POLLED_PC;
    event->detail = 1;
    return inside;
}

static const char *nearest_name(const struct pp_task_filter *filter)
{
    const char *nearest = filter->names.names[1];
    for (unsigned task = 2; task < PP_MOST_TASKS; task++) {
        const char *name = filter->names.names[task];
        if (*name && pp_name_distance(name, filter->wanted) < pp_name_distance(nearest, filter->wanted))
            nearest = name;
    }
    return nearest;
}

bool pp_task_filter_warn(const struct pp_task_filter *filter, bool by_swo, bool handlers_traced,
                         struct pp_summary *summary)
{
    if (!*filter->names.names[1])
        return pp_summary_warn(summary, PP_WARN_CONTEXT,
                               "No task has been seen, so no sample can be placed in %s. That needs an RTOS, "
                               "and a capture with --tasks.",
                               filter->wanted);
    if (!filter->matched)
        return pp_summary_warn(summary, PP_WARN_CONTEXT, "No task called %s has run. Did you mean '%s'?",
                               filter->wanted, nearest_name(filter));
    if (!summary->samples.total)
        return pp_summary_warn(summary, PP_WARN_CONTEXT,
                               "No sample fell in %s. Capture for longer, and over SWO if the chip has it.",
                               filter->wanted);
    if (!by_swo && filter->dropped * POLLED_PER_BEARABLE_DROP > filter->polled)
        return pp_summary_warn(
            summary, PP_WARN_CONTEXT,
            "Tasks switch about as fast as this probe polls: %.0f%% of the PCs were dropped, and "
            "some of those in %s may be other tasks'. --method swo places each exactly.",
            100 * (double)filter->dropped / (double)filter->polled, filter->wanted);
    return !by_swo || handlers_traced ||
           pp_summary_warn(summary, PP_WARN_TASK_WITH_INTERRUPTS,
                           "The hotspots of %s include the handlers that interrupted it. A capture with "
                           "--exceptions leaves them out, if the link has room.",
                           filter->wanted);
}
