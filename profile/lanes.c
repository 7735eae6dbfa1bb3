#include "profile/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/timeline.h"

#define NS_PER_S UINT64_C(1000000000)

const char *pp_lanes_name(const struct pp_lanes *lanes, uint32_t name)
{
    return name < lanes->name_capacity && lanes->names[name] ? lanes->names[name] : "[name lost]";
}

/* Cycles are rounded down. The sum is split so that no term passes 64 bits. */
static void pass_time(struct pp_lanes *lanes, uint64_t time_ns, uint64_t ps)
{
    uint64_t hz = lanes->clock_hz ? lanes->clock_hz : NS_PER_S;
    uint64_t cycles = time_ns / NS_PER_S * hz + (time_ns % NS_PER_S * hz + ps * hz / 1000) / NS_PER_S;
    lanes->now.dating = PP_DATED_EXACTLY;
    lanes->now.time_ns = PP_MAX(lanes->now.time_ns, time_ns);
    lanes->now.cycles = lanes->now.earliest_cycles = PP_MAX(lanes->now.cycles, cycles);
}

static void describe_lane(struct pp_lanes *lanes, uint16_t number, const char *text)
{
    char *rest;
    unsigned long unit = strtoul(text, &rest, 10);
    unsigned long slot = *rest == '|' ? strtoul(rest + 1, &rest, 10) : PP_MOST_LANES;
    const char *bar = *rest == '|' ? strchr(rest + 1, '|') : NULL;
    if (!bar || unit > number || slot >= PP_MOST_LANES)
        return;
    lanes->out_of_memory |= !PP_RESERVE(lanes->lanes, lanes->capacity, number + (size_t)1);
    if (lanes->out_of_memory || lanes->lanes[number].name)
        return;
    struct pp_lane *lane = &lanes->lanes[number];
    lane->group = strndup(rest + 1, (size_t)(bar - rest - 1));
    lane->name = strdup(bar + 1);
    lane->unit = (uint16_t)unit;
    lane->slot = (uint16_t)slot;
    lanes->out_of_memory |= !lane->group || !lane->name;
    lanes->count = PP_MAX(lanes->count, number + (size_t)1);
}

static void learn_name(struct pp_lanes *lanes, uint16_t name, const char *text)
{
    lanes->out_of_memory |= !PP_RESERVE(lanes->names, lanes->name_capacity, name + (size_t)1);
    if (!lanes->out_of_memory && !lanes->names[name]) {
        lanes->names[name] = strdup(text);
        lanes->out_of_memory |= !lanes->names[name];
    }
}

static void send(struct pp_lanes *lanes, size_t number, struct pp_span *span,
                 const struct pp_timeline_sink *sink)
{
    span->lane_number = (uint16_t)number;
    span->lane = &lanes->lanes[number];
    span->name = span->kind == PP_SPAN_VALUE ? span->lane->name : pp_lanes_name(lanes, span->id);
    span->note = lanes->note;
    span->end = lanes->now;
    if (sink->span)
        sink->span(sink->context, span);
    lanes->note[0] = '\0';
}

static void begin_span(struct pp_lanes *lanes, struct pp_lane *lane, uint32_t mark)
{
    if (lane->depth == PP_MOST_SPAN_DEPTH)
        return;
    /* Most lanes never hold more than one. */
    if (lane->depth == lane->capacity) {
        struct pp_open_span *open = realloc(lane->open, (2 * lane->capacity + 1) * sizeof *open);
        lanes->out_of_memory |= !open;
        if (!open)
            return;
        lane->open = open;
        lane->capacity += lane->capacity + 1;
    }
    bool unpaired = mark & PP_MARK_UNPAIRED;
    lane->open[lane->depth++] =
        (struct pp_open_span){.begin = lanes->now, .name = mark & PP_MARK_NAME, .unpaired = unpaired};
    struct pp_lane *unit = &lanes->lanes[lane->unit];
    if (!unpaired && unit->busy_spans++ == 0)
        unit->busy_since = lanes->now.cycles;
}

static void end_span(struct pp_lanes *lanes, size_t number, bool cut, const struct pp_timeline_sink *sink)
{
    struct pp_lane *lane = &lanes->lanes[number], *unit = &lanes->lanes[lane->unit];
    const struct pp_open_span *open = &lane->open[--lane->depth];
    uint64_t cycles = lanes->now.cycles - open->begin.cycles;
    struct pp_span span = {
        .kind = PP_SPAN_NAMED,
        .id = open->name,
        .depth = (unsigned)lane->depth + 1,
        .begin = open->begin,
        .own_cycles = cycles - PP_MIN(open->inner_cycles, cycles),
        .exact = !cut && !open->cut && !open->unpaired,
        .unpaired = open->unpaired,
    };
    span.own_exact = span.exact && !open->inner_inexact;
    if (lane->depth) {
        lane->open[lane->depth - 1].inner_cycles += cycles;
        lane->open[lane->depth - 1].inner_inexact |= !span.exact;
    }
    if (!open->unpaired && --unit->busy_spans == 0)
        unit->busy_cycles += lanes->now.cycles - unit->busy_since;
    send(lanes, number, &span, sink);
}

