/* gdb.h: a GDB server as the probe. */
#pragma once
#include "probe/probe.h"

/* `address` is "HOST:PORT". Connecting may halt the core, so this fails with PP_E_NEEDS_HALT unless that is
 * allowed. */
struct pp_probe *pp_gdb_open(const char *address, const struct pp_probe_options *options, pp_error *err);
