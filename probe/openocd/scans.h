/* scans.h: JTAG scans through OpenOCD's irscan and drscan. */
#pragma once
#include "probe/jtag.h"
#include "probe/openocd/rpc.h"

/* Refuses an OpenOCD whose scans would not be the ones asked for, or that makes scans of its own. */
bool pp_openocd_scans_check(struct pp_rpc *rpc, const char *adapter, unsigned ir_bits, pp_error *err);

/* As pp_probe_ops.jtag_scan. */
bool pp_openocd_scans_run(struct pp_rpc *rpc, struct pp_jtag_scan *scans, size_t count, pp_error *err);
