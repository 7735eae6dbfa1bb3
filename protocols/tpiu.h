/* tpiu.h: the trace formatter's 16-byte frames (CoreSight Architecture Specification, "Trace Formatter"). */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

enum {
    PP_TPIU_FRAME_BYTES = 16,
    PP_TPIU_MAX_WIRE_BYTES = 96, /* Of one frame with the fillers inside it. */
    PP_TPIU_ID_PADDING = 0,
    PP_TPIU_ID_LAST_SOURCE = 0x6F,
    PP_TPIU_ID_FLUSH = 0x7B,
    PP_TPIU_ID_TRIGGER = 0x7D,
};

enum pp_tpiu_type {
    PP_TPIU_INCOMPLETE,
    PP_TPIU_INVALID,
    PP_TPIU_SYNC, /* A sync word or a filler between frames. */
    PP_TPIU_FRAME,
};

/* Bytes of one source. */
struct pp_tpiu_run {
    uint8_t id, start, size;
};

struct pp_tpiu_frame {
    enum pp_tpiu_type type;
    size_t wire_size;
    uint8_t data[PP_TPIU_FRAME_BYTES];
    /* The first run continues the frame before, and the last gives the ID for the next. Any may be empty. */
    struct pp_tpiu_run runs[PP_TPIU_FRAME_BYTES / 2 + 1];
    size_t run_count;
};

/* Unpacks what `bytes` begins with, when the source in force is `id`. */
void pp_tpiu_parse(const uint8_t *bytes, size_t size, uint8_t id, struct pp_tpiu_frame *frame);

/* The fast path, for a busy link: a whole frame that holds nothing but its 15 bytes of data. */
static inline bool pp_tpiu_unpack_data(const uint8_t *bytes, uint8_t data[PP_TPIU_FRAME_BYTES])
{
    const uint64_t id_marks = UINT64_C(0x0001000100010001);
    const uint64_t spread = UINT64_C(0x0000200040008001); /* Moves four flags to where the marks are. */
    uint64_t low = pp_get_le64(bytes), high = pp_get_le64(bytes + 8);
    if ((low | high) & id_marks)
        return false;
    pp_put_le64(data, low | ((high >> 56 & 0xF) * spread & id_marks));
    pp_put_le64(data + 8, high | ((high >> 60) * spread & id_marks));
    return true;
}
