/* openocd.h: OpenOCD as a probe, over its Tcl port. Works with any adapter that OpenOCD drives. */
#pragma once
#include "probe/probe.h"

/* `address` is "HOST:PORT", or NULL for PROBEPROF_OPENOCD or else the usual port on this computer. It is
 * ignored if the options name config files. */
struct pp_probe *pp_openocd_open(const char *address, const struct pp_probe_options *options, pp_error *err);
