/* text_hotspots.c: the table of hotspots, of one core or of several side by side. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/path.h"
#include "formats/export/text_writer.h"
#include "profile/core_rows.h"

enum {
    MOST_NAME_COLUMNS = 40 /* A longer name pushes only its own row's file to the right. */
};

struct layout {
    enum pp_grouping grouping;
    const char *line_title;
    int samples_columns;
    size_t name_columns;
    bool has_files, has_polled_shares;
};

static void make_room(struct layout *layout, const struct pp_row *row)
{
    size_t columns = pp_columns_of(row->name, strlen(row->name));
    if (columns <= MOST_NAME_COLUMNS)
        layout->name_columns = PP_MAX(layout->name_columns, columns);
    layout->has_files |= *row->file != '\0';
    layout->has_polled_shares |= row->from_polling;
}

static struct layout lay_out(const struct pp_summary *summary)
{
    struct layout layout = {
        .grouping = summary->options.grouping,
        .line_title = summary->by_blocks ? "Block from" : "Line",
        .samples_columns = (int)PP_MAX(strlen("Samples"), strlen(pp_grouped(summary->samples.total).text)),
        .name_columns = strlen("Function"),
    };
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        for (size_t i = 0; i < core->row_count; i++)
            make_room(&layout, &core->rows[i]);
    return layout;
}

/* Ends a line of the table. */
static void write_place(const struct layout *layout, const char *name, const char *file, uint32_t line,
                        struct pp_buffer *out)
{
    pp_buffer_printf(out, "  %s", name);
    if (*file) {
        size_t columns = PP_MIN(pp_columns_of(name, strlen(name)), layout->name_columns);
        pp_buffer_printf(out, "%*s  %s", (int)(layout->name_columns - columns), "", file);
        if (line)
            pp_buffer_printf(out, ":%" PRIu32, line);
    }
    pp_buffer_printf(out, "\n");
}

static void write_share(const struct pp_row *row, struct pp_buffer *out)
{
    struct pp_share share = pp_in_percent(row->share);
    pp_buffer_printf(out, "%6.2f%%%c %6.2f - %6.2f", share.value, row->from_polling ? '*' : ' ', share.low,
                     share.high);
}

static void write_place_of(const struct layout *layout, const struct pp_row *row, struct pp_buffer *out)
{
    if (layout->grouping == PP_BY_FILE && row->kind == PP_ROW_CODE)
        write_place(layout, *row->file ? row->file : "[no file]", "", 0, out);
    else
        write_place(layout, row->name, pp_path_name(row->file),
                    layout->grouping == PP_BY_LINE ? row->line : 0, out);
}

static void write_place_titles(const struct layout *layout, struct pp_buffer *out)
{
    const char *place_title = layout->grouping == PP_BY_LINE ? layout->line_title : "File";
    if (layout->grouping == PP_BY_FILE)
        write_place(layout, place_title, "", 0, out);
    else
        write_place(layout, "Function", layout->has_files ? place_title : "", 0, out);
}

static void write_rows(const struct layout *layout, const struct pp_summary *summary, struct pp_buffer *out)
{
    pp_buffer_printf(out, "%7s  %15s  %*s", "Share", "95% interval", layout->samples_columns, "Samples");
    write_place_titles(layout, out);
    for (const struct pp_row *row = summary->rows; row < summary->rows + summary->row_count; row++) {
        write_share(row, out);
        pp_buffer_printf(out, "  %*s", layout->samples_columns, pp_grouped(row->samples).text);
        write_place_of(layout, row, out);
    }
}

static struct pp_figure core_label(const struct pp_summary *core)
{
    struct pp_figure label;
    snprintf(label.text, sizeof label.text, "Core %u", core->core_index);
    return label;
}

static void write_rows_side_by_side(const struct layout *layout, const struct pp_summary *summaries,
                                    struct pp_buffer *out)
{
    size_t core_count = 0;
    for (const struct pp_summary *core = summaries; core; core = core->next_core)
        pp_buffer_printf(out, "%s%7s  %15s", core_count++ ? "  " : "", core_label(core).text, "95% interval");
    write_place_titles(layout, out);
    size_t count = 0;
    struct pp_core_row *rows = pp_core_rows(summaries, &count);
    out->out_of_memory |= !rows;
    for (size_t i = 0; rows && i < count; i++) {
        for (size_t core = 0; core < core_count; core++) {
            pp_buffer_printf(out, "%s", core ? "  " : "");
            if (rows[i].by_core[core])
                write_share(rows[i].by_core[core], out);
            else
                pp_buffer_printf(out, "%7s  %15s", "-", "");
        }
        write_place_of(layout, rows[i].largest, out);
    }
    free(rows);
}

void pp_text_hotspots(const struct pp_summary *summary, struct pp_buffer *out)
{
    if (!summary->row_count && !summary->next_core) {
        pp_buffer_printf(out, "%s\n",
                         summary->samples.total ? "The core was asleep in every sample." : "No samples.");
        return;
    }
    struct layout layout = lay_out(summary);
    if (summary->context.kind)
        pp_buffer_printf(out, "Shares are of the time %sin %s.\n", summary->options.awake ? "awake " : "",
                         pp_context_title(&summary->context));
    else if (summary->options.awake)
        pp_buffer_printf(out, "Shares are of the time awake.\n");
    if (summary->next_core)
        write_rows_side_by_side(&layout, summary, out);
    else
        write_rows(&layout, summary, out);
    if (layout.has_polled_shares)
        pp_buffer_printf(out, "\n* From the polled samples, because SWO samples alias here.\n");
}
