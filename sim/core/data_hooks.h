/* data_hooks.h: shows the core's loads and stores to the DWT's comparators. Hooks slow Unicorn down, so they
 * are in place only while a comparator is on. */
#pragma once
#include "sim/core/cpu.h"

struct data_hooks {
    struct chip *chip;
    struct data_interest served;
    uc_hook on_access, on_instruction;
    uint32_t pc;
    uint64_t *attention_cycle; /* zeroed when a watchpoint asks for a halt */
};

/* True if the hooks have changed, so that the code must be translated again. */
bool data_hooks_update(struct data_hooks *hooks, uc_engine *uc);
