/* tick_meter.h: the rate at which SysTick counts, from single timed reads of its value.
 *
 * SysTick wakes the core, so it usually runs on when the cycle counter stops in sleep. It may reload any
 * number of times between two reads, so the rate is found by search: it is the one at which the readings line
 * up. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_TICK_READINGS = 96
};

/* Start with one that is all zeros. */
struct pp_tick_meter {
    struct pp_tick_reading {
        uint64_t time_ns;
        uint32_t value;
    } readings[PP_TICK_READINGS];
    size_t count;
    double counts_per_s; /* 0 until a full set of readings has lined up. */
};

bool pp_tick_meter_wants_readings(const struct pp_tick_meter *meter);

/* SysTick runs from the core clock, an eighth of it, or something else, and only SYST_CSR says which. So
 * these are core clocks that need confirming; 0 past the last. */
double pp_tick_meter_candidate_hz(const struct pp_tick_meter *meter, unsigned index);

/* `reload` is SYST_RVR. Readings should be unevenly spaced, over a second or less. */
void pp_tick_meter_add(struct pp_tick_meter *meter, struct pp_tick_reading reading, uint32_t reload);
