/* data_memory.h: reading the firmware's data while it runs. */
#pragma once
#include "symbols/symbols.h"
#include "targets/cortex_m/run.h"

enum {
    PP_MOST_DATA_BYTES = 64
};

/* Whether a pointer that came from the target may be followed. It may be corrupt, and a read of a peripheral
 * can change it, so beyond the Code and SRAM regions the ELF must have a variable there. */
bool pp_data_may_follow(struct pp_symbols *symbols, uint32_t address, uint32_t size);

/* An access that the chip refuses only clears `*readable`. */
bool pp_data_read(struct pp_probe *probe, uint32_t address, uint8_t *bytes, size_t size, bool *readable,
                  pp_error *err);

/* Has the probe read through the core's data cache, if it has one, and warns if the probe cannot. */
bool pp_data_use_cache(struct pp_run_context *run, pp_error *err);
