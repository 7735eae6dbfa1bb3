/* debug.h: the private peripheral bus, with core debug, the breakpoint unit and DBGMCU. */
#pragma once
#include "sim/chip/access.h"

enum {
    DFSR_HALTED = BIT(0),
    DFSR_BKPT = BIT(1),
    DFSR_DWTTRAP = BIT(2),
    DFSR_VCATCH = BIT(3)
};

struct debug {
    uint32_t dcrdr, dfsr;
    bool was_reset, has_halted;
    uint64_t awake_cycles_at_read; /* for S_RETIRE_ST */
};

bool debug_read(struct chip *chip, enum master master, uint32_t address, uint32_t *word);
bool debug_write(struct chip *chip, enum master master, struct word_write write);
/* Write a register that holds a setting, past any lock. False if there is none at that address. */
bool debug_write_setting(struct chip *chip, enum master master, struct word_write write);
/* To be called after a change to the registers, the faults or the pins. */
void debug_settings_changed(struct chip *chip);

bool debug_has_breakpoints(const struct chip *chip);
bool debug_breaks_at(const struct chip *chip, uint32_t pc);
