/* interrupts_screen.c: a row for each handler, and the cycles of the selected one. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "profile/exceptions.h"
#include "ui/tui/figures.h"
#include "ui/tui/footer.h"

enum {
    COLUMNS = 6,
    COLUMN_WIDTH = 9,
    DETAIL_HEIGHT = 4,
    LEAST_HEIGHT_FOR_DETAIL = 8,
};

static const struct pp_handler_row *selected(const struct pp_view *view)
{
    const struct pp_exception_summary *table = view->summary->exceptions;
    return table && view->interrupts.selected < table->count ? &table->handlers[view->interrupts.selected]
                                                             : NULL;
}

static struct pp_number count_if(bool known, uint64_t count)
{
    return known ? pp_count(count) : (struct pp_number){"-"};
}

static struct pp_number real(double value, bool approximate)
{
    struct pp_number number = {"-"};
    if (value >= 1000)
        snprintf(number.text, sizeof number.text, "%s%.28s", approximate ? "~" : "",
                 pp_count((uint64_t)(value + 0.5)).text);
    else if (value >= 0)
        snprintf(number.text, sizeof number.text, "%s%.1f", approximate ? "~" : "", value);
    return number;
}

static void draw_cells(struct pp_pen *pen, enum pp_style style, const struct pp_number cells[COLUMNS])
{
    for (size_t i = 0; i < COLUMNS; i++) {
        struct pp_pen cell = pp_pen_left(pen, COLUMN_WIDTH - (i == 0));
        pp_pen_text_right(&cell, style, cells[i].text);
    }
    pp_pen_left(pen, 2);
}

static void draw_heading(struct pp_area *area, const struct pp_number titles[COLUMNS], const char *last)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_HEADING);
    pp_pen_left(&pen, 1);
    draw_cells(&pen, PP_STYLE_HEADING, titles);
    pp_pen_text(&pen, PP_STYLE_HEADING, last);
}

static void draw_line(struct pp_area *area, const struct pp_number cells[COLUMNS])
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_left(&pen, 1);
    draw_cells(&pen, PP_STYLE_PLAIN, cells);
}

static void draw_durations(struct pp_area *area, struct pp_number label, const struct pp_durations *cycles)
{
    draw_line(area, (struct pp_number[COLUMNS]){label, count_if(cycles->exact, cycles->least),
                                                real(cycles->mean, cycles->approximate),
                                                count_if(cycles->exact, cycles->p99),
                                                count_if(cycles->exact, cycles->most)});
}

static void draw_detail(struct pp_area *area, const struct pp_handler_row *row)
{
    static const struct pp_number titles[COLUMNS] = {{"Cycles"}, {"Least"}, {"Mean"},
                                                     {"99%"},    {"Most"},  {"Jitter"}};
    const struct pp_periods *period = &row->period;
    draw_heading(area, titles, row->exception);
    draw_durations(area, (struct pp_number){"own"}, &row->own);
    draw_durations(area, (struct pp_number){"total"}, &row->total);
    draw_line(area, (struct pp_number[COLUMNS]){{"period"},
                                                count_if(period->count, period->least),
                                                real(period->count ? period->mean : -1, false),
                                                {""},
                                                count_if(period->count, period->most),
                                                real(period->count ? period->jitter : -1, false)});
}

static void draw_row(struct pp_area *area, const struct pp_handler_row *row, bool is_selected)
{
    struct pp_pen pen = pp_area_top(area);
    pen.selected = is_selected;
    pp_pen_paint(&pen, PP_STYLE_PLAIN);
    struct pp_pen mark = pp_pen_left(&pen, 1);
    pp_pen_text(&mark, PP_STYLE_PLAIN, is_selected ? ">" : " ");
    struct pp_number share = {"-"};
    if (row->share >= 0)
        snprintf(share.text, sizeof share.text, "%s%.28s", row->own.approximate ? "~" : "",
                 pp_percent(row->share).text);
    draw_cells(&pen, PP_STYLE_PLAIN,
               (struct pp_number[COLUMNS]){share, pp_count(row->count), real(row->per_s, false),
                                           count_if(row->total.exact, row->total.most),
                                           pp_count(row->deepest), pp_count(row->inexact)});
    pp_pen_text(&pen, PP_STYLE_STRONG, row->name);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    static const struct pp_number titles[COLUMNS] = {{"Share"},   {"Count"}, {"Per s"},
                                                     {"Longest"}, {"Depth"}, {"Inexact"}};
    const struct pp_exception_summary *table = view->summary->exceptions;
    draw_heading(area, titles, "Handler");
    if (!table || !table->count) {
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX,
                          table ? "No exception has been taken."
                                : "There is no exception trace. It takes --exceptions, and SWO.");
        return;
    }
    struct pp_area detail =
        pp_area_split_bottom(area, area->height >= LEAST_HEIGHT_FOR_DETAIL ? DETAIL_HEIGHT : 0);
    pp_cursor_fit(&view->interrupts, table->count, area->height);
    for (size_t i = view->interrupts.first_shown; i < table->count && area->height > 0; i++)
        draw_row(area, &table->handlers[i], i == view->interrupts.selected);
    if (selected(view))
        draw_detail(&detail, selected(view));
}

/* Rows change places as their shares do, and the selection goes with its handler. */
static bool update(struct pp_view *view, pp_error *err)
{
    (void)err;
    const struct pp_exception_summary *table = view->summary->exceptions;
    for (size_t i = 0; table && i < table->count; i++)
        if (table->handlers[i].number == view->selected_exception)
            view->interrupts.selected = i;
    return true;
}

static bool navigate(struct pp_view *view, int key)
{
    if (!pp_cursor_move(&view->interrupts, key))
        return false;
    view->selected_exception = selected(view) ? selected(view)->number : 0;
    return true;
}

static void limit_hotspots(struct pp_view *view, const struct pp_context *context)
{
    pp_session_limit(view->model.session, context);
    pp_model_resume(&view->model);
    pp_model_forget(&view->model);
    pp_table_rewind(&view->table);
    view->screen = &pp_table_screen;
    if (context->kind)
        pp_footer_say(view, "These hotspots are counted from now. Press e, then m, for all again.");
}

static void limit_to_handler(struct pp_view *view)
{
    const struct pp_handler_row *row = selected(view);
    struct pp_context context;
    if (row && pp_context_parse(row->exception, &context))
        limit_hotspots(view, &context);
}

static void limit_to_next_mode(struct pp_view *view)
{
    enum pp_context_kind now = view->summary->context.kind;
    struct pp_context next = {.kind = now == PP_ANYWHERE         ? PP_IN_THREAD_MODE
                                      : now == PP_IN_THREAD_MODE ? PP_IN_HANDLER_MODE
                                                                 : PP_ANYWHERE};
    limit_hotspots(view, &next);
}

static const struct pp_key keys[] = {
    {{KEY_ENTER},
     "Enter",
     "Hotspots",
     "From now, show the hotspots of this handler alone",
     limit_to_handler,
     true},
    {{'m'},
     "m",
     "Mode",
     "From now, show those of thread mode, of handler mode, or of all",
     limit_to_next_mode,
     true},
    {{0}, NULL, NULL, NULL, NULL, false},
};

const struct pp_screen pp_interrupts_screen = {
    .name = "Interrupts", .keys = keys, .update = update, .draw = draw, .navigate = navigate};
