/* json_text.h: JSON read in place, a value at a time. jansson builds whole documents, and keeps numbers as
 * doubles, which cannot hold the nanoseconds of a time stamp. */
#pragma once
#include "formats/import/cells.h"

enum {
    PP_JSON_MOST_NESTING = 256,
};

enum pp_json_scanned {
    PP_JSON_UNFINISHED,
    PP_JSON_WHOLE,
    PP_JSON_BROKEN, /* It was never closed. Reading can go on where the scan stopped. */
    PP_JSON_TOO_DEEP,
};

/* Finds the end of one value, in text that may come in pieces. Start with one that is all zeros. */
struct pp_json_scan {
    enum pp_json_scanned result;
    unsigned depth;
    char first, previous;
    bool in_string, escaped;
};

/* Returns how many bytes of `text` belong to the value, which begins with no blank. */
size_t pp_json_scan(struct pp_json_scan *scan, struct pp_slice text);

/* Removes the next member from `object`, which at first is the whole text, braces and all. False at its end,
 * where `object->size` is 0 unless it was malformed. `key` is without its quotes. */
bool pp_json_next_member(struct pp_slice *object, struct pp_slice *key, struct pp_slice *value);

/* Without its quotes, if it has any. */
struct pp_slice pp_json_bare(struct pp_slice value);

/* A string's text, or any other value as it is written. It is cut to fit. */
void pp_json_text(struct pp_slice value, char *out, size_t size);

/* A thousand times a number, rounded. False if it is no number, or the result is past 2^62. */
bool pp_json_thousandths(struct pp_slice value, int64_t *result);
