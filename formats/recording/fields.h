/* fields.h: the numbers and strings inside a recording's chunks. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

enum {
    PP_FIELD_STRING_SIZE = 4096, /* With the NUL. Longer strings are cut. */
};

void pp_put_number(struct pp_buffer *out, uint64_t number);
/* The difference from `from` to `to`, in few bytes whichever its sign. */
void pp_put_step(struct pp_buffer *out, uint64_t from, uint64_t to);
void pp_put_block(struct pp_buffer *out, const void *bytes, size_t size);
void pp_put_string(struct pp_buffer *out, const char *text);

/* Bytes being read. A read past their end gives zeros and sets `broken`, so that many reads need one check.
 */
struct pp_fields {
    const uint8_t *bytes;
    size_t size;
    bool broken;
};

/* A number over `most` is broken. */
uint64_t pp_take_number(struct pp_fields *fields, uint64_t most);
uint64_t pp_take_step(struct pp_fields *fields, uint64_t from);
struct pp_fields pp_take_block(struct pp_fields *fields);
/* Makes the string printable. */
void pp_take_string(struct pp_fields *fields, char text[PP_FIELD_STRING_SIZE]);

static inline uint8_t pp_take_byte(struct pp_fields *fields)
{
    if (fields->size == 0) {
        fields->broken = true;
        return 0;
    }
    fields->size--;
    return *fields->bytes++;
}
