#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

/* Returns the length of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t decode_utf8(const unsigned char *text, uint32_t *code)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        *code = text[0];
        return 1;
    }
    if (text[0] < 0xC0 || text[0] > 0xF4)
        return 0;
    size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    *code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least_code[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

static bool is_control(uint32_t code)
{
    bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders_text;
}

void pp_text_printable(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text >= ' ' && *text <= '~' && used + 1 < size)
        out[used++] = *text++;
    while (*text) {
        uint32_t code = 0;
        size_t length = decode_utf8((const unsigned char *)text, &code);
        bool keep = length && !is_control(code);
        if (used + (keep ? length : 1) >= size)
            break;
        if (keep) {
            memmove(out + used, text, length);
            used += length;
        } else {
            out[used++] = length && (code == '\t' || code == '\n' || code == '\r') ? ' ' : '?';
        }
        text += length ? length : 1;
    }
    out[used] = '\0';
}

char *pp_text_printable_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    if (copy)
        pp_text_printable(copy, size, text);
    return copy;
}

char *pp_text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

struct unit {
    const char *name;
    double factor;
};

/* Not strtod: that follows the locale, and accepts signs, "inf" and hexadecimal. */
const char *pp_parse_decimal(const char *text, double *value)
{
    size_t digits = 0;
    *value = 0;
    for (; isdigit((unsigned char)*text); text++, digits++)
        *value = *value * 10 + (*text - '0');
    if (*text == '.') {
        double place = 1;
        for (text++; isdigit((unsigned char)*text); text++, digits++) {
            place /= 10;
            *value += place * (*text - '0');
        }
    }
    return digits ? text : NULL;
}

static bool parse_quantity(const char *text, const struct unit *units, size_t unit_count, double *value)
{
    const char *suffix = pp_parse_decimal(text + strspn(text, " "), value);
    if (!suffix)
        return false;
    suffix += strspn(suffix, " ");
    for (size_t i = 0; i < unit_count; i++) {
        if (strcasecmp(suffix, units[i].name) == 0) {
            *value = *value * units[i].factor + 0.5;
            return true;
        }
    }
    return false;
}

bool pp_parse_hz(const char *text, uint32_t *hz)
{
    static const struct unit units[] = {
        {"", 1},    {"hz", 1},    {"baud", 1},    {"k", 1e3}, {"khz", 1e3}, {"kbaud", 1e3},
        {"m", 1e6}, {"mhz", 1e6}, {"mbaud", 1e6}, {"g", 1e9}, {"ghz", 1e9},
    };
    double value;
    if (!parse_quantity(text, units, PP_COUNT(units), &value) || value < 1 || value > UINT32_MAX)
        return false;
    *hz = (uint32_t)value;
    return true;
}

bool pp_parse_duration(const char *text, uint64_t *ns)
{
    static const struct unit units[] = {
        {"", 1e9},   {"s", 1e9},  {"sec", 1e9},  {"ms", 1e6},
        {"us", 1e3}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9},
    };
    const double year_ns = 366 * 24 * 3600e9;
    double value;
    if (!parse_quantity(text, units, PP_COUNT(units), &value) || value > year_ns)
        return false;
    *ns = (uint64_t)value;
    return true;
}

bool pp_parse_u32(const char *text, uint32_t *value)
{
    bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    const char *digits = hexadecimal ? text + 2 : text;
    if (!*digits || digits[strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    unsigned long long parsed = strtoull(digits, NULL, hexadecimal ? 16 : 10);
    if (parsed > UINT32_MAX)
        return false;
    *value = (uint32_t)parsed;
    return true;
}

bool pp_parse_bytes(const char *text, uint32_t *bytes)
{
    static const char *const units[] = {"b", "byte", "bytes", "k", "kb", "kib", "m", "mb", "mib"};
    if (pp_parse_u32(text, bytes))
        return *bytes > 0;
    double number;
    const char *unit = pp_parse_decimal(text, &number);
    for (unsigned i = 0; unit && i < sizeof units / sizeof *units; i++) {
        double size = number * (1U << 10 * (i / 3));
        if (strcasecmp(unit + strspn(unit, " "), units[i]) == 0 && size >= 1 && size <= UINT32_MAX) {
            *bytes = (uint32_t)size;
            return true;
        }
    }
    return false;
}

void pp_format_si(char *out, size_t size, double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    while (value >= 999.95 && prefix + 1 < PP_COUNT(prefixes)) {
        value /= 1000;
        prefix++;
    }
    snprintf(out, size, "%.4g%s%s%s", value, prefix || *unit ? " " : "", prefixes[prefix], unit);
}

size_t pp_name_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 63
    };
    size_t a_length = strnlen(a, LONGEST);
    size_t b_length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = PP_MIN(replaced, PP_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

bool pp_text_next_word(const char **text, char *word, size_t size)
{
    *text += strspn(*text, " \t,");
    size_t length = strcspn(*text, " \t,");
    snprintf(word, size, "%.*s", (int)length, *text);
    *text += length;
    return length;
}

bool pp_text_has_word(const char *list, const char *word)
{
    for (char each[256]; pp_text_next_word(&list, each, sizeof each);)
        if (strcmp(each, word) == 0)
            return true;
    return false;
}

void pp_nearest_consider(struct pp_nearest *nearest, const char *wanted, const char *name)
{
    /* A name that holds the other is nearer than its length suggests. */
    size_t distance = 4 * pp_name_distance(wanted, name);
    if (strlen(wanted) > 2 && strcasestr(name, wanted))
        distance = distance < 8 ? distance : 8 + distance / 32;
    if (nearest->name[0] && distance >= nearest->distance)
        return;
    snprintf(nearest->name, sizeof nearest->name, "%s", name);
    nearest->distance = distance;
}

void pp_format_ns(char *out, size_t size, double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns >= 999.95 && unit + 1 < sizeof units / sizeof *units; unit++)
        ns /= 1000;
    snprintf(out, size, ns < 9999 ? "%.4g %s" : "%.0f %s", ns, units[unit]);
}
