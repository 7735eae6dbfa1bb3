/* roster.h: the names of a run's handlers, tasks and variables, for writers that need them from the start. */
#pragma once
#include "base/watch.h"
#include "formats/export.h"
#include "profile/task_names.h"

enum {
    PP_ROSTER_VARIABLES = PP_FIRST_WATCH + PP_MOST_WATCHES
};

struct pp_core_roster {
    const char *handlers[PP_EXCEPTIONS]; /* NULL for one that never ran. */
    struct pp_task_names tasks;
    bool switched_to[PP_MOST_TASKS];
    struct pp_watch variables[PP_ROSTER_VARIABLES]; /* One that was not watched has no name. */
};

struct pp_roster {
    struct pp_core_roster cores[PP_PROFILE_CORES];
    bool timed; /* If not, every time in the run is 0. */
    bool out_of_memory;
};

/* Goes through the run if the summary does not say enough. The caller frees it. */
struct pp_roster *pp_roster_read(struct pp_export *export, pp_error *err);
void pp_roster_free(struct pp_roster *roster);

/* Fails, saying what to do, unless the run has times. */
bool pp_roster_check_times(const struct pp_roster *roster, const char *format, pp_error *err);
