/* value.h: the type of a variable on the target, and its values as numbers and as text. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Recordings store these numbers. */
enum pp_value_kind {
    PP_VALUE_UNSIGNED = 0,
    PP_VALUE_SIGNED = 1,
    PP_VALUE_FLOAT = 2,
    PP_VALUE_BOOL = 3,
    PP_VALUE_POINTER = 4,
    PP_VALUE_TEXT = 5,      /* An array of char. */
    PP_VALUE_AGGREGATE = 6, /* Any other array, a structure, or something else that is no number. */
};

struct pp_enumerator {
    uint64_t value; /* Sign-extended if the type is signed. */
    char name[56];
};

struct pp_value_type {
    enum pp_value_kind kind;
    uint32_t size; /* In bytes; of a bit-field, those that hold its bits. */
    uint8_t first_bit,
        bit_count; /* From the lowest bit of those bytes. `bit_count` is 0 if it has them all. */
    bool big_endian;
    struct pp_enumerator *enumerators; /* Of an enum. The type's owner frees them. */
    size_t enumerator_count;
};

/* Whether the functions below apply: it is a number of 1 to 8 bytes. */
bool pp_value_is_scalar(const struct pp_value_type *type);

/* The value in the variable's `size` bytes of memory: an integer's, sign-extended, or a float's bits. */
uint64_t pp_value_from_bytes(const struct pp_value_type *type, const uint8_t *bytes);

double pp_value_number(const struct pp_value_type *type, uint64_t value);

/* "-12", "3.5", "true", "RUNNING" or "0x20000010". */
void pp_value_format(char *out, size_t size, const struct pp_value_type *type, uint64_t value);

/* The reverse, in either letter case, with hexadecimal for any integer. False if the type has no such value.
 */
bool pp_value_parse(const struct pp_value_type *type, const char *text, uint64_t *value);
