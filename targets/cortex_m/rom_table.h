/* rom_table.h: what a core's ROM tables list. No listed block is read, since it may have no clock. */
#pragma once
#include "probe/probe.h"

/* Sets `*omitted` if there are tables, and the block at `base` is in none of them. Needs DEMCR.TRCENA set. */
bool pp_rom_table_omits(struct pp_probe *probe, uint32_t base, bool *omitted, pp_error *err);
