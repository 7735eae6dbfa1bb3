#include "profile/core_rows.h"

#include <stdlib.h>
#include <string.h>

static int compare_places(const void *left, const void *right)
{
    const struct pp_row *a = ((const struct pp_core_row *)left)->largest;
    const struct pp_row *b = ((const struct pp_core_row *)right)->largest;
    uint32_t a_start = a->function ? a->function->start : 0;
    uint32_t b_start = b->function ? b->function->start : 0;
    if (a_start != b_start)
        return a_start < b_start ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->file, b->file);
}

static int compare_shares(const void *left, const void *right)
{
    double a = ((const struct pp_core_row *)left)->largest->share.value;
    double b = ((const struct pp_core_row *)right)->largest->share.value;
    return a > b ? -1 : a < b ? 1 : compare_places(left, right);
}

static void merge(struct pp_core_row *into, const struct pp_core_row *row)
{
    for (size_t core = 0; core < PP_PROFILE_CORES; core++)
        if (row->by_core[core])
            into->by_core[core] = row->by_core[core];
    if (row->largest->share.value > into->largest->share.value)
        into->largest = row->largest;
}

struct pp_core_row *pp_core_rows(const struct pp_summary *summaries, size_t *count)
{
    size_t total = 0;
    for (const struct pp_summary *summary = summaries; summary; summary = summary->next_core)
        total += summary->row_count;
    struct pp_core_row *rows = calloc(total + 1, sizeof *rows);
    if (!rows)
        return NULL;
    struct pp_core_row *row = rows;
    size_t core = 0;
    for (const struct pp_summary *summary = summaries; summary; summary = summary->next_core, core++)
        for (size_t i = 0; i < summary->row_count; i++, row++)
            row->largest = row->by_core[core] = &summary->rows[i];

    qsort(rows, total, sizeof *rows, compare_places);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (*count && compare_places(&rows[*count - 1], &rows[i]) == 0)
            merge(&rows[*count - 1], &rows[i]);
        else
            rows[(*count)++] = rows[i];
    }
    qsort(rows, *count, sizeof *rows, compare_shares);
    return rows;
}
