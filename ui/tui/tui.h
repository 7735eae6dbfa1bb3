/* tui.h: the live view, which also browses a recording. */
#pragma once
#include "api/session.h"
#include "symbols/listing.h"

struct pp_tui_options {
    const char *title;                 /* The ELF's or recording's name. */
    struct pp_summary_options summary; /* The first view. */
    struct pp_sources *sources;
    bool (*interrupted)(void); /* True once SIGINT, SIGTERM or SIGHUP came; the caller's handlers set it. */
};

/* Shows the session on the terminal at standard input and output, and always gives the terminal back.
 *
 * Returns true when the user quits, on interruption, when the terminal is gone, or when the session has
 * finished or failed; the caller then stops the session. Returns false if the terminal cannot be used or
 * memory ran out. */
bool pp_tui_run(struct pp_session *session, const struct pp_tui_options *options, pp_error *err);
