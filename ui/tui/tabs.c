#include "ui/tui/tabs.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/warning.h"

enum {
    LEAST_HEIGHT_FOR_BAR = 5
};

static bool may_have_samples(const struct pp_summary *cores)
{
    for (size_t i = 0; i < cores->warning_count; i++)
        if (cores->warnings[i].code == PP_WARN_COUNTERS_ONLY)
            return false;
    if (cores->units)
        return false;
    return !pp_summary_is_counts_only(cores) || !pp_count_summary_has_counts(&cores->counts);
}

static const struct pp_tab hotspots = {.screen = &pp_table_screen, .is_offered = may_have_samples};

extern const struct pp_tab pp_counters_tab, pp_tasks_tab, pp_variables_tab, pp_units_tab;

static const struct pp_tab *const tabs[] = {
    &hotspots, &pp_units_tab, &pp_counters_tab, &pp_tasks_tab, &pp_variables_tab,
};

_Static_assert(PP_COUNT(tabs) <= PP_MOST_TABS, "each tab has a digit");

const struct pp_key pp_no_keys[] = {{{0}, NULL, NULL, NULL, NULL, false}};

/* Fills in the indices of the tabs that are offered, and returns how many there are. */
static size_t list_offered(const struct pp_view *view, size_t offered[PP_MOST_TABS])
{
    size_t count = 0;
    for (size_t i = 0; i < PP_COUNT(tabs); i++)
        if (tabs[i]->is_offered(view->cores))
            offered[count++] = i;
    return count;
}

size_t pp_tabs_offered(const struct pp_view *view)
{
    size_t offered[PP_MOST_TABS];
    return list_offered(view, offered);
}

const struct pp_tab *pp_tab_shown(const struct pp_view *view)
{
    return tabs[view->tab];
}

static void turn_to(struct pp_view *view, size_t tab)
{
    if (tab != view->tab)
        view->screen = tabs[tab]->screen;
    view->tab = tab;
}

bool pp_tabs_update(struct pp_view *view, pp_error *err)
{
    size_t offered[PP_MOST_TABS];
    if (list_offered(view, offered))
        turn_to(view, tabs[view->wanted_tab]->is_offered(view->cores) ? view->wanted_tab : offered[0]);
    void **state = &view->tabs[view->tab].state;
    size_t size = tabs[view->tab]->state_size;
    if (size && !*state)
        *state = calloc(1, size);
    return !size || *state || pp_fail_memory(err);
}

void pp_tabs_free(struct pp_view *view)
{
    for (size_t i = 0; i < PP_COUNT(tabs); i++) {
        if (view->tabs[i].state && tabs[i]->release)
            tabs[i]->release(view->tabs[i].state);
        free(view->tabs[i].state);
    }
}

void pp_tabs_draw(const struct pp_view *view, struct pp_area *area)
{
    size_t offered[PP_MOST_TABS], count = list_offered(view, offered);
    if (count < 2 || area->height < LEAST_HEIGHT_FOR_BAR)
        return;
    struct pp_pen pen = pp_area_top(area);
    for (size_t place = 0; place < count; place++) {
        bool shown = offered[place] == view->tab;
        pp_pen_printf(&pen, shown ? PP_STYLE_SORTED : PP_STYLE_LABEL, "%c%zu %s%c", shown ? '[' : ' ',
                      place + 1, tabs[offered[place]]->screen->name, shown ? ']' : ' ');
        pp_pen_left(&pen, 1);
    }
}

bool pp_tabs_press(struct pp_view *view, int key)
{
    size_t offered[PP_MOST_TABS], count = list_offered(view, offered), place = 0;
    if (count < 2)
        return false;
    while (place + 1 < count && offered[place] != view->tab)
        place++;
    if (key == ']' || key == '[')
        place = (place + (key == ']' ? 1 : count - 1)) % count;
    else if (key >= '1' && key < '1' + (int)count)
        place = (size_t)(key - '1');
    else
        return false;
    view->wanted_tab = offered[place];
    turn_to(view, offered[place]);
    return true;
}

bool pp_tab_navigate(struct pp_view *view, int key)
{
    return pp_cursor_move(pp_tab_cursor(view), key);
}

/* The cursor's items are the lines that can be at the top. */
void pp_tab_draw_text(struct pp_view *view, struct pp_area *area,
                      void (*write)(const struct pp_view *view, struct pp_area *area))
{
    struct pp_cursor *cursor = pp_tab_cursor(view);
    struct pp_area trial = {.theme = area->theme, .width = area->width};
    write(view, &trial);
    bool overflows = trial.lines_asked > area->height && area->height > 1;
    struct pp_pen hint = pp_area_bottom(overflows ? area : &trial);
    size_t hidden = overflows ? (size_t)(trial.lines_asked - area->height) : 0;
    pp_cursor_fit(cursor, hidden + 1, area->height);
    pp_pen_text_right(&hint, PP_STYLE_FAINT, cursor->selected < hidden ? "Down for more " : "Up for more ");
    area->lines_to_skip = (int)cursor->selected;
    write(view, area);
}
