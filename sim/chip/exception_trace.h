/* exception_trace.h: exception trace packets (Armv7-M ARM, D4.3.2), and the truth about handlers. */
#pragma once
#include "sim/chip/nvic.h"

struct exception_trace {
    struct handler_run {
        unsigned exception;
        uint64_t entry_cycle, nested_cycles;
        bool traced;
    } runs[EXCEPTION_COUNT];
    unsigned depth;
    uint64_t exits; /* for the fault lost-exits */
};

/* The core is about to run the handler's first instruction, has run its last, and has unstacked. */
void exception_trace_enter(struct chip *chip, uint32_t handler_address, bool tail_chained);
void exception_trace_exit(struct chip *chip);
void exception_trace_return(struct chip *chip);
