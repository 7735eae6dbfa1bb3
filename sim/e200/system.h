/* system.h: the instructions that Unicorn does not run for us: those that reach the MSR, SPRs, PMRs and
 * devices. The same interpreter runs injected instructions. */
#pragma once
#include "sim/support.h"

struct z7;

/* In order of priority. */
enum timer_number {
    TIMER_CRITICAL,
    TIMER_EXTERNAL,
    TIMER_DECREMENTER,
    TIMER_COUNT
};

enum {
    SPR_LIMIT = 1024,
    SPR_SRR0 = 26,
    SPR_SRR1,
    SPR_CSRR0 = 58,
    SPR_IVPR = 63,
    SPR_TCR = 340,
    SPR_IVOR0 = 400,
    SPR_IVOR32 = 528
};

struct timer {
    uint32_t period;
    uint64_t due; /* or NEVER */
    bool raised;
    uint64_t raised_at, enabled_at;
};

struct z7_system {
    uint32_t sprs[SPR_LIMIT];
    struct timer timers[TIMER_COUNT];
    bool at_pmu_vector; /* That interrupt has been taken, and nothing has run since. */
};

struct step {
    uint32_t opcode; /* Book E */
    bool injected;
    bool is_short;             /* It stands for a 16-bit VLE instruction. */
    const uint32_t *forwarded; /* replaces the source register; or NULL */
    bool has_result;
    uint32_t result;
};

void system_reset(struct z7_system *system);
/* Carry out the instruction at the PC. False if it is illegal or privileged, and then nothing has changed. */
bool system_interpret(struct z7 *core, struct step *step);
