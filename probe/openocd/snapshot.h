/* snapshot.h: a snapshot as one Tcl script.
 *
 * OpenOCD polls the core between commands. If it saw our halt it would read every register, and tell GDB.
 * Inside one script it sees nothing, no other client gets a turn, and the core is resumed even if we are
 * killed. */
#pragma once
#include "probe/openocd/rpc.h"
#include "probe/snapshot.h"

/* `after_write` is Tcl that must follow each write, or "". */
bool pp_openocd_snapshot(struct pp_rpc *rpc, const char *after_write, const struct pp_snapshot_plan *plan,
                         struct pp_snapshot *snapshot, pp_error *err);
