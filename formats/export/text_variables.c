/* text_variables.c: the watched variables. */
#include "base/array.h"
#include "formats/export/text_writer.h"
#include "profile/variables.h"

enum {
    PLOT_COLUMNS = 64,
    PLOT_LINES = 5,
    SITES_SHOWN = 8,
};

static void write_plot(const struct pp_value_plot *plot, struct pp_buffer *out)
{
    for (size_t line = PLOT_LINES; line-- > 0 && plot->most > plot->least;) {
        char cells[PLOT_COLUMNS];
        int length = 0;
        for (int column = 0; column < PLOT_COLUMNS; column++) {
            struct pp_plot_bin bin = pp_value_plot_column(plot, (size_t)column, PLOT_COLUMNS);
            bool marked = pp_value_plot_level(plot, bin.least, PLOT_LINES) <= line &&
                          line <= pp_value_plot_level(plot, bin.most, PLOT_LINES);
            cells[column] = marked ? '*' : ' ';
            length = marked ? column + 1 : length;
        }
        pp_buffer_printf(out, "  |%.*s\n", length, cells);
    }
}

static void write_sites(const struct pp_variable_row *row, struct pp_buffer *out)
{
    if (row->site_count)
        pp_buffer_printf(out, "  %11s %11s  Code\n", "Writes", "Reads");
    for (size_t i = 0; i < PP_MIN(row->site_count, SITES_SHOWN); i++) {
        char title[256];
        pp_access_site_title(&row->sites[i], title, sizeof title);
        pp_buffer_printf(out, "  %11s %11s  %s\n", pp_grouped(row->sites[i].writes).text,
                         pp_grouped(row->sites[i].reads).text, title);
    }
    if (row->site_count > SITES_SHOWN)
        pp_buffer_printf(out, "  %zu more places are in the JSON report.\n", row->site_count - SITES_SHOWN);
    if (row->partial)
        pp_buffer_printf(out, "  %s of these touched only a part of it, and gave no value.\n",
                         pp_grouped(row->partial).text);
}

void pp_text_variables(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    for (size_t i = 0; core->variables && i < core->variables->count; i++) {
        const struct pp_variable_row *row = &core->variables->variables[i];
        pp_buffer_printf(out, "\nVariable %s%s: ", row->watch.name, of_core);
        if (row->has_value)
            pp_buffer_printf(out, "%s, from %s to %s", pp_variable_text(row, true, row->latest).text,
                             pp_variable_text(row, row->has_range, row->least).text,
                             pp_variable_text(row, row->has_range, row->most).text);
        else
            pp_buffer_printf(out, "no value was seen");
        if (!row->site_count && row->polls)
            pp_buffer_printf(out, "; polled %s times", pp_grouped(row->polls).text);
        pp_buffer_printf(out, "\n");
        write_plot(&row->plot, out);
        write_sites(row, out);
    }
}
