/* stacks_screen.c: total and own shares from the call stacks, and the selected function's callers and
 * callees. */
#include <limits.h>
#include <string.h>

#include "base/array.h"
#include "profile/stacks.h"
#include "ui/tui/figures.h"
#include "ui/tui/view.h"

enum {
    SHARE_WIDTH = 8,
    INTERVAL_WIDTH = 14,
    MOST_LINKS = 5,
};

static const struct pp_call_row *selected(const struct pp_view *view)
{
    const struct pp_stack_summary *stacks = view->summary->stacks;
    return stacks && view->calls.selected < stacks->function_count ? &stacks->functions[view->calls.selected]
                                                                   : NULL;
}

static void draw_cell(struct pp_pen *pen, enum pp_style style, int width, const char *text)
{
    struct pp_pen cell = pp_pen_left(pen, width);
    pp_pen_text_right(&cell, style, text);
}

static void draw_heading(struct pp_area *area, const struct pp_stack_summary *stacks)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_HEADING);
    draw_cell(&pen, PP_STYLE_HEADING, 1 + SHARE_WIDTH, "Total");
    draw_cell(&pen, PP_STYLE_HEADING, INTERVAL_WIDTH, "95% interval");
    draw_cell(&pen, PP_STYLE_HEADING, SHARE_WIDTH, "Own");
    pp_pen_printf(&pen, PP_STYLE_HEADING, "  Function, in %s stacks",
                  pp_count(stacks ? stacks->samples : 0).text);
}

static void draw_row(struct pp_area *area, const struct pp_call_row *row, bool is_selected)
{
    struct pp_pen pen = pp_area_top(area);
    pen.selected = is_selected;
    pp_pen_paint(&pen, PP_STYLE_PLAIN);
    draw_cell(&pen, PP_STYLE_PLAIN, 1, is_selected ? ">" : " ");
    draw_cell(&pen, PP_STYLE_PLAIN, SHARE_WIDTH, pp_percent(row->total.value).text);
    draw_cell(&pen, PP_STYLE_FAINT, INTERVAL_WIDTH, pp_interval(row->total).text);
    draw_cell(&pen, pp_heat(row->own.value), SHARE_WIDTH,
              row->own_samples ? pp_percent(row->own.value).text : "");
    pp_pen_left(&pen, 2);
    pp_pen_text(&pen, PP_STYLE_STRONG, row->name);
}

static void draw_link(struct pp_pen pen, const struct pp_stack_summary *stacks,
                      const struct pp_call_link *link)
{
    draw_cell(&pen, PP_STYLE_PLAIN, 1 + SHARE_WIDTH,
              pp_percent((double)link->samples / (double)stacks->samples).text);
    pp_pen_left(&pen, 2);
    pp_pen_text(&pen, PP_STYLE_PLAIN, stacks->functions[link->function].name);
}

static void draw_links(struct pp_area *area, const struct pp_stack_summary *stacks,
                       const struct pp_call_row *row)
{
    int half = area->width / 2;
    struct pp_pen right = pp_area_top(area);
    pp_pen_paint(&right, PP_STYLE_HEADING);
    struct pp_pen left = pp_pen_left(&right, half);
    pp_pen_printf(&left, PP_STYLE_HEADING, " Callers: %zu", row->caller_count);
    pp_pen_printf(&right, PP_STYLE_HEADING, " Callees: %zu", row->callee_count);
    for (size_t i = 0; i < MOST_LINKS; i++) {
        right = pp_area_top(area);
        left = pp_pen_left(&right, half);
        if (i < row->caller_count)
            draw_link(left, stacks, &row->callers[i]);
        if (i < row->callee_count)
            draw_link(right, stacks, &row->callees[i]);
    }
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    const struct pp_stack_summary *stacks = view->summary->stacks;
    draw_heading(area, stacks);
    if (!stacks || !stacks->samples) {
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX,
                          stacks
                              ? "No stack has been taken yet. A higher --halt-budget takes them more often."
                              : "There are no call stacks. They take --stacks --allow-halt.");
        return;
    }
    int link_lines = PP_MIN(area->height / 2, 1 + MOST_LINKS);
    struct pp_area links = pp_area_split_bottom(area, link_lines > 1 ? link_lines : 0);
    pp_cursor_fit(&view->calls, stacks->function_count, area->height);
    for (size_t i = view->calls.first_shown; i < stacks->function_count && area->height > 0; i++)
        draw_row(area, &stacks->functions[i], i == view->calls.selected);
    if (selected(view))
        draw_links(&links, stacks, selected(view));
}

/* Rows change places as their shares do, and the selection goes with its function. */
static bool update(struct pp_view *view, pp_error *err)
{
    (void)err;
    const struct pp_stack_summary *stacks = view->summary->stacks;
    for (size_t i = 0; stacks && view->called_name && i < stacks->function_count; i++)
        if (strcmp(stacks->functions[i].name, view->called_name) == 0 &&
            strcmp(stacks->functions[i].file, view->called_file) == 0)
            view->calls.selected = i;
    return true;
}

static void follow(struct pp_view *view)
{
    const struct pp_call_row *row = selected(view);
    view->called_name = row ? row->name : NULL;
    view->called_file = row ? row->file : NULL;
}

static bool navigate(struct pp_view *view, int key)
{
    if (!pp_cursor_move(&view->calls, key))
        return false;
    follow(view);
    return true;
}

static void go_along(struct pp_view *view, const struct pp_call_link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (links[i].function == view->calls.selected)
            continue;
        pp_cursor_jump(&view->calls, links[i].function);
        follow(view);
        return;
    }
}

static void go_to_callee(struct pp_view *view)
{
    const struct pp_call_row *row = selected(view);
    if (row)
        go_along(view, row->callees, row->callee_count);
}

static void go_to_caller(struct pp_view *view)
{
    const struct pp_call_row *row = selected(view);
    if (row)
        go_along(view, row->callers, row->caller_count);
}

static const struct pp_key keys[] = {
    {{KEY_ENTER}, "Enter", "Callee", "Go to the function's largest callee", go_to_callee, false},
    {{'u'}, "u", "Caller", "Go up to its largest caller", go_to_caller, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

const struct pp_screen pp_stacks_screen = {
    .name = "Call stacks", .keys = keys, .update = update, .draw = draw, .navigate = navigate};
