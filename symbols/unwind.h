/* unwind.h: from a stopped Cortex-M's registers and a copy of its stacks to its callers. */
#pragma once
#include "base/flow.h"
#include "base/stopped_core.h"
#include "symbols/symbols.h"

struct pp_unwinder {
    struct pp_symbols *symbols;
    uint32_t initial_sp; /* From the vector table; 0 if unknown. */
    uint32_t reset_vector, pendsv_vector;
    bool may_have_fpu;
};

/* The ELF files must have been added. There is nothing to free. */
void pp_unwinder_init(struct pp_unwinder *unwinder, struct pp_symbols *symbols, bool may_have_fpu);

/* What would let later stops read less, or unwind further. */
struct pp_unwind_advice {
    uint32_t tops[PP_STACK_WINDOWS]; /* Where the outermost frame in each window ended; 0 if not reached. */
    uint32_t missed_registers;       /* A bit for each that was needed, and had not been read. */
};

/* Gives at least the PC, and no frame that it has reason to doubt. */
void pp_unwind(const struct pp_unwinder *unwinder, const struct pp_stopped_core *core, struct pp_stack *stack,
               struct pp_unwind_advice *advice);
