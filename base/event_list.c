#include "base/event_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

bool pp_event_list_reserve(struct pp_event_list *list, size_t extra)
{
    if (PP_RESERVE(list->events, list->capacity, list->count + extra))
        return true;
    list->out_of_memory = true;
    return false;
}

void pp_event_list_add(struct pp_event_list *list, enum pp_event_kind kind, uint64_t time_ns, uint32_t value,
                       uint16_t detail)
{
    if (pp_event_list_reserve(list, 1))
        list->events[list->count++] =
            (struct pp_event){.time_ns = time_ns, .value = value, .detail = detail, .kind = (uint8_t)kind};
}

static uint32_t store_text(struct pp_event_list *list, const char *text)
{
    uint32_t offset = (uint32_t)list->text.size;
    pp_buffer_append(&list->text, text, strlen(text) + 1);
    list->out_of_memory |= list->text.out_of_memory;
    return offset;
}

void pp_event_list_add_text(struct pp_event_list *list, enum pp_event_kind kind, uint64_t time_ns,
                            uint16_t detail, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pp_text_printable(text, sizeof text, text);
    pp_event_list_add(list, kind, time_ns, store_text(list, text), detail);
}

void pp_event_list_set_core(struct pp_event_list *list, unsigned core)
{
    if (list->count && !list->out_of_memory)
        list->events[list->count - 1].core = (uint8_t)core;
}

void pp_event_list_add_batch(struct pp_event_list *list, const struct pp_batch *batch)
{
    if (!pp_event_list_reserve(list, batch->count))
        return;
    for (size_t i = 0; i < batch->count; i++) {
        struct pp_event event = batch->events[i];
        if (pp_event_has_text(&event))
            event.value = store_text(list, pp_event_text(batch, &event));
        list->events[list->count++] = event;
    }
}

struct pp_batch pp_event_list_batch(const struct pp_event_list *list, enum pp_timing timing, uint64_t end_ns)
{
    return (struct pp_batch){.events = list->events,
                             .count = list->count,
                             .text = list->text.data,
                             .text_size = list->text.size,
                             .timing = timing,
                             .end_ns = end_ns};
}

void pp_event_list_clear(struct pp_event_list *list)
{
    list->count = 0;
    pp_buffer_clear(&list->text);
}

void pp_event_list_free(struct pp_event_list *list)
{
    free(list->events);
    pp_buffer_free(&list->text);
    *list = (struct pp_event_list){0};
}