void pp_lanes_finish(struct pp_lanes *lanes, const struct pp_timeline_sink *sink)
{
    lanes->note[0] = '\0';
    for (size_t number = 0; number < lanes->count; number++)
        while (lanes->lanes[number].depth)
            end_span(lanes, number, true, sink);
}

static void take_mark(struct pp_lanes *lanes, const struct pp_event *event,
                      const struct pp_timeline_sink *sink)
{
    if (event->detail >= lanes->count || !lanes->lanes[event->detail].name) {
        lanes->note[0] = '\0';
        return;
    }
    struct pp_lane *lane = &lanes->lanes[event->detail];
    bool is_value = event->kind == PP_EVENT_LANE_VALUE;
    pass_time(lanes, event->time_ns, is_value ? 0 : event->value >> PP_MARK_PS_SHIFT & PP_MARK_PS);
    if (!lanes->has_begun)
        lanes->first_cycles = lanes->now.cycles;
    lanes->has_begun = true;

    struct pp_span point = {.depth = (unsigned)lane->depth + 1, .begin = lanes->now, .exact = true};
    if (event->kind == PP_EVENT_SPAN_BEGIN) {
        begin_span(lanes, lane, event->value);
    } else if (event->kind == PP_EVENT_INSTANT) {
        point.kind = PP_SPAN_INSTANT;
        point.id = event->value & PP_MARK_NAME;
        point.unpaired = event->value & PP_MARK_UNPAIRED;
        send(lanes, event->detail, &point, sink);
    } else if (is_value) {
        uint64_t bits = (uint64_t)lanes->upper_value << 32 | event->value;
        point.kind = PP_SPAN_VALUE;
        memcpy(&point.value, &bits, sizeof point.value);
        if (isfinite(point.value))
            send(lanes, event->detail, &point, sink);
    } else if (lane->depth) {
        end_span(lanes, event->detail, false, sink);
    }
}

void pp_lanes_add(struct pp_lanes *lanes, const struct pp_batch *batch, const struct pp_timeline_sink *sink)
{
    for (size_t i = 0; i < batch->count && !lanes->out_of_memory; i++) {
        const struct pp_event *event = &batch->events[i];
        switch (event->kind) {
        case PP_EVENT_LANE:
            describe_lane(lanes, event->detail, pp_event_text(batch, event));
            break;
        case PP_EVENT_SPAN_NAME:
            learn_name(lanes, event->detail, pp_event_text(batch, event));
            break;
        case PP_EVENT_SPAN_NOTE:
            pp_text_printable(lanes->note, sizeof lanes->note, pp_event_text(batch, event));
            break;
        case PP_EVENT_LANE_VALUE_UPPER:
            lanes->upper_value = event->value;
            break;
        case PP_EVENT_SPAN_BEGIN:
        case PP_EVENT_SPAN_END:
        case PP_EVENT_INSTANT:
        case PP_EVENT_LANE_VALUE:
            take_mark(lanes, event, sink);
            break;
        case PP_EVENT_CLOCK:
            lanes->clock_hz = lanes->has_begun ? lanes->clock_hz : event->value;
            break;
        case PP_EVENT_GAP_BEGIN:
            pp_lanes_finish(lanes, sink);
            break;
        default:
            break;
        }
    }
    if (lanes->has_begun)
        pass_time(lanes, batch->end_ns, 0);
}

void pp_lanes_clear(struct pp_lanes *lanes)
{
    lanes->first_cycles = lanes->now.cycles;
    for (size_t number = 0; number < lanes->count; number++) {
        struct pp_lane *lane = &lanes->lanes[number];
        lane->busy_cycles = 0;
        lane->busy_since = lanes->now.cycles;
        for (size_t i = 0; i < lane->depth; i++) {
            struct pp_open_span *open = &lane->open[i];
            open->cut |= open->begin.cycles < lanes->now.cycles;
            open->begin = lanes->now;
            open->inner_cycles = 0;
        }
    }
}

void pp_lanes_free(struct pp_lanes *lanes)
{
    for (size_t number = 0; number < lanes->count; number++) {
        free(lanes->lanes[number].group);
        free(lanes->lanes[number].name);
        free(lanes->lanes[number].open);
    }
    for (size_t name = 0; name < lanes->name_capacity; name++)
        free(lanes->names[name]);
    free(lanes->lanes);
    free(lanes->names);
}
