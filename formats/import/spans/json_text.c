#include "formats/import/spans/json_text.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/array.h"

#define LARGEST (INT64_C(1) << 62)

static void scan_in_string(struct pp_json_scan *scan, char byte)
{
    if (byte == '\n')
        scan->result = PP_JSON_BROKEN;
    else if (byte == '"' && !scan->escaped)
        scan->in_string = false;
    scan->escaped = byte == '\\' && !scan->escaped;
    if (!scan->in_string && !scan->depth)
        scan->result = PP_JSON_WHOLE;
}

/* False if the byte is no longer part of the value. */
static bool scan_outside(struct pp_json_scan *scan, char byte)
{
    bool is_blank = (unsigned char)byte <= ' ';
    if (scan->first && !scan->depth && (is_blank || strchr(",:{}[]\"", byte))) {
        scan->result = PP_JSON_WHOLE;
        return false;
    }
    /* Where a key should be, this begins the next object. */
    if (byte == '{' && scan->depth == 1 && scan->first == '{' && scan->previous != ':') {
        scan->result = PP_JSON_BROKEN;
        return false;
    }
    scan->in_string = byte == '"';
    if ((byte == '{' || byte == '[') && ++scan->depth > PP_JSON_MOST_NESTING)
        scan->result = PP_JSON_TOO_DEEP;
    if ((byte == '}' || byte == ']') && scan->depth && --scan->depth == 0)
        scan->result = PP_JSON_WHOLE;
    if (!scan->first)
        scan->first = byte;
    if (!is_blank)
        scan->previous = byte;
    return true;
}

size_t pp_json_scan(struct pp_json_scan *scan, struct pp_slice text)
{
    size_t at = 0;
    for (; at < text.size && scan->result == PP_JSON_UNFINISHED; at++) {
        if (scan->in_string)
            scan_in_string(scan, text.at[at]);
        else if (!scan_outside(scan, text.at[at]))
            break;
    }
    return at;
}

static bool take_byte(struct pp_slice *text, char wanted)
{
    *text = pp_slice_trim(*text);
    bool found = text->size && text->at[0] == wanted;
    *text = pp_slice_trim(pp_slice_from(*text, found));
    return found;
}

static bool take_value(struct pp_slice *text, struct pp_slice *value)
{
    struct pp_json_scan scan = {0};
    *value = (struct pp_slice){text->at, pp_json_scan(&scan, *text)};
    *text = pp_slice_from(*text, value->size);
    return scan.result == PP_JSON_WHOLE && !strchr(",:}]", scan.first);
}

bool pp_json_next_member(struct pp_slice *object, struct pp_slice *key, struct pp_slice *value)
{
    struct pp_slice rest = *object;
    bool goes_on = take_byte(&rest, '{') || take_byte(&rest, ',');
    if (take_byte(&rest, '}')) {
        *object = rest;
        return false;
    }
    if (!goes_on || !take_value(&rest, key) || key->at[0] != '"' || !take_byte(&rest, ':') ||
        !take_value(&rest, value))
        return false;
    *key = pp_json_bare(*key);
    *object = rest;
    return true;
}

struct pp_slice pp_json_bare(struct pp_slice value)
{
    return value.size >= 2 && value.at[0] == '"' ? (struct pp_slice){value.at + 1, value.size - 2} : value;
}

void pp_json_text(struct pp_slice value, char *out, size_t size)
{
    struct pp_slice bare = pp_json_bare(value);
    bool has_escapes = bare.size < value.size && memchr(bare.at, '\\', bare.size);
    json_t *string = has_escapes ? json_loadb(value.at, value.size, JSON_DECODE_ANY, NULL) : NULL;
    if (string)
        bare = (struct pp_slice){json_string_value(string), json_string_length(string)};
    size_t kept = PP_MIN(bare.size, size - 1);
    if (kept)
        memcpy(out, bare.at, kept);
    out[kept] = '\0';
    json_decref(string);
}

/* Digits and a point are read exactly; only an exponent goes through a double. */
bool pp_json_thousandths(struct pp_slice value, int64_t *result)
{
    struct pp_slice text = pp_json_bare(value), rest = text;
    bool negative = pp_slice_take(&rest, "-");
    uint64_t whole = 0, parts = 0;
    if (!pp_slice_take_decimal(&rest, &whole) || whole >= LARGEST / 1000)
        return false;
    size_t at = rest.size && (rest.at[0] == '.' || rest.at[0] == ',');
    for (uint64_t weight = 1000; at && at < rest.size && rest.at[at] >= '0' && rest.at[at] <= '9';
         at++, weight /= 10)
        parts += weight * (uint64_t)(rest.at[at] - '0');
    if (at == rest.size) {
        *result = (int64_t)(whole * 1000 + (parts + 5) / 10) * (negative ? -1 : 1);
        return true;
    }
    double number = 0;
    if (!pp_slice_number(text, &number) || !(fabs(number) * 1000 < (double)LARGEST))
        return false;
    *result = llround(number * 1000);
    return true;
}
