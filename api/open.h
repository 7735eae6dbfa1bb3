/* open.h: the two ways to a session. */
#pragma once
#include "api/options.h"
#include "api/session.h"

/* Reads a recording or a capture. */
struct pp_session *pp_session_open_file(const char *path, const struct pp_options *options, pp_error *err);

/* Attaches and starts sampling. Everything that can be refused without the target is refused before it is
 * touched. The calling thread must outlive the session. */
struct pp_session *pp_session_start(const struct pp_options *options, pp_error *err);
