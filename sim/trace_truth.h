/* trace_truth.h: the truth about what core 0's trace units can see. A tape has none of it. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum {
    SIM_EXCEPTIONS = 64,
    SIM_PMU_COUNTERS = 8,
    SIM_MAX_WATCHED = 64,
    SIM_MAX_BRANCHES = 512,
    SIM_MAX_STACKS = 8192,
    SIM_MAX_FRAMES = 64
};

struct sim_spread {
    uint64_t count, sum, least, most;
};

/* In cycles. A run lasts from the handler's first instruction to the end of its last. */
struct sim_handler {
    const char *name;
    uint64_t count, tail_chained; /* entries */
    uint64_t last_entry_cycle;
    unsigned deepest;             /* 1 if it only ever interrupted thread mode */
    struct sim_spread total, own; /* own leaves out the totals of the handlers nested in it */
    struct sim_spread period;
};

/* The first five are in the order of the DWT's counters. */
enum sim_event {
    SIM_CPI,
    SIM_EXC,
    SIM_SLEEP,
    SIM_LSU,
    SIM_FOLD,
    SIM_CYCLES,
    SIM_INSTRUCTIONS,
    SIM_LOADS,
    SIM_STORES,
    SIM_BRANCHES,
    SIM_EXCEPTIONS_TAKEN,
    SIM_EXCEPTION_RETURNS,
    SIM_EVENT_COUNT
};

struct sim_watched {
    uint32_t address, first_written, last_written;
    uint64_t reads, writes;
};

struct sim_stack {
    unsigned exception;
    size_t depth;
    struct sim_frame {
        const char *function;
        uint32_t address; /* the PC, and then where each caller will go on */
    } frames[SIM_MAX_FRAMES];
};

struct sim_branch {
    uint32_t source, destination; /* The source is 0 where the record's has its exception bit. */
    const char *kind;
    uint64_t count;
};

struct sim_trace_truth {
    /* By exception number: all the time, and while exception trace was on. */
    struct sim_handler handlers[SIM_EXCEPTIONS], traced_handlers[SIM_EXCEPTIONS];
    uint64_t exception_packets, exception_packets_lost;
    uint64_t timestamps, late_timestamps;

    /* Each of the five while its counter was on, and the rest while any was. */
    uint64_t dwt_events[SIM_EVENT_COUNT];
    uint64_t event_packets_lost;
    uint64_t pmu_events[SIM_EVENT_COUNT]; /* while PMU_CTRL.E was set */
    uint64_t pmu_counters[SIM_PMU_COUNTERS];

    struct sim_watched watched[SIM_MAX_WATCHED]; /* the accesses that fell in a comparator's range */
    size_t watched_count;
    uint64_t data_packets, data_packets_lost;

    double halted_ns, longest_halt_ns;
    const struct sim_stack *stacks; /* at each halt */
    size_t stack_count;

    struct sim_branch branches[SIM_MAX_BRANCHES]; /* while the MTB was on */
    size_t branch_count;
    uint64_t mtb_records;
    uint32_t mtb_lowest, mtb_end; /* the RAM that it wrote */
};
