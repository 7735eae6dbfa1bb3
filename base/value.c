#include "base/value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool pp_value_is_scalar(const struct pp_value_type *type)
{
    if (type->kind == PP_VALUE_FLOAT)
        return type->size == sizeof(float) || type->size == sizeof(double);
    return type->kind <= PP_VALUE_POINTER && type->size >= 1 && type->size <= sizeof(uint64_t) &&
           type->first_bit + type->bit_count <= 8 * type->size && (type->bit_count || !type->first_bit);
}

/* What is left of an integer once it has been stored in the type. */
static uint64_t narrow(const struct pp_value_type *type, uint64_t value)
{
    unsigned bits = type->bit_count ? type->bit_count : 8 * type->size;
    uint64_t top = bits ? UINT64_C(1) << (bits - 1) : 0;
    value &= top | (top - 1);
    return type->kind == PP_VALUE_SIGNED ? (value ^ top) - top : value;
}

uint64_t pp_value_from_bytes(const struct pp_value_type *type, const uint8_t *bytes)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < type->size; i++)
        value = value << 8 | bytes[type->big_endian ? i : type->size - 1 - i];
    return narrow(type, value >> type->first_bit);
}

double pp_value_number(const struct pp_value_type *type, uint64_t value)
{
    if (type->kind != PP_VALUE_FLOAT)
        return type->kind == PP_VALUE_SIGNED ? (double)(int64_t)value : (double)value;
    union {
        uint64_t wide_bits;
        double wide;
    } as_double = {value};
    union {
        uint32_t bits;
        float number;
    } as_float = {(uint32_t)value};
    return type->size == sizeof(float) ? as_float.number : as_double.wide;
}

void pp_value_format(char *out, size_t size, const struct pp_value_type *type, uint64_t value)
{
    for (size_t i = 0; i < type->enumerator_count; i++) {
        if (type->enumerators[i].value == value) {
            snprintf(out, size, "%s", type->enumerators[i].name);
            return;
        }
    }
    if (type->kind == PP_VALUE_FLOAT)
        snprintf(out, size, "%.*g", type->size == sizeof(float) ? 7 : 15, pp_value_number(type, value));
    else if (type->kind == PP_VALUE_BOOL && value <= 1)
        snprintf(out, size, "%s", value ? "true" : "false");
    else if (type->kind == PP_VALUE_POINTER)
        snprintf(out, size, "0x%08" PRIx64, value);
    else if (type->kind == PP_VALUE_SIGNED)
        snprintf(out, size, "%" PRId64, (int64_t)value);
    else
        snprintf(out, size, "%" PRIu64, value);
}

static bool parse_float(const struct pp_value_type *type, const char *text, uint64_t *value)
{
    char *end;
    double wide = strtod(text, &end);
    float number = strtof(text, NULL);
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    memcpy(value, &wide, sizeof *value);
    if (type->size == sizeof(float))
        *value = bits;
    return end != text && !*end && isfinite(pp_value_number(type, *value));
}

static bool parse_integer(const struct pp_value_type *type, const char *text, uint64_t *value)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, hexadecimal ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return false;
    *value = narrow(type, negative ? -magnitude : magnitude);
    bool reads_negative = type->kind == PP_VALUE_SIGNED && (int64_t)*value < 0;
    if (hexadecimal && !negative && reads_negative) /* A pattern of bits, such as 0xFF for -1. */
        return narrow(&(struct pp_value_type){.size = type->size, .bit_count = type->bit_count}, magnitude) ==
               magnitude;
    return (reads_negative ? -*value : *value) == magnitude && (reads_negative == negative || !magnitude);
}

bool pp_value_parse(const struct pp_value_type *type, const char *text, uint64_t *value)
{
    const struct pp_enumerator *named = NULL;
    for (size_t i = 0; i < type->enumerator_count; i++) {
        const char *name = type->enumerators[i].name;
        if (strcmp(name, text) == 0 || (!named && strcasecmp(name, text) == 0))
            named = &type->enumerators[i];
    }
    if (named) {
        *value = named->value;
        return true;
    }
    if (type->kind == PP_VALUE_FLOAT)
        return parse_float(type, text, value);
    bool is_true = strcasecmp(text, "true") == 0;
    return parse_integer(type, is_true ? "1" : strcasecmp(text, "false") == 0 ? "0" : text, value);
}
