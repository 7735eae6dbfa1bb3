/* rom_table.h: what a core's ROM tables list. */
#pragma once
#include "probe/probe.h"

/* Sets `*omitted` if there are tables, and the block at `base` is in none of them. Needs DEMCR.TRCENA set.
 * No listed block is read, since it may have no clock. */
bool pp_rom_table_omits(struct pp_probe *probe, uint32_t base, bool *omitted, pp_error *err);

/* Sets `*block` to the MTB's address, or to 0. This does read the listed blocks' IDs, so it is only for the
 * small cores that can have one. */
bool pp_rom_table_find_mtb(struct pp_probe *probe, uint32_t *block, pp_error *err);
