/* bus.h: the memory map, as the core and the debugger see it. */
#pragma once
#include "sim/chip/chip.h"

#define PPB_BASE 0xE0000000U
#define PPB_BYTES 0x100000U

/* `size` is 1, 2 or 4, and divides `address`. False means a bus error. */
bool bus_read(struct chip *chip, enum master master, uint32_t address, unsigned size, uint32_t *value);
bool bus_write(struct chip *chip, enum master master, uint32_t address, unsigned size, uint32_t value);
/* Either of them, as a core's access port does it. */
bool bus_debugger_access(struct chip *chip, uint32_t address, unsigned size, bool read, uint32_t *value);
