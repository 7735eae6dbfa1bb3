#include "profile/timeline.h"

#include "base/array.h"
#include "base/event_list.h"

static void drop_from(struct pp_timeline *timeline, size_t depth)
{
    if (depth && depth < timeline->depth)
        timeline->active[depth - 1].inner_inexact = true;
    timeline->depth = PP_MIN(timeline->depth, depth);
}

/* 0 if it is not active. */
static size_t depth_of(const struct pp_timeline *timeline, uint32_t number)
{
    size_t depth = timeline->depth;
    while (depth && timeline->active[depth - 1].number != number)
        depth--;
    return depth;
}

static unsigned certain_depth(const struct pp_timeline *timeline)
{
    unsigned depth = 0;
    for (size_t i = 0; i < timeline->depth; i++)
        depth += !timeline->active[i].doubtful;
    return depth;
}

static void close_innermost(struct pp_timeline *timeline, const struct pp_moment *end, bool exit_seen)
{
    const struct pp_active_handler *handler = &timeline->active[--timeline->depth];
    uint64_t cycles = end->cycles - handler->begin.cycles;
    struct pp_span *span = &timeline->ended;
    span->kind = PP_SPAN_HANDLER;
    span->id = handler->number;
    span->depth = certain_depth(timeline) + 1;
    span->begin = handler->begin;
    span->end = *end;
    span->own_cycles = cycles - PP_MIN(handler->inner_cycles, cycles);
    span->exact = exit_seen && handler->begin.epoch == end->epoch &&
                  handler->begin.dating == PP_DATED_EXACTLY && end->dating == PP_DATED_EXACTLY;
    span->own_exact = span->exact && !handler->inner_inexact;
    timeline->handler_cycles += span->own_cycles;
    if (timeline->depth) {
        timeline->active[timeline->depth - 1].inner_cycles += cycles;
        timeline->active[timeline->depth - 1].inner_inexact |= !span->exact;
    }
    if (timeline->sink.span)
        timeline->sink.span(timeline->sink.context, span);
}

static void enter(struct pp_timeline *timeline, uint32_t number, const struct pp_moment *moment)
{
    /* An exception cannot interrupt itself, so its earlier run has ended unseen. */
    size_t earlier = depth_of(timeline, number);
    if (earlier || timeline->depth == PP_MOST_NESTING)
        drop_from(timeline, earlier ? earlier - 1 : 0);
    timeline->active[timeline->depth++] = (struct pp_active_handler){.number = number, .begin = *moment};
    if (timeline->sink.entry)
        timeline->sink.entry(timeline->sink.context, number, certain_depth(timeline), moment);
}

static void leave(struct pp_timeline *timeline, uint32_t number, const struct pp_moment *moment)
{
    size_t depth = depth_of(timeline, number);
    if (!depth)
        return;
    drop_from(timeline, depth);
    close_innermost(timeline, moment, true);
}

/* A return stands in for a lost exit. A handler that was in doubt before the last packet may have ended at
 * any time since, and gives no span. */
static void return_to(struct pp_timeline *timeline, uint32_t number, const struct pp_moment *moment)
{
    size_t depth = depth_of(timeline, number);
    if (timeline->depth == depth + 1 && (timeline->overflows || !timeline->active[depth].doubtful))
        close_innermost(timeline, moment, false);
    drop_from(timeline, depth);
    for (size_t i = 0; i < depth; i++)
        timeline->active[i].doubtful = false;
}

static void take_exception(struct pp_timeline *timeline, const struct pp_event *event,
                           const struct pp_moment *moment)
{
    if (event->value >= PP_EXCEPTIONS)
        return;
    /* Some cores report a return to thread mode as an entry to it. */
    if (event->detail == PP_EXCEPTION_RETURN || (event->detail == PP_EXCEPTION_ENTER && !event->value))
        return_to(timeline, event->value, moment);
    else if (event->detail == PP_EXCEPTION_ENTER)
        enter(timeline, event->value, moment);
    else if (event->detail == PP_EXCEPTION_EXIT)
        leave(timeline, event->value, moment);
    timeline->overflows = 0;
}

/* One overflow is the usual loss of a packet or two. Whole runs may lie between two. */
static void take_overflow(struct pp_timeline *timeline)
{
    if (++timeline->overflows > 1 || (timeline->depth && timeline->active[timeline->depth - 1].doubtful))
        drop_from(timeline, 0);
    for (size_t i = 0; i < timeline->depth; i++)
        timeline->active[i].doubtful = true;
}

static void take_packet(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct pp_timeline *timeline = context;
    if (event->kind == PP_EVENT_EXCEPTION)
        take_exception(timeline, event, moment);
    else if (event->kind == PP_EVENT_OVERFLOW)
        take_overflow(timeline);
    else if (pp_event_breaks_trace(event))
        drop_from(timeline, 0);
    if (timeline->sink.packet)
        timeline->sink.packet(timeline->sink.context, event, moment);
}

void pp_timeline_add_routine(struct pp_timeline *timeline, const struct pp_batch *batch)
{
    timeline->clock.skips_samples = !timeline->sink.packet;
    pp_trace_clock_add(&timeline->clock, batch, (struct pp_dated_sink){take_packet, timeline});
}

void pp_timeline_add(struct pp_timeline *timeline, const struct pp_batch *batch)
{
    pp_timeline_add_routine(timeline, batch);
    if (timeline->clock.core == 0)
        pp_lanes_add(&timeline->lanes, batch, &timeline->sink);
}

void pp_timeline_finish(struct pp_timeline *timeline)
{
    pp_trace_clock_finish(&timeline->clock, (struct pp_dated_sink){take_packet, timeline});
    pp_lanes_finish(&timeline->lanes, &timeline->sink);
}

void pp_timeline_free(struct pp_timeline *timeline)
{
    pp_lanes_free(&timeline->lanes);
}
