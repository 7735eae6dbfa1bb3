/* tasks_tab.c: a row for each of the RTOS's tasks. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "profile/tasks.h"
#include "ui/tui/figures.h"
#include "ui/tui/footer.h"
#include "ui/tui/tabs.h"

enum {
    COLUMNS = 6,
    POLLED_COLUMNS = 2,
    NAME_WIDTH = 14,
};

/* Rows change places as their shares do, and the selection goes with its task. */
struct selection {
    char name[64];
};

static bool is_offered(const struct pp_summary *cores)
{
    for (const struct pp_summary *core = cores; core; core = core->next_core)
        if (core->tasks)
            return true;
    return false;
}

static const struct pp_task_row *selected(struct pp_view *view)
{
    const struct pp_task_summary *table = view->summary->tasks;
    size_t index = pp_tab_cursor(view)->selected;
    return table && index < table->count ? &table->tasks[index] : NULL;
}

static void draw_line(struct pp_pen *pen, enum pp_style style, const char *const cells[COLUMNS], bool traced,
                      const char *name)
{
    static const int widths[COLUMNS] = {7, 13, 9, 12, 11, 12};
    for (size_t i = 0; i < (traced ? COLUMNS : POLLED_COLUMNS); i++) {
        if (i && pp_pen_room(pen) < widths[i] + NAME_WIDTH)
            break;
        struct pp_pen cell = pp_pen_left(pen, widths[i]);
        pp_pen_text_right(&cell, style, cells[i] ? cells[i] : "");
    }
    pp_pen_left(pen, 2);
    pp_pen_text(pen, style == PP_STYLE_PLAIN ? PP_STYLE_STRONG : style, name);
}

static void draw_row(struct pp_area *area, const struct pp_summary *summary, const struct pp_task_row *row,
                     bool is_selected)
{
    struct pp_pen pen = pp_area_top(area);
    pen.selected = is_selected;
    pp_pen_paint(&pen, PP_STYLE_PLAIN);
    pp_pen_text(&pen, PP_STYLE_PLAIN, is_selected ? ">" : " ");
    draw_line(&pen, row->idle ? PP_STYLE_ASLEEP : PP_STYLE_PLAIN,
              (const char *const[COLUMNS]){pp_percent(row->share.value).text, pp_interval(row->share).text,
                                           pp_count(row->switches).text,
                                           pp_task_time(row->longest_run_cycles, summary->clock_hz).text,
                                           pp_task_time(row->out_cycles, summary->clock_hz).text,
                                           pp_task_time(row->longest_out_cycles, summary->clock_hz).text},
              summary->tasks->switches, row->name);
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    static const char *const titles[COLUMNS] = {"Share",       "95%",        "Switches",
                                                "Longest run", "Out in all", "Longest out"};
    const struct pp_task_summary *table = view->summary->tasks;
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_HEADING);
    pp_pen_left(&pen, 1);
    draw_line(&pen, PP_STYLE_HEADING, titles, table && table->switches, "Task");
    if (!table || !table->count) {
        pp_area_paragraph(area, PP_STYLE_PLAIN, 1, INT_MAX, "No task has been seen on this core.");
        return;
    }
    if (area->height > 2) {
        pen = pp_area_bottom(area);
        pp_pen_printf(&pen, PP_STYLE_FAINT, " %s, %s. Interrupts take %s, which is in no task's share.",
                      table->rtos, table->traced ? "traced" : "polled",
                      pp_percent(table->interrupts.value).text);
    }
    struct pp_cursor *cursor = pp_tab_cursor(view);
    pp_cursor_fit(cursor, table->count, area->height);
    for (size_t i = cursor->first_shown; i < table->count && area->height > 0; i++)
        draw_row(area, view->summary, &table->tasks[i], i == cursor->selected);
}

static bool update(struct pp_view *view, pp_error *err)
{
    (void)err;
    const struct selection *selection = pp_tab_state(view);
    const struct pp_task_summary *table = view->summary->tasks;
    for (size_t i = 0; selection && table && i < table->count; i++)
        if (strcmp(table->tasks[i].name, selection->name) == 0)
            pp_tab_cursor(view)->selected = i;
    return true;
}

static bool navigate(struct pp_view *view, int key)
{
    struct selection *selection = pp_tab_state(view);
    if (!pp_tab_navigate(view, key))
        return false;
    if (selection && selected(view))
        snprintf(selection->name, sizeof selection->name, "%s", selected(view)->name);
    return true;
}

static void limit_hotspots(struct pp_view *view, const struct pp_context *context)
{
    pp_tabs_press(view, '1'); /* It looks at the summary, which is about to go. */
    pp_session_limit(view->model.session, context);
    pp_model_resume(&view->model);
    pp_model_forget(&view->model);
    pp_table_rewind(&view->table);
}

static void limit_to_task(struct pp_view *view)
{
    struct pp_context context = {.kind = PP_IN_TASK};
    if (!selected(view))
        return;
    snprintf(context.name, sizeof context.name, "%s", selected(view)->name);
    limit_hotspots(view, &context);
    pp_footer_say(view, "These hotspots are counted from now. Press u in Tasks for all again.");
}

static void undo_limit(struct pp_view *view)
{
    limit_hotspots(view, &(struct pp_context){0});
}

static const struct pp_key keys[] = {
    {{KEY_ENTER}, "Enter", "Hotspots", "From now, show the hotspots of this task alone", limit_to_task, true},
    {{'u'}, "u", "All", "Show the hotspots of all tasks again", undo_limit, true},
    {{0}, NULL, NULL, NULL, NULL, false},
};

static const struct pp_screen screen = {
    .name = "Tasks", .keys = keys, .update = update, .draw = draw, .navigate = navigate};

const struct pp_tab pp_tasks_tab = {
    .screen = &screen, .is_offered = is_offered, .state_size = sizeof(struct selection)};
