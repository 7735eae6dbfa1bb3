/* text_units.c: the tables of imported spans. Names come last, since they can be of any length. */
#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "formats/export/text_writer.h"
#include "profile/units.h"

enum {
    MOST_SPAN_ROWS = 200,
    WIDTH = 10,
};

static struct pp_figure length_of(const struct pp_unit_summary *table, double length, bool is_mean)
{
    struct pp_figure figure;
    if (!table->in_cycles)
        pp_format_ns(figure.text, sizeof figure.text, length);
    else if (is_mean && length < 1000)
        snprintf(figure.text, sizeof figure.text, "%.1f", length);
    else
        figure = pp_grouped((uint64_t)(length + 0.5));
    return figure;
}

static struct pp_figure count_if_any(uint64_t count)
{
    return count ? pp_grouped(count) : (struct pp_figure){"-"};
}

static void write_cells(const struct pp_figure *cells, size_t count, struct pp_buffer *out)
{
    for (size_t i = 0; i < count; i++)
        pp_buffer_printf(out, "%*s ", WIDTH, cells[i].text);
    pp_buffer_printf(out, " ");
}

static void write_units(const struct pp_unit_summary *table, struct pp_buffer *out)
{
    static const struct pp_figure titles[] = {{"Busy"}, {"Spans"}, {"Lanes"}, {"Instants"}, {"Unpaired"}};
    write_cells(titles, PP_COUNT(titles), out);
    pp_buffer_printf(out, "Unit\n");
    for (const struct pp_unit_row *row = table->units; row < table->units + table->unit_count; row++) {
        struct pp_figure cells[] = {{"-"},
                                    count_if_any(row->spans),
                                    pp_grouped(row->lanes),
                                    count_if_any(row->instants),
                                    count_if_any(row->unpaired)};
        if (row->spans)
            snprintf(cells[0].text, sizeof cells[0].text, "%.2f%%", 100 * row->busy_share);
        write_cells(cells, PP_COUNT(cells), out);
        pp_buffer_printf(out, "%s: %s\n", row->group, row->name);
    }
}

static void write_span(const struct pp_unit_summary *table, const struct pp_span_row *row,
                       struct pp_buffer *out)
{
    const double lengths[] = {(double)row->least, pp_span_row_mean(row), (double)row->most,
                              (double)row->total, (double)row->own};
    struct pp_figure cells[1 + PP_COUNT(lengths)] = {count_if_any(row->count)};
    for (size_t i = 0; i < PP_COUNT(lengths); i++)
        cells[i + 1] = row->count ? length_of(table, lengths[i], i == 1) : count_if_any(0);
    write_cells(cells, PP_COUNT(cells) - table->in_cycles, out);
    pp_buffer_printf(out, "%s (%s: %s)", row->name, row->group, row->unit);
    if (row->instants)
        pp_buffer_printf(out, ", %s instant%s", pp_grouped(row->instants).text,
                         row->instants == 1 ? "" : "s");
    if (row->unpaired)
        pp_buffer_printf(out, ", %s unpaired", pp_grouped(row->unpaired).text);
    if (row->cut)
        pp_buffer_printf(out, ", %s cut off", pp_grouped(row->cut).text);
    pp_buffer_printf(out, "\n");
}

/* Instructions do not nest, so their own time is their total. */
static void write_spans(const struct pp_unit_summary *table, struct pp_buffer *out)
{
    static const struct pp_figure titles[] = {{"Count"}, {"Least"}, {"Mean"}, {"Most"}, {"Total"}, {"Own"}};
    pp_buffer_printf(out, table->in_cycles ? "\nLatency in cycles\n" : "\n");
    write_cells(titles, PP_COUNT(titles) - table->in_cycles, out);
    pp_buffer_printf(out, table->in_cycles ? "Instruction\n" : "Name\n");
    for (size_t i = 0; i < PP_MIN(table->span_count, MOST_SPAN_ROWS); i++)
        write_span(table, &table->spans[i], out);
    if (table->span_count > MOST_SPAN_ROWS)
        pp_buffer_printf(out, "%s more rows, with smaller totals, are in --format json.\n",
                         pp_grouped(table->span_count - MOST_SPAN_ROWS).text);
}

static void write_series(const struct pp_unit_summary *table, struct pp_buffer *out)
{
    pp_buffer_printf(out, "\n%*s %14s %14s %14s  Counter\n", WIDTH, "Values", "Least", "Most", "Last");
    for (const struct pp_series_row *row = table->series; row < table->series + table->series_count; row++)
        pp_buffer_printf(out, "%*s %14.12g %14.12g %14.12g  %s (%s)\n", WIDTH, pp_grouped(row->count).text,
                         row->least, row->most, row->last, row->name, row->group);
}

void pp_text_units(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    (void)of_core;
    const struct pp_unit_summary *table = core->units;
    if (!table)
        return;
    if (table->in_cycles)
        pp_buffer_printf(out, "Shares are of %s cycles, from cycle %s.\n", pp_grouped(table->length).text,
                         pp_grouped(table->first).text);
    else
        pp_buffer_printf(out, "Shares are of %s.\n", length_of(table, (double)table->length, false).text);
    if (table->unit_count) {
        write_units(table, out);
        write_spans(table, out);
    }
    if (table->series_count)
        write_series(table, out);
}
