#include "profile/trace_clock.h"

#include <math.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/text.h"

/* Events get their own times when the host fetches them. Further than this from those, the cycles have
 * drifted or have stood still in sleep. */
#define MOST_DRIFT_NS 50e6
#define LONGEST_HOLD_NS UINT64_C(200000000)

/* An overflow packet overtakes what waits in the chip's FIFO, so the loss can lie some packets after it. */
enum {
    STAMPS_IN_FIFO = 4
};

static void release(struct pp_trace_clock *clock, enum pp_dating dating, struct pp_dated_sink sink)
{
    if (clock->held_count)
        clock->now.dating = dating;
    for (size_t i = 0; i < clock->held_count; i++) {
        if (dating == PP_UNDATED && clock->held[i].time_ns > clock->now.time_ns)
            clock->now.time_ns = clock->held[i].time_ns;
        sink.take(sink.context, &clock->held[i], &clock->now);
    }
    clock->held_count = 0;
}

static uint64_t time_of_stamp(struct pp_trace_clock *clock, const struct pp_event *stamp,
                              enum pp_timing timing)
{
    if (!clock->clock_hz)
        return stamp->time_ns;
    double ns =
        (double)clock->anchor_ns + (double)(clock->now.cycles - clock->anchor_cycles) * 1e9 / clock->clock_hz;
    if (clock->anchored && (timing == PP_TIMES_ABSENT || fabs(ns - (double)stamp->time_ns) < MOST_DRIFT_NS))
        return (uint64_t)ns;
    clock->anchored = true;
    clock->anchor_cycles = clock->now.cycles;
    return clock->anchor_ns = PP_MAX(stamp->time_ns, clock->now.time_ns);
}

static void take_stamp(struct pp_trace_clock *clock, const struct pp_event *stamp, enum pp_timing timing,
                       struct pp_dated_sink sink)
{
    uint64_t before = clock->now.cycles;
    clock->now.cycles += (uint64_t)stamp->value * PP_MAX(clock->tick_cycles, 1);
    bool late = stamp->detail || clock->unsure_stamps;
    clock->unsure_stamps -= clock->unsure_stamps != 0;
    clock->now.earliest_cycles = late ? before : clock->now.cycles;
    uint64_t time_ns = time_of_stamp(clock, stamp, timing);
    clock->now.time_ns = PP_MAX(clock->now.time_ns, time_ns);
    release(clock, late ? PP_DATED_LATE : PP_DATED_EXACTLY, sink);
    clock->now.earliest_cycles = clock->now.cycles;
}

static void hold(struct pp_trace_clock *clock, const struct pp_event *event, struct pp_dated_sink sink)
{
    if (clock->held_count == PP_TRACE_CLOCK_MOST_HELD)
        release(clock, PP_UNDATED, sink);
    clock->held[clock->held_count++] = *event;
}

static void take_break(struct pp_trace_clock *clock, const struct pp_event *event, struct pp_dated_sink sink)
{
    release(clock, PP_UNDATED, sink);
    clock->now.epoch++;
    clock->unsure_stamps = event->kind == PP_EVENT_OVERFLOW ? STAMPS_IN_FIFO : 0;
    clock->now.dating = PP_UNDATED;
    clock->anchored &= event->kind != PP_EVENT_GAP_BEGIN;
    sink.take(sink.context, event, &clock->now);
}

static void take_event(struct pp_trace_clock *clock, const struct pp_batch *batch,
                       const struct pp_event *event, struct pp_dated_sink sink)
{
    switch (event->kind) {
    case PP_EVENT_SWO_PC:
    case PP_EVENT_SWO_SLEEP:
    case PP_EVENT_EXCEPTION:
    case PP_EVENT_ITM_WRITE:
    case PP_EVENT_DATA_PC:
    case PP_EVENT_DATA_VALUE:
    case PP_EVENT_TASK_SWITCH:
        hold(clock, event, sink);
        break;
    case PP_EVENT_TRACE_TIME:
        take_stamp(clock, event, batch->timing, sink);
        break;
    case PP_EVENT_CLOCK:
        clock->clock_hz = event->value;
        clock->anchor_cycles = clock->now.cycles;
        clock->anchor_ns = clock->now.time_ns;
        break;
    default:
        if (!pp_event_breaks_trace(event))
            break;
        take_break(clock, event, sink);
        if (event->kind == PP_EVENT_SETTING &&
            !pp_parse_u32(pp_event_text(batch, event), &clock->tick_cycles))
            clock->tick_cycles = 0;
        break;
    }
}

void pp_trace_clock_add(struct pp_trace_clock *clock, const struct pp_batch *batch, struct pp_dated_sink sink)
{
    unsigned last_skipped = clock->skips_samples ? PP_EVENT_SWO_SLEEP : 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const struct pp_event *event = &batch->events[i];
        if (event->kind > last_skipped && event->core == clock->core)
            take_event(clock, batch, event, sink);
    }
    if (clock->held_count && batch->end_ns > clock->held[0].time_ns + LONGEST_HOLD_NS)
        release(clock, PP_UNDATED, sink);
}

void pp_trace_clock_finish(struct pp_trace_clock *clock, struct pp_dated_sink sink)
{
    release(clock, PP_UNDATED, sink);
}
