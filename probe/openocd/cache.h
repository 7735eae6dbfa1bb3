/* cache.h: has OpenOCD read through a core's data cache. Its own scripts do so only for some chips. */
#pragma once
#include "probe/openocd/rpc.h"
#include "probe/probe.h"

/* For the port in use. `undoing` begins as all zeros, and gathers what must be put back. */
bool pp_openocd_cache_use(struct pp_buffer *undoing, struct pp_rpc *rpc, const struct pp_probe_info *info,
                          pp_error *err);

/* Puts that back, and frees it. */
void pp_openocd_cache_leave(struct pp_buffer *undoing, struct pp_rpc *rpc);
