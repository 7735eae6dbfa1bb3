/* truth.h: what really happened on the board since the mark. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/trace_truth.h"

enum {
    SIM_MAX_LISTED = 64
}; /* Longer lists keep their first entries. */

struct sim_function_share {
    const char *name;
    uint32_t address;
    uint64_t cycles;
    double share;
};

/* Shares are of all the cycles in which the core was not halted, sleep included. */
struct sim_profile {
    double seconds;
    uint64_t cycles;
    double sleep_share;
    struct sim_function_share *functions; /* Every function of the firmware, largest share first. */
    size_t function_count;
};

struct sim_stray_write {
    uint32_t address, value;
};

struct sim_changed_register {
    const char *name;
    uint32_t was, now;
    unsigned core;
};

struct sim_swo_counts {
    uint64_t samples_due, dropped_in_chip; /* PC samples */
    uint64_t bytes_sent, bytes_dropped_in_probe;
    uint64_t bytes_damaged; /* by swo-drop and swo-corrupt */
};

struct sim_link_counts {
    double modelled_ns; /* what USB and the wire took, were the host to take no time */
    uint64_t pcsr_reads, round_trips;
};

/* A FreeRTOS task, by its name. Its cycles are those in thread mode, sleep included. */
struct sim_task {
    char name[17];
    uint64_t cycles, switches; /* to it */
    uint64_t longest_run;      /* from its first cycle to its last, with the handlers between them */
};

struct sim_task_truth {
    struct sim_task tasks[SIM_MAX_LISTED];
    size_t count;
    size_t running; /* one more than its index; 0 before any */
    uint64_t run_began;
};

struct sim_core_truth {
    struct sim_profile profile;
    uint64_t halts, pcsr_reads;
};

/* Everything is of the whole chip, except that the profiles are core 0's. */
struct sim_truth {
    double clock_hz; /* with its error */
    struct sim_profile overall;
    struct sim_profile while_sampling; /* while DWT_CTRL.PCSAMPLENA was in effect */
    bool halted;                       /* Some core is, now. */
    uint64_t halts, resets, writes, writes_while_halted, itm_bytes_written;
    struct sim_core_truth cores[2];
    size_t core_count;
    struct sim_swo_counts swo;
    struct sim_link_counts link;
    struct sim_trace_truth trace;
    struct sim_task_truth rtos;
    struct sim_stray_write stray_writes[SIM_MAX_LISTED];
    size_t stray_write_count;
    const char *hazards[SIM_MAX_LISTED];
    size_t hazard_count;
    struct sim_changed_register left_changed[SIM_MAX_LISTED];
    size_t left_changed_count;
};
