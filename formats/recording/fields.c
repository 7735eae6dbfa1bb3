#include "formats/recording/fields.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

enum {
    MORE_BIT = 0x80,
    GROUP_BITS = 7,
    MAX_NUMBER_BYTES = 10,
};

void pp_put_number(struct pp_buffer *out, uint64_t number)
{
    uint8_t bytes[MAX_NUMBER_BYTES];
    size_t size = 0;
    for (; number >= MORE_BIT; number >>= GROUP_BITS)
        bytes[size++] = (uint8_t)(number | MORE_BIT);
    bytes[size++] = (uint8_t)number;
    pp_buffer_append(out, bytes, size);
}

void pp_put_step(struct pp_buffer *out, uint64_t from, uint64_t to)
{
    uint64_t step = to - from;
    pp_put_number(out, step << 1 ^ (0 - (step >> 63)));
}

void pp_put_block(struct pp_buffer *out, const void *bytes, size_t size)
{
    pp_put_number(out, size);
    pp_buffer_append(out, bytes, size);
}

void pp_put_string(struct pp_buffer *out, const char *text)
{
    pp_put_block(out, text, strnlen(text, PP_FIELD_STRING_SIZE - 1));
}

uint64_t pp_take_number(struct pp_fields *fields, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < MAX_NUMBER_BYTES && number <= most; i++) {
        uint8_t byte = pp_take_byte(fields);
        number |= (uint64_t)(byte & ~MORE_BIT) << GROUP_BITS * i;
        if (!(byte & MORE_BIT) && number <= most)
            return number;
    }
    fields->broken = true;
    return 0;
}

uint64_t pp_take_step(struct pp_fields *fields, uint64_t from)
{
    uint64_t folded = pp_take_number(fields, UINT64_MAX);
    return from + (folded >> 1 ^ (0 - (folded & 1)));
}

struct pp_fields pp_take_block(struct pp_fields *fields)
{
    uint64_t size = pp_take_number(fields, UINT64_MAX);
    if (fields->broken || size > fields->size) {
        fields->broken = true;
        return (struct pp_fields){.bytes = fields->bytes, .broken = true};
    }
    struct pp_fields block = {.bytes = fields->bytes, .size = (size_t)size};
    fields->bytes += size;
    fields->size -= (size_t)size;
    return block;
}

void pp_take_string(struct pp_fields *fields, char text[PP_FIELD_STRING_SIZE])
{
    struct pp_fields block = pp_take_block(fields);
    size_t size = PP_MIN(block.size, PP_FIELD_STRING_SIZE - 1);
    if (size > 0)
        memcpy(text, block.bytes, size);
    text[size] = '\0';
    pp_text_printable(text, PP_FIELD_STRING_SIZE, text);
}
