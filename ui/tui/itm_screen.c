/* itm_screen.c: what the firmware printed to one port. It follows the end until it is scrolled. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "profile/itm_text.h"
#include "ui/tui/view.h"

enum {
    LONGEST_LINE = 2048
};

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

/* The cursor's items are the lines that can be at the top. */
static void draw_lines(struct pp_view *view, struct pp_area *area, const char *text)
{
    struct pp_cursor *cursor = &view->itm_lines;
    size_t count = 0;
    for (const char *line = text; *line; line = next_line(line))
        count++;
    size_t last_top = count - PP_MIN(count, (size_t)PP_MAX(area->height, 0));
    if (cursor->selected + 1 >= cursor->count)
        cursor->selected = last_top;
    pp_cursor_fit(cursor, last_top + 1, area->height);
    for (size_t i = 0; i < cursor->selected; i++)
        text = next_line(text);

    int widest = 0;
    for (; *text && area->height > 0; text = next_line(text)) {
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "%.*s", (int)PP_MIN(strcspn(text, "\n"), sizeof line - 1), text);
        struct pp_pen pen = pp_area_top(area);
        pp_pen_left(&pen, 1);
        pp_pen_text(&pen, PP_STYLE_PLAIN, pp_text_after(area->theme, line, cursor->pan));
        widest = PP_MAX(widest, pp_text_width(area->theme, line));
    }
    pp_cursor_limit_pan(cursor, widest + 1 - area->width);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    const struct pp_text_summary *all = view->summary->text;
    struct pp_pen heading = pp_area_top(area);
    pp_pen_paint(&heading, PP_STYLE_HEADING);
    if (!all) {
        pp_pen_text(&heading, PP_STYLE_HEADING, " ITM output");
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX,
                          "The firmware has printed nothing. If it waits for a debugger to open its port, as "
                          "ITM_SendChar does, give --itm-port 0.");
        return;
    }
    const struct pp_port_text *port = &all->ports[view->itm_port % all->count];
    pp_pen_printf(&heading, PP_STYLE_HEADING, " ITM port %u, %" PRIu64 " bytes%s%s", port->port, port->bytes,
                  port->binary ? " of binary data" : "", port->breaks ? "; some may be missing" : "");
    if (all->count > 1)
        pp_pen_printf(&heading, PP_STYLE_HEADING, " (%zu ports in use)", all->count);
    if (!port->binary)
        draw_lines(view, area, port->text);
}

static bool navigate(struct pp_view *view, int key)
{
    return pp_cursor_move(&view->itm_lines, key);
}

static void next_port(struct pp_view *view)
{
    view->itm_port++;
    view->itm_lines = (struct pp_cursor){0};
}

static const struct pp_key keys[] = {
    {{'n'}, "n", "Port", "Turn to the next port that has been written to", next_port, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

const struct pp_screen pp_itm_screen = {.name = "Output", .keys = keys, .draw = draw, .navigate = navigate};
