/* pmu.h: the four performance monitor counters.
 *
 * The core only adds to `totals`. pmu_sync() hands the counters what has happened since its last call, so it
 * comes before any change to what they count. */
#pragma once
#include "sim/e200/events.h"

struct z7;

enum {
    PMU_COUNTERS = 4,
    PMU_TIMED_COUNTERS = 2, /* those that have a threshold */

    PMLCA_FCS = 0x40000000,
    PMLCA_FCU = 0x20000000,
    PMLCA_FCM1 = 0x10000000,
    PMLCA_FCM0 = 0x08000000,
    PMLCB_TRIGGER_CLASSES = 0x77000000
};

/* A register's place in `registers` is its bank plus its counter. */
enum pmr {
    PMR_PMC = 0,
    PMR_PMLCA = 4,
    PMR_PMLCB = 8,
    PMR_PMGC0 = 12,
    PMR_COUNT
};

enum trigger_class {
    TRIGGER_OVERFLOW = 1,
    TRIGGER_INTERRUPT,
    TRIGGER_DEVNT,
    TRIGGER_WATCHPOINT,
    TRIGGER_HIGH_WATCHPOINT
};

struct pmu {
    uint64_t totals[EVENT_COUNT];
    uint64_t over_threshold[PMU_COUNTERS];
    uint64_t seen[PMU_COUNTERS], seen_cycles;
    uint32_t registers[PMR_COUNT];
    bool eager; /* Something depends on the very instruction at which a counter moves. */
    bool time_base_rose;
    bool armed_by_debugger; /* It was the debugger that last set PMIE. */
};

/* False if there is no such PMR. `alias` is set for the numbers that user mode may read. */
bool pmu_find(unsigned number, enum pmr *pmr, bool *alias);
uint32_t pmu_read(struct z7 *core, enum pmr pmr);
void pmu_write(struct z7 *core, enum pmr pmr, uint32_t value, bool by_debugger);
void pmu_reset(struct z7 *core);
void pmu_sync(struct z7 *core);

/* One occurrence of `event` that is also a trigger of that class. */
void pmu_signal(struct z7 *core, enum z7_event event, enum trigger_class class, unsigned select);
void pmu_watchpoint(struct z7 *core, unsigned watchpoint);
/* One occurrence of an event that has a threshold. */
void pmu_time(struct z7 *core, enum z7_event event, uint64_t cycles);
void pmu_follow_time_base(struct z7 *core, uint64_t from, uint64_t to);

bool pmu_wants_interrupt(const struct pmu *pmu);
void pmu_interrupt_taken(struct z7 *core);

static inline unsigned pmu_event_of(uint32_t pmlca)
{
    return pmlca >> 16 & 0xFF;
}

static inline uint32_t pmu_threshold_of(uint32_t pmlcb)
{
    return (pmlcb & 0x3F) << (pmlcb >> 8 & 7);
}
