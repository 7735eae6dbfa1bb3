/* interrupts.h: an e200's interrupts, and the timers that raise them. */
#pragma once
#include "sim/e200/system.h"

enum ivor {
    IVOR_CRITICAL = 0,
    IVOR_EXTERNAL = 4,
    IVOR_PROGRAM = 6,
    IVOR_SYSTEM_CALL = 8,
    IVOR_DECREMENTER = 10,
    IVOR_PMU = 35
};

/* The PC is what SRR0 or CSRR0 gets. */
void interrupt_enter(struct z7 *core, enum ivor ivor);
void interrupt_return(struct z7 *core, bool critical);
/* Raise the timers that are due. Returns when the next is. */
uint64_t interrupt_run_timers(struct z7 *core);
/* False if none is both pending and enabled. */
bool interrupt_take_pending(struct z7 *core);
/* These bits of the MSR are being set. */
void interrupt_note_enables(struct z7 *core, uint32_t enables);
/* The first instruction at IVOR35 is about to run. */
void interrupt_reach_pmu_handler(struct z7 *core);
