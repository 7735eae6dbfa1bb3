#include "profile/time_range.h"

#include "base/array.h"
#include "base/warning.h"

enum side {
    BEFORE,
    WITHIN,
    AFTER,
};

static enum side side_of(const struct pp_time_range *range, uint64_t time_ns)
{
    return time_ns < range->from_ns ? BEFORE : range->to_ns && time_ns >= range->to_ns ? AFTER : WITHIN;
}

/* Other warnings, such as that of a wrong ELF, hold for the whole run whenever they were found. */
static bool tells_of_its_moment(const struct pp_event *event)
{
    unsigned code = event->detail;
    return event->kind == PP_EVENT_WARNING &&
           (code == PP_WARN_TARGET_RESET || code == PP_WARN_TARGET_HALTED || code == PP_WARN_TARGET_LOST ||
            code == PP_WARN_CLOCK_CHANGED || code == PP_WARN_SETTINGS_CHANGED);
}

static bool is_passed_on(const struct pp_event *event, enum side side)
{
    if (side == AFTER)
        return (event->kind == PP_EVENT_WARNING && !tells_of_its_moment(event)) ||
               event->kind == PP_EVENT_REGION;
    return side == WITHIN || !tells_of_its_moment(event);
}

static void send_side(struct pp_range_cutter *cutter, const struct pp_batch *batch, enum side side)
{
    const struct pp_time_range *range = &cutter->range;
    uint64_t limit_ns = side == BEFORE ? range->from_ns : range->to_ns ? range->to_ns : UINT64_MAX;
    struct pp_event_list *part = &cutter->part;
    if (!pp_event_list_reserve(part, batch->count + 1))
        return;
    struct pp_batch cut = *batch;
    cut.events = part->events;
    cut.count = 0;
    cut.end_ns = PP_MIN(batch->end_ns, limit_ns);
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        /* An event can be dated a little before its batch, and the profile has been cleared by then. */
        enum side its_side = PP_MAX(side_of(range, event->time_ns), cutter->begun ? WITHIN : BEFORE);
        if ((side == BEFORE) != (its_side == BEFORE) || !is_passed_on(event, its_side))
            continue;
        part->events[cut.count] = *event;
        part->events[cut.count++].time_ns = PP_MIN(event->time_ns, limit_ns);
    }
    cutter->sink.take(cutter->sink.context, &cut);
}

void pp_range_cutter_add(struct pp_range_cutter *cutter, const struct pp_batch *batch)
{
    cutter->timed |= batch->timing != PP_TIMES_ABSENT;
    cutter->run_ns = PP_MAX(cutter->run_ns, batch->end_ns);
    if (!cutter->range.from_ns && !cutter->range.to_ns) {
        cutter->sink.take(cutter->sink.context, batch);
        return;
    }
    if (!cutter->begun && cutter->range.from_ns) {
        send_side(cutter, batch, BEFORE);
        if (batch->end_ns < cutter->range.from_ns)
            return;
        cutter->begin(cutter->sink.context);
    }
    send_side(cutter, batch, WITHIN);
    cutter->begun = true;
}

bool pp_range_cutter_finish(struct pp_range_cutter *cutter, const char *input_name, pp_error *err)
{
    bool out_of_memory = cutter->part.out_of_memory;
    pp_event_list_free(&cutter->part);
    if (out_of_memory)
        return pp_fail_memory(err);
    if (!cutter->timed && (cutter->range.from_ns || cutter->range.to_ns)) {
        pp_fail(err, PP_E_ARGUMENT, "%s has no times, so no part of it can be chosen", input_name);
        return pp_hint(err, "leave out --from and --to; a run from `probeprof record` has times");
    }
    if (!cutter->range.from_ns || cutter->range.from_ns < cutter->run_ns)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "%s ends at %.3f s, before the range begins at %.3f s", input_name,
            (double)cutter->run_ns / 1e9, (double)cutter->range.from_ns / 1e9);
    return pp_hint(err,
                   "--from and --to count from the start of the run, in seconds unless they have a unit");
}
