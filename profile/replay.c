#include "profile/replay.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/context.h"

struct core {
    struct pp_replay *replay;
    const struct pp_summary *summary;
    struct pp_timeline timeline;
    struct pp_context_filter filter;
    bool by_swo;
    unsigned exception, task; /* As the trace last said. */
    uint64_t latest_ns;
    struct pp_event gap; /* The one that is open before the range, if its kind is set. */
};

struct pp_replay {
    struct pp_range_cutter cutter;
    struct pp_replay_sink sink;
    struct core *cores[PP_PROFILE_CORES]; /* NULL for those that the summary leaves out. */
    bool in_range;
};

static bool is_by_swo(const struct pp_event *event)
{
    return event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP;
}

static void send_sample(struct core *core, const struct pp_event *event, uint64_t time_ns, unsigned exception,
                        unsigned task)
{
    const struct pp_replay_sink *sink = &core->replay->sink;
    bool asleep = event->kind == PP_EVENT_SWO_SLEEP || event->kind == PP_EVENT_POLLED_SLEEP;
    core->latest_ns = PP_MAX(core->latest_ns, time_ns);
    if (sink->sample && event->detail)
        sink->sample(sink->context, &(struct pp_sample){.time_ns = core->latest_ns,
                                                        .pc = asleep ? 0 : event->value,
                                                        .count = event->detail,
                                                        .core = event->core,
                                                        .exception = exception,
                                                        .task = task,
                                                        .asleep = asleep});
}

static void lose_context(struct core *core)
{
    core->exception = PP_UNKNOWN_EXCEPTION;
    core->task = PP_UNKNOWN_TASK;
}

static void take_packet(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct core *core = context;
    const struct pp_replay *replay = core->replay;
    if (event->kind == PP_EVENT_EXCEPTION && event->value < PP_EXCEPTIONS)
        core->exception = event->value;
    else if (event->kind == PP_EVENT_TASK_SWITCH && event->detail < PP_MOST_TASKS)
        core->task = event->detail;
    else if (pp_event_breaks_trace(event))
        lose_context(core);
    if (!replay->in_range)
        return;
    if (is_by_swo(event))
        send_sample(core, event, moment->time_ns, core->exception, core->task);
    else if (replay->sink.packet)
        replay->sink.packet(replay->sink.context, event, moment);
}

static void take_entry(void *context, unsigned exception, unsigned depth, const struct pp_moment *moment)
{
    const struct core *core = context;
    const struct pp_replay *replay = core->replay;
    if (replay->in_range && replay->sink.entry)
        replay->sink.entry(replay->sink.context, core->summary->core_index, exception, depth, moment);
}

static void take_span(void *context, const struct pp_span *span)
{
    const struct core *core = context;
    const struct pp_replay *replay = core->replay;
    if (replay->in_range && replay->sink.span)
        replay->sink.span(replay->sink.context, core->summary->core_index, span);
}

static void give_to_core(struct core *core, const struct pp_batch *single)
{
    const struct pp_event *event = single->events;
    struct pp_event passed = *event;
    bool counts = !core->filter.ledger || pp_context_filter_take(&core->filter, single, event, &passed);
    counts =
        counts && pp_event_is_sample(&passed) && core->replay->in_range && is_by_swo(&passed) == core->by_swo;
    if (counts && !core->by_swo)
        send_sample(core, &passed, event->time_ns, PP_UNKNOWN_EXCEPTION,
                    event->kind == PP_EVENT_TASK_SAMPLE ? event->detail & PP_TASK_BITS : PP_UNKNOWN_TASK);
    else if (counts || !pp_event_is_sample(event))
        pp_timeline_add(&core->timeline, single);
    if (event->kind == PP_EVENT_GAP_BEGIN || event->kind == PP_EVENT_GAP_END)
        core->gap = event->kind == PP_EVENT_GAP_BEGIN ? *event : (struct pp_event){0};
}

static bool names_no_core(const struct pp_event *event)
{
    return pp_event_is_of_counters(event) || event->kind == PP_EVENT_REGION;
}

