/* task_roster.h: gives each task a number, from the address of its control block.
 *
 * Tasks come and go, and a new one often gets an old one's memory. So the number goes with the name, which is
 * read again from time to time, and most readily when a task comes back after a while. */
#pragma once
#include "targets/cortex_m/run.h"
#include "targets/rtos.h"

enum {
    PP_TASK_NAME_SIZE = 48,
    PP_REMEMBERED_BLOCKS = 128,
};

struct pp_task_block {
    uint32_t address;
    uint16_t task;
    uint64_t seen_ns, read_ns;
};

/* Start with one that is all zeros, but for the first three. */
struct pp_task_roster {
    struct pp_run_context *run;
    struct pp_symbols *symbols;
    struct pp_rtos rtos;

    struct pp_task_block blocks[PP_REMEMBERED_BLOCKS];
    char names[PP_MOST_TASKS][PP_TASK_NAME_SIZE];
    bool idle[PP_MOST_TASKS];
    uint16_t count;     /* Of those after PP_NO_TASK. */
    uint64_t rested_ns; /* When the time spent on reading names is paid off. */
    bool told_of_corruption;
};

/* Announces a task that is new. */
bool pp_task_roster_look_up(struct pp_task_roster *roster, uint32_t address, uint16_t *task, pp_error *err);

/* After a reset, any block may be another task's. */
void pp_task_roster_forget_blocks(struct pp_task_roster *roster);
