/* help_screen.c: the keys of the screen underneath, and what its figures mean. */
#include <limits.h>

#include "ui/tui/keys.h"
#include "ui/tui/page.h"
#include "ui/tui/tabs.h"

enum {
    TERM_WIDTH = 12
};

static const struct pp_term glossary[] = {
    {"Share", "Of the core's time, without the functions called. A * marks a share taken from polled "
              "samples, because SWO samples keep step with that code."},
    {"95% range", "The confidence interval. Rows whose ranges overlap may rank either way."},
    {"CPU", "The time not asleep, then its history: a column each half second."},
    {"Lost", "Samples that the chip, the probe or this computer dropped."},
    {"Damaged", "Samples that arrived broken or implausible."},
    {"Halts", "How often probeprof has stopped the core."},
    {0},
};

static void write_entry(struct pp_area *area, enum pp_style style, const char *term, const char *meaning)
{
    struct pp_area first_line = *area;
    pp_area_paragraph(area, PP_STYLE_PLAIN, TERM_WIDTH, INT_MAX, meaning);
    struct pp_pen pen = pp_area_top(&first_line);
    pp_pen_printf(&pen, style, " %s", term);
}

static void write_keys(const struct pp_view *view, struct pp_area *area, const struct pp_key *keys)
{
    for (const struct pp_key *key = keys; key->act; key++) {
        if (pp_key_offered(view, key))
            write_entry(area, PP_STYLE_KEY, key->name, key->help);
    }
}

static void write_help(const struct pp_view *view, struct pp_area *area)
{
    write_entry(area, PP_STYLE_KEY, "Up Down", "Move; so do k, j, PgUp, PgDn, Home and End");
    write_entry(area, PP_STYLE_KEY, "Left Right", "Scroll long names and lines sideways");
    if (pp_tabs_offered(view) > 1)
        write_entry(area, PP_STYLE_KEY, "1 2 [ ]",
                    "Turn to a tab by its number, or to the one before or after");
    write_keys(view, area, view->screen->keys);
    write_keys(view, area, pp_figure_keys);
    write_keys(view, area, pp_general_keys);
    pp_area_top(area);
    const struct pp_term *own = pp_tab_shown(view)->glossary;
    for (const struct pp_term *term = own ? own : glossary; term->term; term++)
        write_entry(area, PP_STYLE_STRONG, term->term, term->meaning);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    pp_page_draw(view, area, write_help);
}

const struct pp_screen pp_help_screen = {
    .name = "Help", .keys = pp_page_keys, .is_page = true, .draw = draw, .navigate = pp_page_navigate};
