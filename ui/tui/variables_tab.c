/* variables_tab.c: each watched variable's value, range and plot, and the code that touches it. */
#include <limits.h>

#include "base/array.h"
#include "profile/variables.h"
#include "ui/tui/figures.h"
#include "ui/tui/tabs.h"

enum {
    SITES_SHOWN = 3,
    PLOT_LINES = 2,
    MARGIN = 3,
};

static bool is_offered(const struct pp_summary *cores)
{
    for (const struct pp_summary *core = cores; core; core = core->next_core)
        if (core->variables)
            return true;
    return false;
}

/* A column is as high as the most that the value was in it. */
static void write_plot(const struct pp_value_plot *plot, struct pp_area *area)
{
    for (size_t line = PLOT_LINES; line-- > 0 && plot->most > plot->least;) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_left(&pen, MARGIN);
        size_t columns = (size_t)PP_MAX(pp_pen_room(&pen) - 1, 0), lowest = line * PP_GLYPH_STEPS;
        for (size_t column = 0; column < columns; column++) {
            double value = pp_value_plot_column(plot, column, columns).most;
            size_t level = pp_value_plot_level(plot, value, (size_t)PLOT_LINES * PP_GLYPH_STEPS);
            pp_pen_text(&pen, PP_STYLE_COOL,
                        level < lowest
                            ? " "
                            : area->theme->glyphs->spark[PP_MIN(level - lowest, PP_GLYPH_STEPS - 1U)]);
        }
    }
}

static void write_site(const struct pp_access_site *site, struct pp_area *area)
{
    char title[256];
    pp_access_site_title(site, title, sizeof title);
    struct pp_pen pen = pp_area_top(area);
    pp_pen_left(&pen, MARGIN);
    if (site->writes)
        pp_pen_printf(&pen, PP_STYLE_PLAIN, "%s writes ", pp_count(site->writes).text);
    if (site->reads)
        pp_pen_printf(&pen, PP_STYLE_PLAIN, "%s reads ", pp_count(site->reads).text);
    pp_pen_printf(&pen, PP_STYLE_FAINT, "by %s", title);
}

static void write_variable(const struct pp_variable_row *row, struct pp_area *area)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_printf(&pen, PP_STYLE_LABEL, " %s = ", row->watch.name);
    pp_pen_text(&pen, PP_STYLE_STRONG, pp_variable_text(row, row->has_value, row->latest).text);
    if (row->has_range)
        pp_pen_printf(&pen, PP_STYLE_PLAIN, "   from %s to %s", pp_variable_text(row, true, row->least).text,
                      pp_variable_text(row, true, row->most).text);
    if (row->polls && !row->site_count)
        pp_pen_text(&pen, PP_STYLE_FAINT, "   polled");
    write_plot(&row->plot, area);
    for (size_t i = 0; i < PP_MIN(row->site_count, SITES_SHOWN); i++)
        write_site(&row->sites[i], area);
}

static void write_all(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_variable_summary *table = view->summary->variables;
    if (!table)
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX, "No variable is watched on this core.");
    for (size_t i = 0; table && i < table->count; i++) {
        if (i)
            pp_area_top(area);
        write_variable(&table->variables[i], area);
    }
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    pp_tab_draw_text(view, area, write_all);
}

static const struct pp_screen screen = {
    .name = "Variables", .keys = pp_no_keys, .draw = draw, .navigate = pp_tab_navigate};

const struct pp_tab pp_variables_tab = {.screen = &screen, .is_offered = is_offered};
