#include "tests/protocols/streams.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/random.h"
#include "protocols/itm.h"

static void put_source(struct pp_buffer *bytes, uint8_t header, uint32_t value)
{
    uint8_t packet[5] = {header};
    pp_put_le32(packet + 1, value);
    pp_buffer_append(bytes, packet, (header & 3) == 3 ? 5 : 1U + (header & 3));
}

void put_pc(struct pp_buffer *bytes, uint32_t pc)
{
    put_source(bytes, 0x17, pc);
}

static void expect(struct pp_event_list *truth, enum pp_event_kind kind, uint32_t value, unsigned detail)
{
    if (truth)
        pp_event_list_add(truth, kind, 0, value, (uint16_t)detail);
}

static void put_other(uint64_t *seed, struct pp_buffer *bytes, struct pp_event_list *truth)
{
    uint32_t value = (uint32_t)pp_random(seed);
    switch (pp_random(seed) % 9) {
    case 0:
        pp_buffer_append(bytes, "\x70", 1);
        expect(truth, PP_EVENT_OVERFLOW, 1, 0);
        break;
    case 1:
        put_source(bytes, 0x0E, value % 512 | (1 + value % 3) << 12);
        expect(truth, PP_EVENT_EXCEPTION, value % 512, 1 + value % 3);
        break;
    case 2:
        put_source(bytes, 0x01, 'a' + value % 26);
        expect(truth, PP_EVENT_ITM_WRITE, 'a' + value % 26, 1);
        break;
    case 3:
        put_source(bytes, (uint8_t)(value % 32 << 3 | 3), value);
        expect(truth, PP_EVENT_ITM_WRITE, value, value % 32 << 8 | 4);
        break;
    case 4:
        put_source(bytes, 0x05, 1 + value % 63);
        expect(truth, PP_EVENT_COUNTER_WRAP, 1 + value % 63, 0);
        break;
    case 5:
        pp_buffer_append(bytes, (uint8_t[]){0xC0, (uint8_t)(value | 0x80), value >> 8 & 0x7F}, 3);
        expect(truth, PP_EVENT_TRACE_TIME, (value & 0x7F) | (value >> 8 & 0x7F) << 7, 0);
        break;
    case 6:
        pp_buffer_append(bytes, (uint8_t[]){0x94, (uint8_t)(value | 0x80), value >> 8 & 0x7F}, 3);
        break;
    case 7:
        put_source(bytes, 0x8F, value);
        expect(truth, PP_EVENT_DATA_VALUE, value, pp_data_detail(0, 4, true));
        break;
    default:
        pp_buffer_append(bytes, "\0\0\0\0\0\x80", 6);
    }
}

void make_stream(struct traffic traffic, struct pp_buffer *bytes, struct pp_event_list *truth)
{
    for (size_t i = 0; i < traffic.packets; i++) {
        uint64_t percent = pp_random(&traffic.seed) % 100;
        if (percent < traffic.sleep_percent) {
            put_source(bytes, 0x15, 0);
            expect(truth, PP_EVENT_SWO_SLEEP, 0, 1);
        } else if (percent < traffic.sleep_percent + traffic.other_percent) {
            put_other(&traffic.seed, bytes, truth);
        } else {
            uint32_t pc =
                traffic.code_start + (uint32_t)(pp_random(&traffic.seed) % (traffic.code_size / 2)) * 2;
            put_pc(bytes, pc);
            expect(truth, PP_EVENT_SWO_PC, pc, 1);
        }
    }
}

struct formatter {
    struct pp_buffer *out;
    size_t sync_frames, frames, filled;
    uint8_t frame[16];
    uint8_t id;
};

static void advance(struct formatter *formatter)
{
    if (++formatter->filled < 15)
        return;
    pp_buffer_append(formatter->out, formatter->frame, 16);
    formatter->filled = formatter->frame[15] = 0;
    if (formatter->sync_frames && ++formatter->frames % formatter->sync_frames == 0)
        pp_buffer_append(formatter->out, "\xFF\xFF\xFF\x7F", 4);
}

static void put_id(struct formatter *formatter, uint8_t id)
{
    size_t at = formatter->filled;
    uint8_t *flags = &formatter->frame[15];
    if (at % 2 ==
        1) { /* An ID needs an even place: it swaps with the byte before, and is marked as delayed. */
        formatter->frame[at] = formatter->frame[at - 1] | (*flags >> at / 2 & 1);
        *flags |= (uint8_t)(1 << at / 2);
    }
    formatter->frame[at & ~1U] = (uint8_t)(id << 1 | 1);
    formatter->id = id;
    advance(formatter);
}

