/* cells.h: taking a line of text apart, as tools write it and as spreadsheets save it again. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A piece of text, which no NUL ends. */
struct pp_slice {
    const char *at;
    size_t size;
};

#define PP_SLICE(literal) ((struct pp_slice){literal, sizeof(literal) - 1})

static inline struct pp_slice pp_slice_from(struct pp_slice slice, size_t start)
{
    return (struct pp_slice){slice.at + start, slice.size - start};
}

static inline struct pp_slice pp_slice_trim(struct pp_slice slice)
{
    while (slice.size > 0 && (unsigned char)slice.at[0] <= ' ')
        slice = pp_slice_from(slice, 1);
    while (slice.size > 0 && (unsigned char)slice.at[slice.size - 1] <= ' ')
        slice.size--;
    return slice;
}

/* These three ignore letter case. The first removes `word` and the blanks after it from the front. */
bool pp_slice_take(struct pp_slice *slice, const char *word);
bool pp_slice_is(struct pp_slice slice, const char *word);
/* What follows the first `word`. `at` is NULL if there is none. */
struct pp_slice pp_slice_after(struct pp_slice slice, const char *word);

/* Each removes the digits from the front, and returns how many there were: 0 for none or too many. */
size_t pp_slice_take_decimal(struct pp_slice *slice, uint64_t *value);
size_t pp_slice_take_hex(struct pp_slice *slice, uint32_t *value);

/* A whole cell, with a decimal point or comma and an optional exponent, in any locale. */
bool pp_slice_number(struct pp_slice cell, double *value);

/* A whole cell: a number, or an ISO 8601 time, as seconds after the first of those that `origin_s` saw. Start
 * with an origin of 0. */
bool pp_slice_seconds(struct pp_slice cell, int64_t *origin_s, double *seconds);

/* "24 MHz" and the like. */
bool pp_slice_hz(struct pp_slice text, uint32_t *hz);

/* Removes the first cell from `rest`, and gives it without its blanks and quotes. After the last cell,
 * `rest->at` is NULL. A doubled quote inside a cell stays doubled. */
struct pp_slice pp_cell_next(struct pp_slice *rest, char separator);

/* A tab, a semicolon or a comma: whichever most lines of `text` that start with data hold. */
char pp_cell_separator(struct pp_slice text);
