#include "formats/export/html/packing.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

void pp_pack_whole(struct pp_buffer *bytes, uint64_t value)
{
    uint8_t packed[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        packed[size++] = (uint8_t)(value | 0x80);
    packed[size++] = (uint8_t)value;
    pp_buffer_append(bytes, packed, size);
}

void pp_pack_real(struct pp_buffer *bytes, double value)
{
    uint64_t bits;
    uint8_t packed[sizeof bits];
    memcpy(&bits, &value, sizeof bits);
    pp_put_le64(packed, bits);
    pp_buffer_append(bytes, packed, sizeof packed);
}

/* Browsers need no padding. */
json_t *pp_pack_finish(struct pp_buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = bytes->out_of_memory ? NULL : malloc(bytes->size / 3 * 4 + 4);
    size_t length = 0;
    for (size_t at = 0; text && at < bytes->size; at += 3) {
        uint8_t group[3] = {0};
        size_t size = PP_MIN(bytes->size - at, sizeof group);
        memcpy(group, bytes->data + at, size);
        uint32_t bits = (uint32_t)group[0] << 16 | (uint32_t)group[1] << 8 | group[2];
        for (size_t i = 0; i <= size; i++)
            text[length++] = digits[bits >> (18 - 6 * i) & 63];
    }
    json_t *string = text ? json_stringn_nocheck(text, length) : NULL;
    free(text);
    pp_buffer_free(bytes);
    return string;
}