static void put_data(struct formatter *formatter, uint8_t id, uint8_t byte)
{
    if (id != formatter->id)
        put_id(formatter, id);
    size_t at = formatter->filled;
    formatter->frame[at] = at % 2 ? byte : byte & 0xFE;
    if (at % 2 == 0)
        formatter->frame[15] |= (uint8_t)((byte & 1) << at / 2);
    advance(formatter);
}

static void pad_frame(struct formatter *formatter)
{
    if (formatter->filled > 0)
        put_id(formatter, 0);
    while (formatter->filled > 0)
        put_data(formatter, 0, 0);
}

void make_frames(struct framing framing, const struct pp_buffer *itm, struct pp_buffer *frames)
{
    struct formatter formatter = {.out = frames, .sync_frames = framing.sync_frames};
    uint64_t seed = 1;
    for (size_t i = 0; i < itm->size; i++) {
        put_data(&formatter, framing.id, (uint8_t)itm->data[i]);
        if (framing.burst_bytes == 0 || (i + 1) % framing.burst_bytes != 0)
            continue;
        for (size_t n = 0; n < framing.etm_bytes; n++)
            put_data(&formatter, framing.id + 1, (uint8_t)pp_random(&seed));
        pad_frame(&formatter);
    }
    pad_frame(&formatter);
}

size_t damage_bytes(uint64_t seed, size_t one_in, const struct pp_buffer *bytes, struct pp_buffer *damaged)
{
    size_t places = 0;
    for (size_t i = 0; i < bytes->size; i++) {
        uint8_t byte = (uint8_t)bytes->data[i];
        if (pp_random(&seed) % one_in == 0) {
            places++;
            if (pp_random(&seed) % 2)
                continue;
            byte ^= (uint8_t)pp_random_between(&seed, 1, 255);
        }
        pp_buffer_append(damaged, &byte, 1);
    }
    return places;
}

static void put_level(struct pp_buffer *levels, bool high, size_t count)
{
    while (count-- > 0)
        pp_buffer_append(levels, &high, 1);
}

static void send_packet(struct line line, const uint8_t *packet, size_t size, struct pp_buffer *levels)
{
    if (line.manchester) {
        put_level(levels, true, 1);
        put_level(levels, false, 1);
    }
    for (size_t i = 0; i < size; i++) {
        put_level(levels, false, !line.manchester);
        for (unsigned bit = 0; bit < 8; bit++) {
            put_level(levels, packet[i] >> bit & 1, 1);
            put_level(levels, !(packet[i] >> bit & 1), line.manchester);
        }
        put_level(levels, true, !line.manchester);
    }
    put_level(levels, !line.manchester, line.idle_bits + (line.manchester ? 2 : 0));
}

void receive_as_uart(struct line line, const struct pp_buffer *itm, struct pp_buffer *received)
{
    struct pp_buffer levels = {0};
    put_level(&levels, !line.manchester, 4);
    for (size_t at = 0; at < itm->size;) {
        const uint8_t *packet = (const uint8_t *)itm->data + at;
        size_t size = pp_itm_parse(packet, itm->size - at).size;
        send_packet(line, packet, size, &levels);
        at += size;
    }

    double bit = 1 / line.receiver_ratio;
    for (size_t edge = 1; (double)edge + 10 * bit < (double)levels.size; edge++) {
        if (!levels.data[edge - 1] || levels.data[edge] || levels.data[edge + (size_t)(bit * 0.49)])
            continue;
        uint8_t byte = 0;
        for (unsigned i = 0; i < 8; i++)
            byte |= (uint8_t)(levels.data[edge + (size_t)((i + 1.49) * bit)] << i);
        pp_buffer_append(received, &byte, 1); /* Probes pass a byte on even if its stop bit is wrong. */
        edge += (size_t)(9.49 * bit);
    }
    pp_buffer_free(&levels);
}

struct decoded decode_stream(const struct pp_buffer *bytes, struct pp_image code, size_t piece_bytes)
{
    struct pp_trace_decoder *decoder = pp_trace_decoder_new(&(struct pp_trace_options){.code = code});
    if (!decoder)
        abort();
    struct decoded result = {0};
    uint64_t seed = piece_bytes;
    for (size_t at = 0, size; at < bytes->size; at += size) {
        size = piece_bytes ? (size_t)pp_random_between(&seed, 1, piece_bytes) : bytes->size;
        size = PP_MIN(size, bytes->size - at);
        pp_trace_decode(decoder, (const uint8_t *)bytes->data + at, size, 0, 0, &result.events);
        result.was_ever_good |= pp_trace_status(decoder).verdict == PP_TRACE_GOOD;
    }
    pp_trace_finish(decoder, 0, &result.events);
    result.status = pp_trace_status(decoder);
    result.diagnosis = pp_trace_diagnosis(decoder);
    pp_trace_decoder_free(decoder);
    return result;
}

size_t count_kind(const struct pp_event_list *list, enum pp_event_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->events[i].kind == kind;
    return count;
}
