/* follow.h: seeing a session through, in the live view or with a progress line. */
#pragma once
#include "api/session.h"
#include "symbols/listing.h"
#include "ui/cli/arguments.h"

/* Takes the operands as ELF files. */
bool pp_follow_take_elfs(struct pp_arguments *arguments, bool required, pp_error *err);

/* Whether the live view will be shown. If not, a run without a duration gets the usual one. */
bool pp_follow_prepare_view(struct pp_arguments *arguments);

/* Shows the session in the live view under `title`; if that is NULL, waits for it and prints the table. */
bool pp_follow_show(struct pp_session *session, const struct pp_arguments *arguments,
                    struct pp_sources *sources, const char *title, pp_error *err);

/* Waits until the run is over or interrupted, with a progress line if standard error is a terminal. */
void pp_follow_wait(struct pp_session *session, uint64_t duration_ns);

/* Stops the session. A run that gave no samples has failed too. `*sampled` says whether it gave any. */
bool pp_follow_stop(struct pp_session *session, bool *sampled, pp_error *err);
