#include "ui/tui/tui.h"

#include "base/array.h"
#include "base/os/clock.h"
#include "ui/tui/footer.h"
#include "ui/tui/header.h"
#include "ui/tui/keys.h"
#include "ui/tui/notices.h"
#include "ui/tui/tabs.h"

enum {
    LONGEST_WAIT_MS = 100, /* The end of a session does not wake the view. */
    KEYS_PER_FRAME = 64,
    LEAST_HEIGHT_FOR_TITLE = 3,
};

static bool update(struct pp_view *view, pp_error *err)
{
    struct pp_summary_options options = view->chosen;
    if (view->screen == &pp_function_screen)
        options.grouping = PP_BY_FUNCTION;
    view->cores = pp_model_summary(&view->model, &options, err);
    view->summary = pp_summary_of_core(view->cores, view->core);
    return view->summary && pp_tabs_update(view, err) &&
           (!view->screen->update || view->screen->update(view, err));
}

/* False if the terminal is not ready for another frame. */
static bool draw(struct pp_view *view)
{
    struct pp_area area;
    if (!pp_display_begin_frame(view->display, &area))
        return false;
    pp_footer_draw(view, &area);
    if (area.height >= LEAST_HEIGHT_FOR_TITLE)
        pp_header_draw_title(view, &area);
    if (!view->page) {
        pp_header_draw_meters(view->summary, &area);
        pp_notices_draw(view, &area);
        pp_tabs_draw(view, &area);
    }
    pp_view_front(view)->draw(view, &area);
    pp_display_end_frame(view->display);
    return true;
}

static bool is_over(const struct pp_view *view)
{
    enum pp_session_state state = pp_session_state(view->model.session);
    return view->quit || view->options->interrupted() || state == PP_SESSION_FINISHED ||
           state == PP_SESSION_FAILED;
}

/* Returns how many keys were taken, or -1 on failure. */
static int take_keys(struct pp_view *view, pp_error *err)
{
    int count = 0;
    for (int key; count < KEYS_PER_FRAME && !view->quit && (key = pp_display_key()) != PP_KEY_NONE; count++) {
        pp_keys_press(view, key);
        if (!update(view, err))
            return -1;
    }
    return count;
}

static bool run(struct pp_view *view, pp_error *err)
{
    bool changed = true;
    if (!update(view, err))
        return false;
    while (!is_over(view)) {
        if (changed)
            changed = !draw(view);
        uint64_t fresh_ns = pp_model_fresh_for_ns(&view->model);
        if (!pp_display_wait(view->display, PP_MIN(fresh_ns, LONGEST_WAIT_MS * PP_MS)))
            break;
        /* Keys come first, so that they act on the rows that the user saw. */
        int keys = take_keys(view, err);
        if (keys < 0)
            return false;
        changed |= pp_footer_expire(view) || keys > 0;
        if (!pp_model_fresh_for_ns(&view->model)) {
            pp_model_forget(&view->model);
            if (!update(view, err))
                return false;
            changed = true;
        }
    }
    return true;
}

bool pp_tui_run(struct pp_session *session, const struct pp_tui_options *options, pp_error *err)
{
    struct pp_view view = {
        .options = options,
        .display = pp_display_open(err),
        .model = {.session = session, .live = pp_session_state(session) != PP_SESSION_STORED},
        .chosen = options->summary,
        .screen = &pp_table_screen,
    };
    if (!view.display)
        return false;
    view.model.counts = options->summary.counts;
    view.model.counts.latest_intervals = PP_LOAD_HISTORY;
    view.chosen.recent &= view.model.live;

    bool ok = run(&view, err);
    pp_display_close(view.display);
    pp_annotation_free(view.function.annotation);
    pp_tabs_free(&view);
    pp_table_free(&view.table);
    pp_model_forget(&view.model);
    return ok;
}
