#include "base/utf16.h"

enum {
    SURROGATE_MASK = 0xFC00,
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
};

bool pp_utf16_has_mark(const uint8_t *bytes, size_t size, bool *big_endian)
{
    *big_endian = size >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF;
    return *big_endian || (size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE);
}

static uint32_t unit_at(const uint8_t *bytes, bool big_endian)
{
    return (uint32_t)bytes[big_endian] | (uint32_t)bytes[!big_endian] << 8;
}

static size_t put_utf8(uint32_t point, uint8_t *out)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (size_t i = more; i > 0; i--, point >>= 6)
        out[i] = (uint8_t)(0x80 | (point & 0x3F));
    out[0] = (uint8_t)(leads[more] | point);
    return more + 1;
}

size_t pp_utf16_to_utf8(const uint8_t *bytes, size_t size, bool big_endian, uint8_t *out, size_t *used)
{
    size_t at = 0, written = 0;
    for (; at + 2 <= size; at += 2) {
        uint32_t point = unit_at(bytes + at, big_endian);
        if ((point & SURROGATE_MASK) == HIGH_SURROGATE) {
            if (at + 4 > size)
                break;
            uint32_t low = unit_at(bytes + at + 2, big_endian);
            bool is_pair = (low & SURROGATE_MASK) == LOW_SURROGATE;
            point = is_pair ? 0x10000 + ((point - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE) : '?';
            at += is_pair ? 2 : 0;
        } else if ((point & SURROGATE_MASK) == LOW_SURROGATE) {
            point = '?';
        }
        written += put_utf8(point, out + written);
    }
    *used = at;
    return written;
}
