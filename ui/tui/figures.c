#include "ui/tui/figures.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

enum {
    WIDEST_BAR = 30
};

static int decimals(double fraction)
{
    return fraction >= 0.99995 ? 1 : 2;
}

struct pp_number pp_percent(double fraction)
{
    struct pp_number number = {"<0.01%"};
    if (fraction <= 0 || fraction >= 0.00005)
        snprintf(number.text, sizeof number.text, "%.*f%%", decimals(fraction), 100 * fraction);
    return number;
}

struct pp_number pp_interval(struct pp_share share)
{
    struct pp_number number;
    snprintf(number.text, sizeof number.text, "%.*f-%.*f", decimals(share.low), 100 * share.low,
             decimals(share.high), 100 * share.high);
    return number;
}

struct pp_number pp_count(uint64_t count)
{
    struct pp_number number;
    if (count < 10000000)
        snprintf(number.text, sizeof number.text, "%" PRIu64, count);
    else
        pp_format_si(number.text, sizeof number.text, (double)count, "");
    return number;
}

enum pp_style pp_heat(double fraction)
{
    return fraction >= 0.2 ? PP_STYLE_HOT : fraction >= 0.05 ? PP_STYLE_WARM : PP_STYLE_COOL;
}

static void draw_share(struct pp_pen *pen, const struct pp_figures *figures)
{
    pp_pen_text_right(pen, PP_STYLE_WARNING, figures->from_polling ? "*" : " ");
    pp_pen_text_right(pen, figures->style, pp_percent(figures->share.value).text);
}

static void draw_interval(struct pp_pen *pen, const struct pp_figures *figures)
{
    struct pp_number interval = pp_interval(figures->share);
    pp_pen_left(pen, pp_pen_room(pen) / 2 - (int)strcspn(interval.text, "-")); /* Lines the dashes up. */
    pp_pen_text(pen, PP_STYLE_FAINT, interval.text);
}

static void draw_bar(struct pp_pen *pen, const struct pp_figures *figures)
{
    pp_pen_left(pen, 1);
    pp_pen_bar(pen, figures->style, figures->bar);
}

static void draw_samples(struct pp_pen *pen, const struct pp_figures *figures)
{
    pp_pen_text_right(pen, PP_STYLE_PLAIN, pp_count(figures->samples).text);
}

static const struct column {
    const char *title;
    int width;
    int least_room; /* The column is shown when the numbers may take this many cells. */
    bool stretches;
    void (*draw)(struct pp_pen *pen, const struct pp_figures *figures);
} columns[] = {
    {"Share ", 7, 0, false, draw_share},
    {"95% range ", 11, 12, false, draw_interval},
    {"", 8, 38, true, draw_bar},
    {"Samples", 8, 26, false, draw_samples},
};

/* 0 if the column is left out. A bar gets a quarter of the spare room. */
static int width_of(const struct column *column, int room)
{
    int spare = room - column->least_room;
    if (spare < 0 && column != &columns[0])
        return 0;
    return column->stretches ? PP_MIN(column->width + spare / 4, WIDEST_BAR) : column->width;
}

void pp_figures_heading(struct pp_pen *pen, int text_width, const char *sort_mark)
{
    int room = pp_pen_room(pen) - text_width;
    pp_pen_paint(pen, PP_STYLE_HEADING);
    pp_pen_left(pen, 1);
    for (size_t i = 0; i < PP_COUNT(columns); i++) {
        struct pp_pen cell = pp_pen_left(pen, width_of(&columns[i], room));
        struct pp_pen mark = cell;
        bool sorted = i == 0 && sort_mark;
        pp_pen_paint(&cell, sorted ? PP_STYLE_SORTED : PP_STYLE_HEADING);
        pp_pen_text_right(&cell, sorted ? PP_STYLE_SORTED : PP_STYLE_HEADING, columns[i].title);
        if (sorted)
            pp_pen_text_right(&mark, PP_STYLE_SORTED, sort_mark);
    }
    pp_pen_left(pen, 2);
}

void pp_figures_row(struct pp_pen *pen, int text_width, const struct pp_figures *figures)
{
    int room = pp_pen_room(pen) - text_width;
    if (pen->selected)
        pp_pen_paint(pen, PP_STYLE_SELECTED);
    pp_pen_text(pen, PP_STYLE_PLAIN, pen->selected ? pen->theme->glyphs->pointer : " ");
    for (size_t i = 0; i < PP_COUNT(columns); i++) {
        struct pp_pen cell = pp_pen_left(pen, width_of(&columns[i], room));
        if (figures->samples || figures->share.value > 0)
            columns[i].draw(&cell, figures);
    }
    pp_pen_left(pen, 2);
}
