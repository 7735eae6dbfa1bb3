/* view.h: the state of the live view, and the tables that its screens and keys are made of. */
#pragma once
#include "base/os/path.h"
#include "ui/tui/annotation.h"
#include "ui/tui/display.h"
#include "ui/tui/model.h"
#include "ui/tui/table.h"
#include "ui/tui/tui.h"

struct pp_view;

enum {
    PP_MOST_TABS = 9
};

/* A table of keys ends with an entry that has no action. */
struct pp_key {
    int codes[4];
    const char *name;
    const char *label; /* In the key bar; NULL to appear only in the help. */
    const char *help;
    void (*act)(struct pp_view *view);
    bool live_only;
};

struct pp_screen {
    const char *name;
    const struct pp_key *keys;
    bool is_page; /* Text that covers the figures, so the keys for those do not apply. */
    /* Brings the screen up to date with the view's summary. May be NULL. */
    bool (*update)(struct pp_view *view, pp_error *err);
    void (*draw)(struct pp_view *view, struct pp_area *area);
    /* False if the key is not one that moves. */
    bool (*navigate)(struct pp_view *view, int key);
};

/* Something asked on the bottom line. */
struct pp_question {
    const char *label, *hint;
    bool yes_or_no;
    void (*changed)(struct pp_view *view); /* May be NULL. */
    void (*answered)(struct pp_view *view, bool accepted);
};

struct pp_function_state {
    const struct pp_function *function;
    struct pp_annotation *annotation;
    enum pp_layout layout;
    struct pp_cursor cursor;
    bool placed;               /* The selection has been put somewhere useful. */
    bool centre;               /* Bring it to the middle when next drawn. */
    struct pp_location wanted; /* The line to open at; line 0 for the hottest. */
};

struct pp_view {
    const struct pp_tui_options *options;
    struct pp_display *display;
    struct pp_model model;
    struct pp_summary_options chosen;
    const struct pp_summary *cores;   /* The first core's summary, which leads to the others'. */
    const struct pp_summary *summary; /* Of the core in focus. Both are valid for keys and for drawing. */
    unsigned core;                    /* The one in focus. */
    const struct pp_screen *screen;
    const struct pp_screen *page; /* Shown over the screen, or NULL. */
    bool quit;

    struct pp_tab_place {
        struct pp_cursor cursor;
        void *state;
    } tabs[PP_MOST_TABS];
    size_t tab, wanted_tab; /* They differ while the user's choice has nothing to show. */

    struct pp_table table;
    uint64_t followed_file; /* The table's row to return to from the lines of one file. */
    struct pp_function_state function;
    struct pp_cursor page_cursor;
    struct pp_cursor calls, branches;
    const char *called_name, *called_file; /* Of the row that the selection stays with, or NULL. */
    struct pp_cursor interrupts, itm_lines;
    unsigned selected_exception;
    size_t itm_port; /* Counts round the ports in use. */

    const struct pp_question *question; /* Or NULL. */
    char answer[PP_PATH_SIZE];
    char message[640];
    enum pp_style message_style;
    uint64_t message_until_ns;
};

extern const struct pp_screen pp_table_screen, pp_function_screen, pp_help_screen, pp_warnings_screen;
extern const struct pp_screen pp_stacks_screen, pp_branches_screen;
extern const struct pp_screen pp_interrupts_screen, pp_itm_screen;

/* `at` is the line to select, or has line 0. */
void pp_function_screen_open(struct pp_view *view, const struct pp_function *function, struct pp_location at);

static inline const struct pp_screen *pp_view_front(const struct pp_view *view)
{
    return view->page ? view->page : view->screen;
}
