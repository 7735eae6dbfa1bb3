#include "formats/export/roster.h"

#include <stdlib.h>

#include "profile/exceptions.h"

static void take_variable(struct pp_roster *roster, const struct pp_batch *batch,
                          const struct pp_event *event)
{
    unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
    if (number >= PP_ROSTER_VARIABLES)
        return;
    struct pp_watch *watch = &roster->cores[event->core].variables[number];
    pp_watch_assume(watch, number);
    if (event->kind == PP_EVENT_WATCH)
        roster->out_of_memory |= !pp_watch_take(watch, event->detail & 0xFF, pp_event_text(batch, event));
}

static void take_event(void *context, const struct pp_batch *batch, const struct pp_event *event)
{
    struct pp_roster *roster = context;
    if (event->kind == PP_EVENT_TASK_NAME)
        pp_task_names_take(&roster->cores[event->core].tasks, batch, event);
    else if (event->kind == PP_EVENT_TASK_SWITCH && event->detail < PP_MOST_TASKS)
        roster->cores[event->core].switched_to[event->detail] = true;
    else if (event->kind == PP_EVENT_WATCH || event->kind == PP_EVENT_DATA_VALUE)
        take_variable(roster, batch, event);
}

/* A capture has no times of its own, but its timestamps give some once the clock is known. */
static void take_packet(void *roster, const struct pp_event *event, const struct pp_moment *moment)
{
    (void)event;
    ((struct pp_roster *)roster)->timed |= moment->time_ns > 0;
}

static void take_sample(void *roster, const struct pp_sample *sample)
{
    ((struct pp_roster *)roster)->timed |= sample->time_ns > 0;
}

struct pp_roster *pp_roster_read(struct pp_export *export, pp_error *err)
{
    struct pp_roster *roster = calloc(1, sizeof *roster);
    if (!roster) {
        pp_fail_memory(err);
        return NULL;
    }
    bool must_read = false;
    for (const struct pp_summary *core = export->summary; core; core = core->next_core) {
        for (size_t i = 0; core->exceptions && i < core->exceptions->count; i++)
            roster->cores[core->core_index].handlers[core->exceptions->handlers[i].number] =
                core->exceptions->handlers[i].name;
        roster->timed |= core->timed;
        must_read |= core->tasks || core->variables || (!core->timed && core->clock_hz);
    }
    const struct pp_replay_sink sink = {
        .sample = take_sample, .event = take_event, .packet = take_packet, .context = roster};
    if ((!must_read || pp_export_replay(export, sink, err)) &&
        (!roster->out_of_memory || pp_fail_memory(err)))
        return roster;
    pp_roster_free(roster);
    return NULL;
}

void pp_roster_free(struct pp_roster *roster)
{
    for (size_t core = 0; roster && core < PP_PROFILE_CORES; core++)
        for (size_t i = 0; i < PP_ROSTER_VARIABLES; i++)
            pp_watch_free(&roster->cores[core].variables[i]);
    free(roster);
}

bool pp_roster_check_times(const struct pp_roster *roster, const char *format, pp_error *err)
{
    if (roster->timed)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "the %s format needs times, and this input has none", format);
    return pp_hint(err,
                   "give --clock if the capture has timestamps; a run from `probeprof record` has times");
}
