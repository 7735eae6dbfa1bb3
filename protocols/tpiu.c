#include "protocols/tpiu.h"

#include <string.h>

enum {
    FILLER = 0x7FFF,
    SYNC_WORD = 0x7FFFFFFF,
    FLAGS_AT = PP_TPIU_FRAME_BYTES - 1,
};

static bool is_defined(uint8_t id)
{
    return id <= PP_TPIU_ID_LAST_SOURCE || id == PP_TPIU_ID_FLUSH || id == PP_TPIU_ID_TRIGGER;
}

static void begin_run(struct pp_tpiu_frame *frame, uint8_t id, uint8_t start)
{
    struct pp_tpiu_run *last = &frame->runs[frame->run_count - 1];
    last->size = (uint8_t)(start - last->start);
    frame->runs[frame->run_count++] = (struct pp_tpiu_run){id, start, 0};
}

static enum pp_tpiu_type unpack(const uint8_t *bytes, uint8_t id, struct pp_tpiu_frame *frame)
{
    frame->runs[0] = (struct pp_tpiu_run){id, 0, 0};
    frame->run_count = 1;
    uint8_t size = 0;
    unsigned flags = bytes[FLAGS_AT];
    for (size_t at = 0; at < PP_TPIU_FRAME_BYTES; at += 2, flags >>= 1) {
        bool has_second = at + 1 < FLAGS_AT;
        if (!(bytes[at] & 1))
            frame->data[size++] = (uint8_t)(bytes[at] | (flags & 1));
        else if (is_defined(bytes[at] >> 1)) /* The flag delays the change by one byte. */
            begin_run(frame, bytes[at] >> 1, (uint8_t)(size + (flags & has_second)));
        else
            return PP_TPIU_INVALID;
        if (has_second)
            frame->data[size++] = bytes[at + 1];
    }
    struct pp_tpiu_run *last = &frame->runs[frame->run_count - 1];
    last->size = (uint8_t)(size - last->start);
    return PP_TPIU_FRAME;
}

static enum pp_tpiu_type parse(const uint8_t *bytes, size_t size, uint8_t id, struct pp_tpiu_frame *frame)
{
    if (size >= PP_TPIU_FRAME_BYTES && pp_tpiu_unpack_data(bytes, frame->data)) {
        frame->runs[0] = (struct pp_tpiu_run){id, 0, FLAGS_AT};
        frame->run_count = 1;
        frame->wire_size = PP_TPIU_FRAME_BYTES;
        return PP_TPIU_FRAME;
    }
    if (size < 4)
        return PP_TPIU_INCOMPLETE;
    if (pp_get_le16(bytes) == FILLER || pp_get_le32(bytes) == SYNC_WORD) {
        frame->wire_size = pp_get_le16(bytes) == FILLER ? 2 : 4;
        return PP_TPIU_SYNC;
    }

    uint8_t packed[PP_TPIU_FRAME_BYTES];
    size_t at = 0;
    for (size_t filled = 0; filled < sizeof packed; at += 2) {
        if (at == PP_TPIU_MAX_WIRE_BYTES)
            return PP_TPIU_INVALID;
        if (at + 2 > size)
            return PP_TPIU_INCOMPLETE;
        if (pp_get_le16(bytes + at) != FILLER) {
            memcpy(packed + filled, bytes + at, 2);
            filled += 2;
        }
    }
    frame->wire_size = at;
    return unpack(packed, id, frame);
}

void pp_tpiu_parse(const uint8_t *bytes, size_t size, uint8_t id, struct pp_tpiu_frame *frame)
{
    frame->type = parse(bytes, size, id, frame);
}
