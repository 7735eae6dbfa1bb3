/* dwarf_reader.h: DWARF's encodings of numbers and strings. Reading past the end gives zeros and `failed`. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct pp_reader {
    const uint8_t *next;
    size_t left;
    bool big_endian, failed;
};

/* Passes over `size` bytes, and returns a reader of just those. */
static inline struct pp_reader pp_read_part(struct pp_reader *reader, uint64_t size)
{
    struct pp_reader part = *reader;
    if (size > reader->left) {
        reader->left = 0;
        reader->failed = true;
        return *reader;
    }
    part.left = (size_t)size;
    if (size > 0)
        reader->next += size;
    reader->left -= (size_t)size;
    return part;
}

static inline uint8_t pp_read_byte(struct pp_reader *reader)
{
    if (reader->left == 0) {
        reader->failed = true;
        return 0;
    }
    reader->left--;
    return *reader->next++;
}

static inline uint64_t pp_read_number(struct pp_reader *reader, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < sizeof value; i++) {
        uint64_t byte = pp_read_byte(reader);
        value = reader->big_endian ? value << 8 | byte : value | byte << 8 * i;
    }
    return value;
}

/* LEB128. A negative number is returned in two's complement. */
static inline uint64_t pp_read_leb(struct pp_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
        byte = pp_read_byte(reader);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7F) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t pp_read_uleb(struct pp_reader *reader)
{
    return pp_read_leb(reader, false);
}

static inline const char *pp_read_string(struct pp_reader *reader)
{
    size_t length = reader->left > 0 ? strnlen((const char *)reader->next, reader->left) : 0;
    struct pp_reader text = pp_read_part(reader, length + 1);
    return text.failed ? "" : (const char *)text.next;
}
