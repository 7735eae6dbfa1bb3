/* markdown.c: the report for a pull request, in GitHub's flavour. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/warning.h"
#include "formats/export/tables.h"
#include "formats/export/text_writer.h"
#include "formats/export/writers.h"

enum {
    USUAL_ROWS = 20
};

/* As code, in which nothing is a tag, a link or a mention. Its fence is longer than any in the text. */
static void write_code(struct pp_buffer *out, const char *text, bool in_table)
{
    size_t longest = 0;
    for (const char *rest = text; (rest = strchr(rest, '`')); rest += strspn(rest, "`"))
        longest = PP_MAX(longest, strspn(rest, "`"));
    for (size_t i = 0; *text && i <= longest; i++)
        pp_buffer_printf(out, "`%s", longest && i == longest ? " " : "");
    for (const char *rest = text; *rest; rest++)
        pp_buffer_printf(out, "%s%c", in_table && *rest == '|' ? "\\" : "", *rest);
    for (size_t i = 0; *text && i <= longest; i++)
        pp_buffer_printf(out, "%s`", longest && !i ? " " : "");
}

static void write_prose(struct pp_buffer *out, const char *text)
{
    for (; *text; text++)
        pp_buffer_printf(out, "%s%c", strchr("\\`*_[]<>&~|$#!", *text) ? "\\" : "", *text);
}

static void write_cell(struct pp_buffer *out, const struct pp_cell *cell, bool whole_paths)
{
    pp_buffer_printf(out, " ");
    if (cell->kind == PP_CELL_TEXT || cell->kind == PP_CELL_PATH)
        write_code(out, cell->kind == PP_CELL_PATH && !whole_paths ? pp_path_name(cell->text) : cell->text,
                   true);
    else if (cell->kind == PP_CELL_COUNT)
        pp_buffer_printf(out, "%s", pp_grouped(cell->count).text);
    else if (cell->kind == PP_CELL_ADDRESS)
        pp_buffer_printf(out, "`0x%08" PRIx64 "`", cell->count);
    else if (cell->kind == PP_CELL_SHARE)
        pp_buffer_printf(out, "%.2f%%", 100 * cell->real);
    else if (cell->kind == PP_CELL_REAL)
        pp_buffer_printf(out, fabs(cell->real) < 1e4 ? "%.5g" : "%.0f", cell->real);
    pp_buffer_printf(out, " |");
}

static void write_headings(struct pp_buffer *out, const struct pp_table *table)
{
    pp_buffer_printf(out, "\n\n|");
    for (const struct pp_column *column = table->columns; column->key; column++)
        if (column->title)
            pp_buffer_printf(out, " %s |", column->title);
    pp_buffer_printf(out, "\n|");
    for (const struct pp_column *column = table->columns; column->key; column++)
        if (column->title)
            pp_buffer_printf(out, column->is_text ? "---|" : "--:|");
    pp_buffer_printf(out, "\n");
}

static void write_table(struct pp_export *export, const struct pp_table *table, const struct pp_summary *core,
                        size_t most_rows)
{
    struct pp_buffer *out = &export->out;
    struct pp_cell cells[PP_MOST_COLUMNS];
    size_t row = 0;
    for (; table->row(core, row, cells); row++) {
        if (!row) {
            pp_buffer_printf(out, "\n### %s", table->title ? table->title : "PCs");
            if (export->summary->next_core)
                pp_buffer_printf(out, " on core %u", core->core_index);
            write_headings(out, table);
        }
        if (row >= most_rows)
            continue;
        pp_buffer_printf(out, "|");
        for (size_t i = 0; table->columns[i].key; i++)
            if (table->columns[i].title)
                write_cell(out, &cells[i], core->options.grouping == PP_BY_FILE);
        pp_buffer_printf(out, "\n");
        pp_export_drain(export);
    }
    if (row > most_rows)
        pp_buffer_printf(out, "\nThe first %zu of %s rows; `--table %s` gives them all.\n", most_rows,
                         pp_grouped(row).text, table->name);
}

static void write_fact(struct pp_buffer *out, const char *label, const char *text)
{
    if (!*text)
        return;
    pp_buffer_printf(out, "- **%s:** ", label);
    write_code(out, text, false);
    pp_buffer_printf(out, "\n");
}

static void write_samples(struct pp_buffer *out, const struct pp_summary *core, bool names_core)
{
    struct pp_share load = pp_summary_load(core);
    pp_buffer_printf(out, "- **Samples");
    if (names_core)
        pp_buffer_printf(out, " on core %u", core->core_index);
    pp_buffer_printf(out, ":** %s by %s", pp_grouped(core->samples.total).text,
                     strcmp(core->method, "swo") == 0 ? "SWO" : "polling");
    if (core->context.kind) {
        pp_buffer_printf(out, " in ");
        write_code(out, pp_context_title(&core->context), false);
    }
    pp_buffer_printf(out, "; %s lost, %s damaged; %s halts\n", pp_grouped(core->samples.lost).text,
                     pp_grouped(core->samples.damaged).text, pp_grouped(core->halts).text);
    pp_buffer_printf(out, "- **CPU load:** %.2f%% (%.2f to %.2f)%s\n", 100 * load.value, 100 * load.low,
                     100 * load.high, core->options.awake ? "; shares are of the time awake" : "");
}

static void write_warning(void *out, const struct pp_summary *core, const struct pp_summary_warning *warning)
{
    pp_buffer_printf(out, "\n> **%s** `%s`", pp_warning_is_note(warning->code) ? "Note" : "Warning",
                     pp_warning_name(warning->code));
    if (core)
        pp_buffer_printf(out, " on core %u", core->core_index);
    pp_buffer_printf(out, ": ");
    write_prose(out, warning->message);
    pp_buffer_printf(out, "\n");
}

static void write_head(struct pp_export *export)
{
    struct pp_buffer *out = &export->out;
    const struct pp_summary *summary = export->summary;
    char clock[32] = "";
    if (summary->clock_hz)
        pp_format_si(clock, sizeof clock, summary->clock_hz, "Hz");
    pp_buffer_printf(out, "## Profile of ");
    write_code(out, export->title, false);
    pp_buffer_printf(out, "\n\n");
    write_fact(out, "Target", summary->target);
    write_fact(out, "Input", summary->input);
    if (*clock)
        pp_buffer_printf(out, "- **Clock:** %s\n", clock);
    if (summary->timed)
        pp_buffer_printf(
            out, summary->start_s > 0 ? "- **Duration:** %.4g s, from %.4g s\n" : "- **Duration:** %.4g s\n",
            summary->duration_s, summary->start_s);
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        if (core->samples.total)
            write_samples(out, core, summary->next_core);
    pp_summary_each_warning(summary, write_warning, out);
}

bool pp_export_markdown(struct pp_export *export, pp_error *err)
{
    const char *name = export->options.table;
    const struct pp_table *wanted = name ? pp_table_wanted(name, export->summary, err) : NULL;
    if (name && !wanted)
        return false;
    write_head(export);
    for (size_t i = 0; pp_table(i); i++)
        for (const struct pp_summary *core = export->summary; core; core = core->next_core)
            if (wanted ? pp_table(i) == wanted : pp_table(i)->title != NULL)
                write_table(export, pp_table(i), core, wanted ? SIZE_MAX : USUAL_ROWS);
    return true;
}
