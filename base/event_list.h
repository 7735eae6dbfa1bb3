/* event_list.h: a batch under construction. Start with one that is all zeros. */
#pragma once
#include "base/buffer.h"
#include "base/event.h"

struct pp_event_list {
    struct pp_event *events;
    size_t count, capacity;
    struct pp_buffer text;
    bool out_of_memory; /* Events were dropped. Stays set until the list is freed. */
};

/* Makes room for `extra` more events, for a caller that stores them itself. */
bool pp_event_list_reserve(struct pp_event_list *list, size_t extra);

void pp_event_list_add(struct pp_event_list *list, enum pp_event_kind kind, uint64_t time_ns, uint32_t value,
                       uint16_t detail);

/* Adds a setting, warning or region. The text is made printable, and cut at 1023 bytes. */
void pp_event_list_add_text(struct pp_event_list *list, enum pp_event_kind kind, uint64_t time_ns,
                            uint16_t detail, const char *format, ...) PP_PRINTF(5, 6);

/* Gives the last event a core. */
void pp_event_list_set_core(struct pp_event_list *list, unsigned core);

/* Appends a copy of a batch's events. */
void pp_event_list_add_batch(struct pp_event_list *list, const struct pp_batch *batch);

/* A view of the list, valid until the list changes. */
struct pp_batch pp_event_list_batch(const struct pp_event_list *list, enum pp_timing timing, uint64_t end_ns);

void pp_event_list_clear(struct pp_event_list *list);
void pp_event_list_free(struct pp_event_list *list);

static inline bool pp_event_has_text(const struct pp_event *event)
{
    return event->kind >= PP_EVENT_SETTING && event->kind < PP_EVENT_EXCEPTION;
}

static inline bool pp_event_is_sample(const struct pp_event *event)
{
    return event->kind >= PP_EVENT_SWO_PC && event->kind < PP_EVENT_OVERFLOW;
}

/* Whether trace packets may be missing where it stands. What the chip dropped is marked in its place by an
 * overflow, so the later estimate of that is no break. */
static inline bool pp_event_breaks_trace(const struct pp_event *event)
{
    return event->kind == PP_EVENT_OVERFLOW || event->kind == PP_EVENT_DAMAGED ||
           event->kind == PP_EVENT_GAP_BEGIN ||
           (event->kind == PP_EVENT_LOST && event->detail != PP_LOST_IN_CHIP) ||
           (event->kind == PP_EVENT_SETTING && event->detail == PP_SETTING_TRACE_TICK);
}

static inline bool pp_event_is_of_counters(const struct pp_event *event)
{
    return (event->kind >= PP_EVENT_COUNT_SPAN && event->kind <= PP_EVENT_CLOCK_READING) ||
           (event->kind >= PP_EVENT_COUNTER && event->kind <= PP_EVENT_COUNT_GATE);
}