static bool lasts(const struct pp_event *event)
{
    return (pp_event_has_text(event) && event->kind != PP_EVENT_SPAN_NOTE) || event->kind == PP_EVENT_CLOCK ||
           event->kind == PP_EVENT_PERIOD;
}

static void take_batch(void *context, const struct pp_batch *batch)
{
    struct pp_replay *replay = context;
    struct pp_batch single = *batch;
    single.count = 1;
    single.end_ns = 0;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        struct core *core = event->core < PP_PROFILE_CORES ? replay->cores[event->core] : NULL;
        if (replay->sink.event && !pp_event_is_sample(event) && (core || names_no_core(event)) &&
            (replay->in_range || lasts(event)))
            replay->sink.event(replay->sink.context, batch, event);
        single.events = event;
        if (core && !pp_event_is_of_counters(event))
            give_to_core(core, &single);
    }
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (replay->cores[i])
            pp_timeline_add(&replay->cores[i]->timeline,
                            &(struct pp_batch){.timing = batch->timing, .end_ns = batch->end_ns});
}

static void begin_range(void *context)
{
    struct pp_replay *replay = context;
    replay->in_range = true;
    for (size_t i = 0; i < PP_PROFILE_CORES; i++) {
        struct core *core = replay->cores[i];
        if (!core)
            continue;
        core->timeline.depth = 0;
        pp_lanes_clear(&core->timeline.lanes);
        core->gap.time_ns = replay->cutter.range.from_ns;
        if (core->gap.kind && replay->sink.event)
            replay->sink.event(replay->sink.context, &(struct pp_batch){.events = &core->gap, .count = 1},
                               &core->gap);
    }
}

static bool add_core(struct pp_replay *replay, const struct pp_summary *summary, struct pp_symbols *symbols)
{
    struct core *core = replay->cores[summary->core_index] = calloc(1, sizeof *core);
    if (!core)
        return false;
    core->replay = replay;
    core->summary = summary;
    core->by_swo = strcmp(summary->method, "swo") == 0 && !summary->placed_by_polling;
    lose_context(core);
    core->timeline.clock.core = (uint8_t)summary->core_index;
    core->timeline.sink = (struct pp_timeline_sink){
        .packet = take_packet, .entry = take_entry, .span = take_span, .context = core};
    struct pp_ledger *empty = pp_ledger_new(symbols, &(struct pp_pace){0}, 0);
    bool ok = empty && pp_context_filter_start(&core->filter, &summary->context, empty);
    pp_ledger_free(empty);
    return ok;
}

struct pp_replay *pp_replay_new(const struct pp_summary *summary, struct pp_symbols *symbols,
                                struct pp_time_range range, struct pp_replay_sink sink)
{
    struct pp_replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return NULL;
    replay->cutter =
        (struct pp_range_cutter){.range = range, .sink = {take_batch, replay}, .begin = begin_range};
    replay->sink = sink;
    replay->in_range = !range.from_ns;
    for (const struct pp_summary *core = summary; core; core = core->next_core) {
        if (!add_core(replay, core, symbols)) {
            pp_replay_finish(replay, NULL);
            return NULL;
        }
    }
    return replay;
}

static void cut(void *replay, const struct pp_batch *batch)
{
    pp_range_cutter_add(&((struct pp_replay *)replay)->cutter, batch);
}

struct pp_sink pp_replay_input(struct pp_replay *replay)
{
    return (struct pp_sink){cut, replay};
}

bool pp_replay_finish(struct pp_replay *replay, pp_error *err)
{
    bool out_of_memory = false;
    for (size_t i = 0; i < PP_PROFILE_CORES; i++) {
        struct core *core = replay->cores[i];
        if (!core)
            continue;
        pp_timeline_finish(&core->timeline);
        out_of_memory |=
            core->timeline.lanes.out_of_memory || (core->filter.ledger && core->filter.ledger->out_of_memory);
        pp_timeline_free(&core->timeline);
        pp_context_filter_free(&core->filter);
        free(core);
    }
    bool ok = pp_range_cutter_finish(&replay->cutter, "the input", err);
    free(replay);
    return ok && (!out_of_memory || pp_fail_memory(err));
}
