/* tabs.h: the screens that the user turns between. A new one is a file with a pp_tab, and a line in tabs.c.
 */
#pragma once
#include "ui/tui/view.h"

struct pp_tab {
    const struct pp_screen *screen; /* Its name is the tab's. */
    /* Whether the run has anything for it. `cores` is the first core's summary. */
    bool (*is_offered)(const struct pp_summary *cores);
    /* Optional: terms for the help, ended by one that is all zeros. */
    const struct pp_term {
        const char *term, *meaning;
    } * glossary;

    /* Optional: state of its own, which starts zeroed. `release` frees what that points to. */
    size_t state_size;
    void (*release)(void *state);
};

/* Turns to another tab if the present one has nothing to show, and makes its state. */
bool pp_tabs_update(struct pp_view *view, pp_error *err);
void pp_tabs_free(struct pp_view *view);

/* The bar is drawn only when there is a choice. */
void pp_tabs_draw(const struct pp_view *view, struct pp_area *area);

/* False if the key is not one that turns to a tab. */
bool pp_tabs_press(struct pp_view *view, int key);

size_t pp_tabs_offered(const struct pp_view *view);

/* Of the tab that is shown. */
const struct pp_tab *pp_tab_shown(const struct pp_view *view);

static inline void *pp_tab_state(const struct pp_view *view)
{
    return view->tabs[view->tab].state;
}

static inline struct pp_cursor *pp_tab_cursor(struct pp_view *view)
{
    return &view->tabs[view->tab].cursor;
}

/* For a screen's `keys` if it has none, and its `navigate` if it goes by pp_tab_cursor. */
extern const struct pp_key pp_no_keys[];
bool pp_tab_navigate(struct pp_view *view, int key);

/* For a tab of scrolling text. `write` takes all its lines from the top of the area that it is given. */
void pp_tab_draw_text(struct pp_view *view, struct pp_area *area,
                      void (*write)(const struct pp_view *view, struct pp_area *area));
