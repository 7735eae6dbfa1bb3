/* stlink.h: an ST-Link's own commands, sent through OpenOCD's st-link driver. They only make things faster.
 */
#pragma once
#include "probe/openocd/rpc.h"
#include "probe/probe.h"

/* Fills in the probe's name and voltage, and whether it can repeat a read. Leaves what it cannot learn. */
void pp_openocd_stlink_describe(struct pp_rpc *rpc, struct pp_probe_info *info);

bool pp_openocd_stlink_read_repeated(struct pp_rpc *rpc, uint8_t access_port, uint32_t address,
                                     uint32_t *words, size_t count, pp_error *err);
