#include "formats/import/cells.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "formats/import/text_lines.h"

enum {
    MOST_DECIMAL_DIGITS = 19,
    MOST_HEX_DIGITS = 8,
    MOST_EXPONENT = 300,
};

static char lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

bool pp_slice_take(struct pp_slice *slice, const char *word)
{
    size_t size = 0;
    for (; word[size]; size++) {
        if (size == slice->size || lower(slice->at[size]) != lower(word[size]))
            return false;
    }
    while (size < slice->size && slice->at[size] == ' ')
        size++;
    *slice = pp_slice_from(*slice, size);
    return true;
}

bool pp_slice_is(struct pp_slice slice, const char *word)
{
    return pp_slice_take(&slice, word) && slice.size == 0;
}

struct pp_slice pp_slice_after(struct pp_slice slice, const char *word)
{
    for (; slice.size > 0; slice = pp_slice_from(slice, 1)) {
        if (pp_slice_take(&slice, word))
            return slice;
    }
    return (struct pp_slice){NULL, 0};
}

size_t pp_slice_take_decimal(struct pp_slice *slice, uint64_t *value)
{
    size_t count = 0;
    uint64_t sum = 0;
    for (; count < slice->size && is_digit(slice->at[count]); count++)
        sum = sum * 10 + (uint64_t)(slice->at[count] - '0');
    *value = sum;
    *slice = pp_slice_from(*slice, count);
    return count <= MOST_DECIMAL_DIGITS ? count : 0;
}

size_t pp_slice_take_hex(struct pp_slice *slice, uint32_t *value)
{
    size_t count = 0;
    uint32_t sum = 0;
    for (; count < slice->size; count++) {
        /* With no branch between digits and letters, which come at random. */
        unsigned digit = (unsigned char)slice->at[count];
        if ((digit - '0' <= 9) + ((digit | 0x20) - 'a' <= 5) == 0)
            break;
        sum = sum << 4 | ((digit & 0xF) + (digit >> 6) * 9);
    }
    *value = sum;
    *slice = pp_slice_from(*slice, count);
    return count <= MOST_HEX_DIGITS ? count : 0;
}

static double power_of_ten(int exponent)
{
    static const double powers[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    return (size_t)exponent < PP_COUNT(powers) ? powers[exponent] : pow(10, exponent);
}

/* Returns how many of them there was no room for. */
static inline size_t take_digits(struct pp_slice cell, size_t *at, uint64_t *mantissa)
{
    for (; *at < cell.size && is_digit(cell.at[*at]) && *mantissa < UINT64_MAX / 100; ++*at)
        *mantissa = *mantissa * 10 + (uint64_t)(cell.at[*at] - '0');
    size_t kept = *at;
    while (*at < cell.size && is_digit(cell.at[*at]))
        ++*at;
    return *at - kept;
}

/* Not strtod, which follows the locale, needs a NUL, and takes most of the time of a row. */
bool pp_slice_number(struct pp_slice cell, double *value)
{
    bool is_negative = cell.size > 0 && cell.at[0] == '-';
    size_t at = is_negative;
    uint64_t mantissa = 0;
    int exponent = (int)take_digits(cell, &at, &mantissa);
    size_t digits = at - is_negative;
    if (at < cell.size && (cell.at[at] == '.' || cell.at[at] == ',')) {
        size_t start = ++at;
        size_t dropped = take_digits(cell, &at, &mantissa);
        exponent -= (int)(at - start - dropped);
        digits += at - start;
    }
    cell = pp_slice_from(cell, at);
    if (cell.size > 0) {
        uint64_t size = 0;
        bool is_small = pp_slice_take(&cell, "e-");
        if (!(is_small || pp_slice_take(&cell, "e+") || pp_slice_take(&cell, "e")) ||
            !pp_slice_take_decimal(&cell, &size) || size > MOST_EXPONENT)
            return false;
        exponent += is_small ? -(int)size : (int)size;
    }
    *value =
        exponent < 0 ? (double)mantissa / power_of_ten(-exponent) : (double)mantissa * power_of_ten(exponent);
    *value = is_negative ? -*value : *value;
    return digits > 0 && cell.size == 0 && isfinite(*value);
}

static int64_t days_since_year_zero(int64_t year, int64_t month, int64_t day)
{
    year -= month <= 2; /* Years that begin in March have their leap day last. */
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
}

bool pp_slice_seconds(struct pp_slice cell, int64_t *origin_s, double *seconds)
{
    if (pp_slice_number(cell, seconds))
        return true;
    static const char *const separators[] = {"-", "-", "t", ":", ":"};
    uint64_t parts[PP_COUNT(separators)];
    for (size_t i = 0; i < PP_COUNT(separators); i++) {
        if (pp_slice_take_decimal(&cell, &parts[i]) != (i ? 2 : 4) || !pp_slice_take(&cell, separators[i]))
            return false;
    }
    size_t size = 0;
    while (size < cell.size && (is_digit(cell.at[size]) || cell.at[size] == '.' || cell.at[size] == ','))
        size++;
    int64_t days = days_since_year_zero((int64_t)parts[0], (int64_t)parts[1], (int64_t)parts[2]);
    int64_t minute_s = ((days * 24 + (int64_t)parts[3]) * 60 + (int64_t)parts[4]) * 60;
    if (!pp_slice_number((struct pp_slice){cell.at, size}, seconds))
        return false;
    *origin_s = *origin_s ? *origin_s : minute_s;
    *seconds += (double)(minute_s - *origin_s);
    return true;
}

bool pp_slice_hz(struct pp_slice text, uint32_t *hz)
{
    char copy[32];
    text = pp_slice_trim(text);
    snprintf(copy, sizeof copy, "%.*s", (int)PP_MIN(text.size, sizeof copy), text.at ? text.at : "");
    char *comma = strchr(copy, ',');
    if (comma && is_digit(comma[1]))
        *comma = '.';
    copy[strcspn(copy, ",;\t\"")] = '\0';
    return pp_parse_hz(copy, hz);
}

struct pp_slice pp_cell_next(struct pp_slice *rest, char separator)
{
    struct pp_slice cell = *rest;
    size_t size = 0;
    while (size < cell.size && cell.at[size] == ' ')
        size++;
    if (size < cell.size && cell.at[size] == '"') {
        for (bool is_open = true; ++size < cell.size && (is_open || cell.at[size] != separator);)
            is_open ^= cell.at[size] == '"';
    }
    const char *end = size < cell.size ? memchr(cell.at + size, separator, cell.size - size) : NULL;
    size = end ? (size_t)(end - cell.at) : cell.size;
    *rest = size < cell.size ? pp_slice_from(cell, size + 1) : (struct pp_slice){NULL, 0};
    cell = pp_slice_trim((struct pp_slice){cell.at, size});
    if (cell.size >= 2 && cell.at[0] == '"' && cell.at[cell.size - 1] == '"')
        cell = pp_slice_trim((struct pp_slice){cell.at + 1, cell.size - 2});
    return cell;
}

char pp_cell_separator(struct pp_slice text)
{
    size_t lines = 0, with_tab = 0, with_semicolon = 0;
    for (struct pp_slice line; pp_text_head_next(&text, &line);) {
        if (pp_text_is_comment(line))
            continue;
        lines++;
        with_tab += memchr(line.at, '\t', line.size) != NULL;
        with_semicolon += memchr(line.at, ';', line.size) != NULL;
    }
    return (char)(with_tab * 2 > lines ? '\t' : with_semicolon * 2 > lines ? ';' : ',');
}
