/* tables.h: a summary as tables of cells, for the formats that are nothing more. */
#pragma once
#include "formats/export.h"

enum pp_cell_kind {
    PP_CELL_EMPTY,
    PP_CELL_TEXT,
    PP_CELL_PATH,
    PP_CELL_COUNT,
    PP_CELL_ADDRESS,
    PP_CELL_REAL,
    PP_CELL_SHARE, /* A fraction, in `real`. */
};

struct pp_cell {
    enum pp_cell_kind kind;
    const char *text;
    uint64_t count;
    double real;
};

struct pp_column {
    const char *key;   /* As in the JSON report. */
    const char *title; /* NULL if it is of no use to a reader. */
    bool is_text;
};

enum {
    PP_MOST_COLUMNS = 12
};

struct pp_table {
    const char *name;
    const char *title;                             /* NULL if it is shown only when asked for. */
    const char *source;                            /* What to do to get it. */
    struct pp_column columns[PP_MOST_COLUMNS + 1]; /* Ended by one with no key. */
    /* Fills in the cells of a row, largest first. False past the last. */
    bool (*row)(const struct pp_summary *core, size_t index, struct pp_cell *cells);
};

/* NULL past the last. */
const struct pp_table *pp_table(size_t index);

bool pp_table_has_rows(const struct pp_table *table, const struct pp_summary *summaries);

/* The one of that name. Fails, saying what to record, if `summaries` are given and it has no rows. */
const struct pp_table *pp_table_wanted(const char *name, const struct pp_summary *summaries, pp_error *err);
