/* csv.c: one table, for spreadsheets (RFC 4180, with plain line ends). Counts have a layout of their own. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/export/counts.h"
#include "formats/export/tables.h"
#include "formats/export/writers.h"

/* A spreadsheet takes a cell that begins with one of these signs for a formula, even after blanks. */
void pp_csv_write_text(const char *text, char end, struct pp_buffer *out)
{
    const char *quote = strpbrk(text, ",\";") ? "\"" : "";
    char first = text[strspn(text, " ")];
    pp_buffer_printf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (; *text; text++)
        pp_buffer_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    pp_buffer_printf(out, "%s%c", quote, end);
}

static void write_cell(const struct pp_cell *cell, struct pp_buffer *out)
{
    if (cell->kind == PP_CELL_TEXT || cell->kind == PP_CELL_PATH)
        pp_csv_write_text(cell->text, ',', out);
    else if (cell->kind == PP_CELL_COUNT)
        pp_buffer_printf(out, "%" PRIu64 ",", cell->count);
    else if (cell->kind == PP_CELL_ADDRESS)
        pp_buffer_printf(out, "0x%08" PRIx64 ",", cell->count);
    else if (cell->kind != PP_CELL_EMPTY && isfinite(cell->real))
        pp_buffer_printf(out, "%.*g,", cell->kind == PP_CELL_SHARE ? 6 : 15, cell->real);
    else
        pp_buffer_printf(out, ",");
}

static const char *usual_table(const struct pp_summary *summary)
{
    if (summary->counts.counter_count)
        return "counts";
    for (size_t i = 0; pp_table(i); i++)
        if (pp_table_has_rows(pp_table(i), summary))
            return pp_table(i)->name;
    return pp_table(0)->name;
}

bool pp_export_csv(struct pp_export *export, pp_error *err)
{
    const struct pp_summary *summary = export->summary;
    const struct pp_table *table =
        pp_table_wanted(export->options.table ? export->options.table : usual_table(summary), summary, err);
    if (!table)
        return false;
    if (strcmp(table->name, "counts") == 0) {
        pp_counts_write_csv(summary, &export->out);
        return true;
    }
    for (const struct pp_column *column = table->columns; column->key; column++)
        pp_buffer_printf(&export->out, "%s,", column->key);
    pp_buffer_printf(&export->out, "core\n");
    struct pp_cell cells[PP_MOST_COLUMNS];
    for (const struct pp_summary *core = summary; core; core = core->next_core) {
        for (size_t row = 0; table->row(core, row, cells); row++) {
            for (size_t i = 0; table->columns[i].key; i++)
                write_cell(&cells[i], &export->out);
            pp_buffer_printf(&export->out, "%u\n", core->core_index);
            pp_export_drain(export);
        }
    }
    return true;
}
