#include "ui/tui/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * UINT64_C(0x100000001B3); /* FNV-1a */
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return mix(hash, 0);
}

/* The same for a row in every summary. Never 0. */
static uint64_t identity(const struct pp_row *row)
{
    uint64_t hash = mix_text(mix_text(UINT64_C(0xCBF29CE484222325), row->name), row->file);
    return mix(mix(hash, row->line), row->function ? row->function->start : 0) | UINT64_C(1) << 63;
}

static int compare_places(const struct pp_row *a, const struct pp_row *b)
{
    if (!*a->file != !*b->file)
        return *a->file ? -1 : 1;
    int order = strcasecmp(pp_path_name(a->file), pp_path_name(b->file));
    if (!order)
        order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int by_name(const void *first, const void *second)
{
    const struct pp_row *a = first;
    const struct pp_row *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    int order = strcasecmp(a->name, b->name);
    return order ? order : compare_places(a, b);
}

static int by_file(const void *a, const void *b)
{
    int order = compare_places(a, b);
    return order ? order : by_name(a, b);
}

/* A summary comes sorted by share. */
static int (*const comparisons[PP_SORT_COUNT])(const void *a, const void *b) = {
    [PP_SORT_NAME] = by_name,
    [PP_SORT_FILE] = by_file,
};

/* Folders count only if the filter names one: most rows share most of their path. */
static bool is_wanted(const struct pp_table *table, const struct pp_row *row)
{
    if (table->only_file && strcmp(row->file, table->only_file) != 0)
        return false;
    const char *file = strpbrk(table->filter, "/\\") ? row->file : pp_path_name(row->file);
    return strcasestr(row->name, table->filter) || strcasestr(file, table->filter);
}

static void put_in_order(struct pp_table *table)
{
    if (comparisons[table->sort] && table->count)
        qsort(table->rows, table->count, sizeof *table->rows, comparisons[table->sort]);
    for (size_t i = 0; table->reversed && i < table->count / 2; i++) {
        struct pp_row row = table->rows[i];
        table->rows[i] = table->rows[table->count - 1 - i];
        table->rows[table->count - 1 - i] = row;
    }
}

bool pp_table_update(struct pp_table *table, const struct pp_summary *summary, pp_error *err)
{
    table->count = 0;
    table->total_share = table->largest_share = 0;
    if (!PP_RESERVE(table->rows, table->capacity, summary->row_count))
        return pp_fail_memory(err);
    for (size_t i = 0; i < summary->row_count; i++) {
        const struct pp_row *row = &summary->rows[i];
        if (!is_wanted(table, row))
            continue;
        table->rows[table->count++] = *row;
        table->total_share += row->share.value;
        table->largest_share = fmax(table->largest_share, row->share.value);
    }
    put_in_order(table);
    for (size_t i = 0; table->followed && i < table->count; i++) {
        if (identity(&table->rows[i]) == table->followed) {
            table->cursor.selected = i;
            break;
        }
    }
    pp_cursor_fit(&table->cursor, table->count, (int)table->cursor.page);
    return true;
}

void pp_table_free(struct pp_table *table)
{
    free(table->rows);
}

const struct pp_row *pp_table_selected(const struct pp_table *table)
{
    return table->cursor.selected < table->count ? &table->rows[table->cursor.selected] : NULL;
}

void pp_table_follow(struct pp_table *table)
{
    const struct pp_row *row = pp_table_selected(table);
    if (row)
        table->followed = identity(row);
}

void pp_table_rewind(struct pp_table *table)
{
    table->followed = 0;
    table->cursor.selected = 0;
}
