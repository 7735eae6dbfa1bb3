/* stored_run.h: a recording and its summary, for the commands that judge or compare. */
#pragma once
#include "api/session.h"
#include "ui/cli/arguments.h"

struct pp_stored_run {
    struct pp_session *session;
    struct pp_summary *summary;
};

/* Prints the run's warnings under its path. It must be closed even on failure. */
bool pp_stored_run_open(struct pp_stored_run *run, const char *path, const struct pp_options *options,
                        pp_error *err);
void pp_stored_run_close(struct pp_stored_run *run);

/* Refuses an `output` that is one of the command's input files. NULL is harmless. */
bool pp_check_spares_inputs(const char *output, const struct pp_arguments *arguments, pp_error *err);
