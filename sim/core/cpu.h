/* cpu.h: the registers of Unicorn's Cortex-M, and the stacking that it leaves to us (Armv7-M ARM, B1.5). */
#pragma once
#include <unicorn/unicorn.h>

#include "sim/chip/chip.h"

struct cpu {
    uc_engine *uc;
    struct chip *chip;
    uint32_t pc; /* Unicorn's own is not reliable after a stop. */
    uint32_t exc_return;
    uint32_t frame_address; /* of the frame that was last pushed or popped */
};

void cpu_reset(struct cpu *cpu);
uint32_t cpu_read(const struct cpu *cpu, unsigned selector);
void cpu_write(struct cpu *cpu, unsigned selector, uint32_t value);
/* The priority that PRIMASK, FAULTMASK and BASEPRI hold back. PRIMASK does not prevent waking. */
int cpu_mask_priority(const struct cpu *cpu, bool for_waking);

/* Both are false if the stack is not in RAM. */
bool cpu_push_frame(struct cpu *cpu);
bool cpu_pop_frame(struct cpu *cpu);
/* Start a handler, on a frame that has been pushed. */
void cpu_enter_handler(struct cpu *cpu, unsigned exception);
