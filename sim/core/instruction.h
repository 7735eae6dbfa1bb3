/* instruction.h: what kind of work a Thumb instruction does. */
#pragma once
#include "sim/support.h"

enum instruction_trait {
    LOADS = 1,
    STORES = 2,
    BRANCHES = 4,
    CONDITIONAL = 8,
    CALLS = 16,
    INDIRECT = 32,
    IS_IT = 64
};

/* `second` matters only if the instruction is 32 bits wide. */
unsigned instruction_traits(uint32_t first, uint32_t second);
