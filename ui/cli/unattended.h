/* unattended.h: seeing a recording through with a test command, cues and a time limit. */
#pragma once
#include "api/cues.h"
#include "api/session.h"
#include "ui/cli/arguments.h"

bool pp_unattended_is_wanted(const struct pp_arguments *arguments);

/* Runs the command, if there is one, with `environment` added to ours, and waits until it has ended and the
 * run is over, or until `deadline_ns` if that is not 0. A failure is left in `sheet`. */
void pp_unattended_wait(struct pp_session *session, const struct pp_arguments *arguments,
                        const char *const *environment, uint64_t deadline_ns, struct pp_cue_sheet *sheet);
