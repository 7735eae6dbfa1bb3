/* counters.h: the DWT's five 8-bit counters (Armv7-M ARM, C1.8.4) and the Armv8.1-M PMU. */
#pragma once
#include "sim/chip/access.h"

#define PMU_BASE 0xE0003000U

enum {
    DWT_CPICNT = 0x08,
    DWT_COUNTERS = 5,
    DWT_COUNTER_WRAP = 256,
    PMU_EVTYPER = 0x400,
    PMU_CNTENSET = 0xC00,
    PMU_INTENSET = 0xC40,
    PMU_CTRL = 0xE04
};

struct counters {
    bool active; /* The core must report its events. */
    uint8_t dwt[DWT_COUNTERS];
    uint16_t pmu[SIM_PMU_COUNTERS];
    uint32_t pmu_overflows;
};

void counters_configure(struct chip *chip);
/* DWT_CTRL is about to take this value. */
void counters_note_control(struct chip *chip, uint32_t control);
/* The core has just had these events. */
void counters_add(struct chip *chip, const uint32_t events[SIM_EVENT_COUNT]);

bool pmu_enabled(const struct chip *chip);
bool pmu_counts_cycles(const struct chip *chip);
void pmu_add(struct chip *chip, const uint32_t events[SIM_EVENT_COUNT]);
uint32_t pmu_read_register(struct chip *chip, uint32_t offset);
void pmu_write_register(struct chip *chip, enum master master, struct word_write write);
