/* pmu.h: the Armv8.1-M PMU (Armv8-M ARM, B15). Its counters have 16 bits, so they are only used in chained
 * pairs. A pair is known by its even counter. */
#pragma once
#include "targets/cortex_m/core.h"

enum {
    PP_PMU_MOST_COUNTERS = 24
};

/* Start with one that is all zeros but for `core`. */
struct pp_pmu {
    struct pp_core *core;
    unsigned counters;                     /* 0 if the core has no PMU. */
    uint32_t free, claimed;                /* A bit for each counter. */
    uint32_t events[PP_PMU_MOST_COUNTERS]; /* What the claimed ones were last set to. */
};

/* Finds the PMU, and the pairs that the firmware does not use. */
bool pp_pmu_look(struct pp_pmu *pmu, pp_error *err);

/* Takes a free pair, and starts it. The core's journal gives it back. */
bool pp_pmu_claim(struct pp_pmu *pmu, unsigned pair, pp_error *err);

/* Claims the pair if need be. */
bool pp_pmu_program(struct pp_pmu *pmu, unsigned pair, uint32_t event, pp_error *err);

/* Reads CYCCNT and, by their even counters, all the pairs, as nearly at one moment as can be. */
bool pp_pmu_read(const struct pp_pmu *pmu, uint32_t *cycles, uint32_t counts[PP_PMU_MOST_COUNTERS],
                 pp_error *err);

/* Sets `*lost` to the claimed counters that no longer count what they were set to. Those that now count
 * something else are the firmware's from then on. */
bool pp_pmu_check(struct pp_pmu *pmu, uint32_t *lost, pp_error *err);
