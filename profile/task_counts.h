/* task_counts.h: what is counted of tasks, and the shares that follow from it. */
#pragma once
#include "profile/stretches.h"
#include "profile/task_names.h"
#include "profile/tasks.h"

struct pp_task_count {
    uint64_t cycles, handler_cycles; /* The second are among the first. */
    uint64_t swo_samples, polls;
    /* Polled samples in a handler: with this task on both sides, and on one side only. */
    uint64_t interrupted, maybe_interrupted;
    double likely_interrupted; /* Its part, by its time, of each step's polls that found a handler. */
    uint64_t switches, longest_run, longest_out, out_cycles;
    uint64_t left_cycles; /* When it was last switched out, if that was in `left_chain`. */
    uint64_t left_chain;
};

/* The channels of the stretches. */
#define PP_POLLS_BY_TASK PP_CHANNEL_ALONE
#define PP_POLLS_BY_MODE PP_CHANNEL_BESIDE /* Unit 1 is handler mode. */

struct pp_task_counts {
    struct pp_task_count tasks[PP_MOST_TASKS];
    struct pp_stretches stretches;
    uint64_t unknown_cycles; /* Traced, with no telling whose they were. */
    uint64_t unclocked_us;
    double clock_error; /* As a fraction. Unclocked sleep is the time that the cycles do not account for. */
    uint64_t sightings; /* Of a task in a burst of polls. */
    uint64_t switches, breaks, polled, dropped;
};

/* Fills in all of `table` but the names and the order; its rows have room for every task. `numbers` gets the
 * task of each row. */
void pp_task_counts_estimate(const struct pp_task_counts *counts, const struct pp_task_names *names,
                             const struct pp_summary *summary, struct pp_task_summary *table,
                             uint16_t numbers[PP_MOST_TASKS]);
