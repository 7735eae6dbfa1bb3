/* tasks.h: the table of an RTOS's tasks. */
#pragma once
#include "profile/summary.h"

struct pp_task_row {
    const char *name;
    bool idle;
    uint64_t samples;      /* SWO's, or the polls of the current task. */
    struct pp_share share; /* With interrupts taken out. */

    /* These need traced switches, and include the interrupts that fell in them. 0 if none was seen whole. */
    uint64_t switches; /* To it. */
    uint64_t longest_run_cycles, longest_out_cycles, out_cycles;
};

struct pp_task_summary {
    const char *rtos;
    struct pp_task_row *tasks; /* Largest share first. */
    size_t count;
    bool traced;            /* The shares come from the switches, not from polling. */
    bool interrupts_traced; /* And what is taken out of them comes from exception trace. */
    struct pp_share interrupts, idle;
    uint64_t switches;
    uint64_t breaks;          /* Places where switches may be missing. */
    uint64_t polled, dropped; /* Polled PCs, and those of them around which the task changed. */
};

struct pp_task_time {
    char text[32];
};

/* "1.25 ms"; in cycles if the clock is unknown; "-" for 0. */
struct pp_task_time pp_task_time(uint64_t cycles, uint32_t clock_hz);
