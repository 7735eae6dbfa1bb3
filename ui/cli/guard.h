/* guard.h: a run that may stop the core must not leave it stopped, even if it is killed or crashes. */
#pragma once
#include "api/options.h"
#include "base/os/guardian.h"

/* Call it before the session starts, and pp_guardian_dismiss after that is closed. NULL if none is needed. */
struct pp_guardian *pp_guard_halts(const struct pp_options *options);
