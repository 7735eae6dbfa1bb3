#include "ui/tui/page.h"

#include "base/array.h"

static void close_page(struct pp_view *view)
{
    view->page = NULL;
}

const struct pp_key pp_page_keys[] = {
    {{PP_KEY_ESCAPE, KEY_BACKSPACE, KEY_ENTER}, "Esc", "Back", "Go back", close_page, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

void pp_page_toggle(struct pp_view *view, const struct pp_screen *page)
{
    view->page = view->page == page ? NULL : page;
    view->page_cursor = (struct pp_cursor){0};
}

bool pp_page_navigate(struct pp_view *view, int key)
{
    return pp_cursor_move(&view->page_cursor, key);
}

/* The cursor's items are the lines that can be at the top. */
void pp_page_draw(struct pp_view *view, struct pp_area *area,
                  void (*write)(const struct pp_view *view, struct pp_area *area))
{
    struct pp_area trial = {.theme = area->theme, .width = area->width};
    write(view, &trial);

    struct pp_pen heading = pp_area_top(area);
    size_t hidden = (size_t)PP_MAX(trial.lines_asked - area->height, 0);
    pp_cursor_fit(&view->page_cursor, hidden + 1, area->height);
    pp_pen_paint(&heading, PP_STYLE_HEADING);
    pp_pen_printf(&heading, PP_STYLE_HEADING, " %s ", view->page->name);
    if (hidden)
        pp_pen_text_right(&heading, PP_STYLE_HEADING,
                          view->page_cursor.selected < hidden ? "Down for more " : "Up for more ");
    area->lines_to_skip = (int)view->page_cursor.selected;
    write(view, area);
}
