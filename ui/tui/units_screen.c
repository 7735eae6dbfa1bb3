/* units_screen.c: imported spans, as one list: the units, then the names, then the counters. */
#include <stdio.h>

#include "base/text.h"
#include "profile/units.h"
#include "ui/tui/figures.h"
#include "ui/tui/tabs.h"

enum {
    COLUMNS = 5,
    COLUMN_WIDTH = 10,
};

static void draw_line(struct pp_pen *pen, enum pp_style style, const struct pp_number cells[COLUMNS],
                      const char *name)
{
    pp_pen_paint(pen, style);
    for (size_t i = 0; i < COLUMNS; i++) {
        struct pp_pen cell = pp_pen_left(pen, COLUMN_WIDTH - (i == 0));
        pp_pen_text_right(&cell, style, cells[i].text);
    }
    pp_pen_left(pen, 2);
    pp_pen_text(pen, style == PP_STYLE_PLAIN ? PP_STYLE_STRONG : style, name);
}

static struct pp_number length_of(const struct pp_unit_summary *table, uint64_t count, double length)
{
    struct pp_number number = {"-"};
    if (count && !table->in_cycles)
        pp_format_ns(number.text, sizeof number.text, length);
    else if (count && length < 1000)
        snprintf(number.text, sizeof number.text, "%.4g", length);
    else if (count)
        number = pp_count((uint64_t)(length + 0.5));
    return number;
}

static struct pp_number real(double value)
{
    struct pp_number number;
    snprintf(number.text, sizeof number.text, "%.4g", value);
    return number;
}

static void draw_unit(struct pp_pen *pen, const struct pp_unit_row *row)
{
    draw_line(pen, PP_STYLE_PLAIN,
              (struct pp_number[COLUMNS]){row->spans ? pp_percent(row->busy_share) : (struct pp_number){"-"},
                                          pp_count(row->spans), pp_count(row->lanes), pp_count(row->instants),
                                          pp_count(row->unpaired)},
              row->name);
    pp_pen_printf(pen, PP_STYLE_FAINT, "  %s", row->group);
}

static void draw_span(struct pp_pen *pen, const struct pp_unit_summary *table, const struct pp_span_row *row)
{
    draw_line(pen, PP_STYLE_PLAIN,
              (struct pp_number[COLUMNS]){pp_count(row->count ? row->count : row->instants),
                                          length_of(table, row->count, (double)row->least),
                                          length_of(table, row->count, pp_span_row_mean(row)),
                                          length_of(table, row->count, (double)row->most),
                                          length_of(table, row->count, (double)row->total)},
              row->name);
    pp_pen_printf(pen, PP_STYLE_FAINT, "  %s: %s", row->group, row->unit);
}

static void draw_series(struct pp_pen *pen, const struct pp_series_row *row)
{
    draw_line(
        pen, PP_STYLE_PLAIN,
        (struct pp_number[COLUMNS]){pp_count(row->count), real(row->least), real(row->most), real(row->last)},
        row->name);
    pp_pen_printf(pen, PP_STYLE_FAINT, "  %s", row->group);
}

static void draw_item(struct pp_pen *pen, const struct pp_unit_summary *table, size_t item)
{
    static const struct pp_number titles[][COLUMNS] = {
        {{"Busy"}, {"Spans"}, {"Lanes"}, {"Instants"}, {"Unpaired"}},
        {{"Count"}, {"Least"}, {"Mean"}, {"Most"}, {"Total"}},
        {{"Values"}, {"Least"}, {"Most"}, {"Last"}},
    };
    size_t spans_at = 1 + table->unit_count, series_at = spans_at + 1 + table->span_count;
    if (item == 0)
        draw_line(pen, PP_STYLE_HEADING, titles[0], "Unit");
    else if (item < spans_at)
        draw_unit(pen, &table->units[item - 1]);
    else if (item == spans_at)
        draw_line(pen, PP_STYLE_HEADING, titles[1], table->in_cycles ? "Instruction (cycles)" : "Name");
    else if (item < series_at)
        draw_span(pen, table, &table->spans[item - spans_at - 1]);
    else if (item == series_at)
        draw_line(pen, PP_STYLE_HEADING, titles[2], "Counter");
    else
        draw_series(pen, &table->series[item - series_at - 1]);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    const struct pp_unit_summary *table = view->cores->units;
    size_t count = 2 + table->unit_count + table->span_count + table->series_count + !!table->series_count;
    struct pp_cursor *cursor = pp_tab_cursor(view);
    pp_cursor_fit(cursor, count, area->height);
    for (size_t i = cursor->first_shown; i < count && area->height > 0; i++) {
        struct pp_pen pen = pp_area_top(area);
        pen.selected = i == cursor->selected;
        struct pp_pen mark = pp_pen_left(&pen, 1);
        pp_pen_text(&mark, PP_STYLE_PLAIN, pen.selected ? ">" : " ");
        draw_item(&pen, table, i);
    }
}

static bool is_offered(const struct pp_summary *cores)
{
    return cores->units;
}

static const struct pp_term glossary[] = {
    {"Busy", "The share of the time with at least one span open on the unit"},
    {"Lanes", "How many it takes to draw the unit's spans with no overlap"},
    {"Unpaired", "Starts with no stop and stops with no start, which are in no other figure"},
    {NULL, NULL},
};

static const struct pp_screen screen = {
    .name = "Units", .keys = pp_no_keys, .draw = draw, .navigate = pp_tab_navigate};

const struct pp_tab pp_units_tab = {.screen = &screen, .is_offered = is_offered, .glossary = glossary};
