/* branches_screen.c: the most frequent branches, of every kind or of one. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "profile/branches.h"
#include "ui/tui/figures.h"
#include "ui/tui/view.h"

enum {
    NUMBER_WIDTH = 8,
    KIND_WIDTH = 17,
    PLACE_SIZE = 256,
};

static void draw_cells(struct pp_pen *pen, enum pp_style style, const char *const cells[5])
{
    for (size_t i = 0; i < 2; i++) {
        struct pp_pen cell = pp_pen_left(pen, NUMBER_WIDTH);
        pp_pen_text_right(&cell, style, cells[i]);
    }
    pp_pen_left(pen, 2);
    struct pp_pen kind = pp_pen_left(pen, KIND_WIDTH);
    struct pp_pen from = pp_pen_left(pen, pp_pen_room(pen) / 2 - 1);
    pp_pen_left(pen, 1);
    pp_pen_text(&kind, style, cells[2]);
    pp_pen_text(&from, style, cells[3]);
    pp_pen_text(pen, style, cells[4]);
}

static const char *describe(const struct pp_named_frame *place, char text[PLACE_SIZE])
{
    if (place->line)
        snprintf(text, PLACE_SIZE, "%.200s:%" PRIu32 " %08" PRIx32, place->name, place->line,
                 place->frame.address);
    else
        snprintf(text, PLACE_SIZE, "%.200s %08" PRIx32, place->name, place->frame.address);
    return text;
}

static void draw_row(struct pp_area *area, const struct pp_branch_row *row, uint64_t records,
                     bool is_selected)
{
    struct pp_pen pen = pp_area_top(area);
    pen.selected = is_selected;
    pp_pen_paint(&pen, PP_STYLE_PLAIN);
    pp_pen_text(&pen, PP_STYLE_PLAIN, is_selected ? ">" : " ");
    char from[PLACE_SIZE], to[PLACE_SIZE];
    struct pp_number share = pp_percent((double)row->count / (double)records), count = pp_count(row->count);
    draw_cells(&pen, PP_STYLE_PLAIN,
               (const char *[]){share.text, count.text, pp_branch_kind_name(row->kind),
                                describe(&row->source, from), describe(&row->destination, to)});
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    const struct pp_branch_summary *branches = view->summary->branches;
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_HEADING);
    pp_pen_left(&pen, 1);
    draw_cells(&pen, PP_STYLE_HEADING,
               (const char *[]){"Share", "Count", view->chosen.branch_kinds ? "Kind (filtered)" : "Kind",
                                "From", "To"});
    if (!branches || !branches->count) {
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX,
                          branches
                              ? "No such branch has been recorded."
                              : "There are no branch records. They take --branches, and a chip with an MTB.");
        return;
    }
    pp_cursor_fit(&view->branches, branches->count, area->height);
    for (size_t i = view->branches.first_shown; i < branches->count && area->height > 0; i++)
        draw_row(area, &branches->branches[i], branches->records, i == view->branches.selected);
}

static bool navigate(struct pp_view *view, int key)
{
    return pp_cursor_move(&view->branches, key);
}

/* Goes through the kinds that have been seen, and back to all. */
static void next_kind(struct pp_view *view)
{
    const struct pp_branch_summary *branches = view->summary->branches;
    unsigned kind = 0;
    while (branches && kind < PP_BRANCH_KINDS &&
           (1U << kind <= view->chosen.branch_kinds || !branches->by_kind[kind]))
        kind++;
    view->chosen.branch_kinds = branches && kind < PP_BRANCH_KINDS ? 1U << kind : 0;
    view->branches = (struct pp_cursor){0};
}

static const struct pp_key keys[] = {
    {{'f'}, "f", "Kind", "Show only the next kind of branch, or all again", next_kind, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

const struct pp_screen pp_branches_screen = {
    .name = "Branches", .keys = keys, .draw = draw, .navigate = navigate};
