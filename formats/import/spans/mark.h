/* mark.h: one record of a trace of named spans, on its way from the file to a lane. */
#pragma once
#include <stddef.h>
#include <string.h>

#include "base/lane_event.h"

enum pp_mark_kind {
    PP_MARK_START,
    PP_MARK_STOP,
    PP_MARK_SPAN,
    PP_MARK_POINT,
    PP_MARK_VALUE,
};

/* Which of the open starts with its key a stop belongs to. */
enum pp_pairing {
    PP_PAIR_LATEST,
    PP_PAIR_LATEST_OF_NAME,
    PP_PAIR_OLDEST,
    PP_PAIR_NEVER, /* A start that is known to have none. */
    PP_PAIR_ONLY,  /* The key is an identity: a second start shows that the first has ended unseen. */
};

struct pp_mark {
    uint64_t time, end; /* In the reader's ticks. Only a span has an end of its own. */
    uint64_t order;     /* In the file. */
    uint64_t key;       /* Spans that share one may nest. */
    double value;
    uint32_t unit;
    uint16_t name;
    uint8_t kind, pairing;
    bool nests, unpaired;
    char note[PP_SPAN_TEXT_SIZE];
};

/* Marks are stored without the unused part of the note. */
static inline size_t pp_mark_size(const struct pp_mark *mark)
{
    size_t size = offsetof(struct pp_mark, note) + strlen(mark->note) + 1;
    return (size + _Alignof(struct pp_mark) - 1) / _Alignof(struct pp_mark) * _Alignof(struct pp_mark);
}

static inline int pp_compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}
