/* job.h: a command of the user's, which prints where this program does. */
#pragma once
#include "base/error.h"

struct pp_job;

/* Runs `arguments` with no shell and no input, in a process group of its own. `environment` has "NAME=VALUE"
 * entries to add to ours. Both are ended by NULL, and `arguments` must outlive the command. */
struct pp_job *pp_job_start(char *const *arguments, const char *const *environment, pp_error *err);

bool pp_job_running(struct pp_job *job);

/* Of one that has ended. */
bool pp_job_succeeded(const struct pp_job *job, pp_error *err);

/* If it still runs, asks it and what it has started to end, and forces them after two seconds. Frees it.
 * NULL is harmless. */
void pp_job_end(struct pp_job *job);
