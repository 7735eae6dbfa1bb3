/* help_screen.c: the keys of the screen underneath, and what its figures mean. */
#include <limits.h>

#include "base/array.h"
#include "ui/tui/keys.h"
#include "ui/tui/page.h"

enum {
    TERM_WIDTH = 12
};

static const struct {
    const char *term, *meaning;
} glossary[] = {
    {"Share", "Of the core's time, without the functions called. A * marks a share taken from polled "
              "samples, because SWO samples keep step with that code."},
    {"95% range", "The confidence interval. Rows whose ranges overlap may rank either way."},
    {"CPU", "The time not asleep, then its history: a column each half second."},
    {"Lost", "Samples that the chip, the probe or this computer dropped."},
    {"Damaged", "Samples that arrived broken or implausible."},
    {"Halts", "How often probeprof has stopped the core."},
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
    write_keys(view, area, view->screen->keys);
    write_keys(view, area, pp_figure_keys);
    write_keys(view, area, pp_general_keys);
    pp_area_top(area);
    for (size_t i = 0; i < PP_COUNT(glossary); i++)
        write_entry(area, PP_STYLE_STRONG, glossary[i].term, glossary[i].meaning);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    pp_page_draw(view, area, write_help);
}

const struct pp_screen pp_help_screen = {
    .name = "Help", .keys = pp_page_keys, .is_page = true, .draw = draw, .navigate = pp_page_navigate};
