/* swo_from.h: any probe, with its SWO taken from somewhere else. */
#pragma once
#include "probe/probe.h"

/* Like pp_probe_open. `spec` is as given to --swo-from. `baud` is the rate at which a TCP server captures; 0
 * for the usual one. The source is opened first, so that a mistake in it never reaches the target. */
struct pp_probe *pp_probe_open_with_swo_from(const char *spec, uint32_t baud,
                                             const struct pp_probe_options *options, pp_error *err);
