/* event_word.h: all of an event but its time as one word, for the loops that every sample goes through. */
#pragma once
#include <stdbool.h>
#include <string.h>

#include "base/event.h"

static inline uint64_t pp_event_word(unsigned kind, uint32_t value, unsigned detail, unsigned core)
{
    return value | (uint64_t)detail << 32 | (uint64_t)kind << 48 | (uint64_t)core << 56;
}

/* Compilers make this one load. */
static inline uint64_t pp_event_word_of(const struct pp_event *event)
{
    return pp_event_word(event->kind, event->value, event->detail, event->core);
}

/* Of one kind and core. */
static inline bool pp_event_words_alike(uint64_t a, uint64_t b)
{
    return a >> 48 == b >> 48;
}

/* Two stores, where compilers would make five. */
static inline void pp_event_put(struct pp_event *event, uint64_t time_ns, uint64_t word)
{
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) {
        *event = (struct pp_event){time_ns, (uint32_t)word, (uint16_t)(word >> 32), (uint8_t)(word >> 48),
                                   (uint8_t)(word >> 56)};
        return;
    }
    event->time_ns = time_ns;
    memcpy((char *)event + offsetof(struct pp_event, value), &word, sizeof word);
}
