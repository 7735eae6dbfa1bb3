/* halt.h: debug mode: what CPUSCR shows, the instructions that it injects, and the check of a resume. */
#pragma once
#include "sim/e200/system.h"

/* In shift order. */
enum cpuscr_word {
    CPUSCR_WBBR_LOW,
    CPUSCR_WBBR_HIGH,
    CPUSCR_MSR,
    CPUSCR_PC,
    CPUSCR_IR,
    CPUSCR_CTL,
    CPUSCR_WORDS
};

/* What the firmware must find again. */
struct context {
    uint32_t registers[36]; /* as in enum z7_register */
    uint32_t sprs[SPR_LIMIT];
    uint32_t pc, msr;
    uint32_t cpuscr[CPUSCR_WORDS];
};

struct halt {
    uint32_t cpuscr[CPUSCR_WORDS];
    bool fresh;   /* CPUSCR has been written since the last GO. */
    bool error;   /* The last step took an exception. */
    bool had_edm; /* at some time in this halt */
    uint64_t cycles, serial;
    struct context context;
};

void halt_enter(struct z7 *core);
/* Run the instruction in CPUSCR, and stay halted or go on. */
void halt_go(struct z7 *core, bool exits);
