/* table.h: a summary's rows as the user filtered and sorted them. Start with one that is all zeros. */
#pragma once
#include "profile/summary.h"
#include "ui/tui/cursor.h"

enum pp_sort {
    PP_SORT_SHARE, /* Largest first. */
    PP_SORT_NAME,
    PP_SORT_FILE,
    PP_SORT_COUNT
};

struct pp_table {
    enum pp_sort sort;
    bool reversed;
    char filter[128];
    const char *only_file; /* A name that belongs to the symbols, or NULL. */

    struct pp_row *rows; /* Copies, whose texts last as long as the summary. */
    size_t count, capacity;
    double total_share, largest_share;

    struct pp_cursor cursor;
    uint64_t followed; /* The identity of the row that the selection stays with, or 0. */
};

bool pp_table_update(struct pp_table *table, const struct pp_summary *summary, pp_error *err);
void pp_table_free(struct pp_table *table);

/* NULL if there are no rows. */
const struct pp_row *pp_table_selected(const struct pp_table *table);

/* From now the selection stays with the row that it is on, wherever that moves. */
void pp_table_follow(struct pp_table *table);

/* Selects whichever row is first. */
void pp_table_rewind(struct pp_table *table);
