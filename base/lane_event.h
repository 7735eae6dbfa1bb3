/* lane_event.h: the events that put named spans, instants and counter values on lanes.
 *
 * A unit, such as a thread or a vector engine, has as many lanes as it needs for the spans of each to nest
 * properly. Events come in time order, and each END closes the innermost open span of its lane. */
#pragma once
#include <stdbool.h>

#include "base/event.h"

enum {
    PP_MOST_LANES = 65535,
    PP_MOST_SPAN_NAMES = 65535,
    PP_MOST_SPAN_DEPTH = 4096,
    PP_SPAN_TEXT_SIZE = 256, /* Of a name or a note, with its NUL. */

    /* The `value` of a BEGIN, an END or an INSTANT: a name, the picoseconds past `time_ns`, and a flag. */
    PP_MARK_NAME = 0xFFFF,
    PP_MARK_PS_SHIFT = 16,
    PP_MARK_PS = 0x3FF,
    PP_MARK_UNPAIRED = 1 << 26, /* A start whose stop never came, or the reverse. */
};

static inline bool pp_event_is_of_lanes(const struct pp_event *event)
{
    return (event->kind >= PP_EVENT_LANE && event->kind <= PP_EVENT_SPAN_NOTE) ||
           (event->kind >= PP_EVENT_SPAN_BEGIN && event->kind <= PP_EVENT_LANE_VALUE);
}
