/* awake_clock.h: the core clock when the cycle counter stops in sleep, or the firmware keeps rewriting it.
 *
 * There are three ways to it. Counted cycles over the time awake, which polled samples give, is good when the
 * core wakes often. The cycles between the reads of one block, over the time that a read takes, is good when
 * it stays awake for several reads; but the probe's time to pass each word on counts too, and makes it read
 * low. SysTick's rate is the best of them where it runs on in sleep, but needs vouching for. */
#pragma once
#include "targets/cortex_m/clock_meter.h"
#include "targets/cortex_m/tick_meter.h"

/* Start with one that is all zeros. */
struct pp_awake_clock {
    double cycles, seconds;
    double bursts, reads, awake, reads_squared, awake_squared, awake_by_reads;

    struct pp_tick_meter ticks;
    double decoded_hz; /* SWO has been decoded on the belief that the clock is this; 0 if not. */

    double step_cycles, steps; /* From one read of a block to the next, while awake throughout. */
    struct pp_block_time {
        size_t words;
        uint64_t least_ns;
        unsigned count;
    } short_blocks, long_blocks;
};

void pp_awake_clock_add_cycles(struct pp_awake_clock *clock, uint64_t cycles, uint64_t ns);
void pp_awake_clock_add_burst(struct pp_awake_clock *clock, size_t reads, size_t awake_reads);

/* Successive values of the counter from one block read. Short and long blocks each keep to one length. */
void pp_awake_clock_add_block(struct pp_awake_clock *clock, const uint32_t *counts, size_t words,
                              bool is_long, uint64_t elapsed_ns);

/* The share of polled samples in which the core was awake; 1 if there are none. */
double pp_awake_clock_load(const struct pp_awake_clock *clock);

struct pp_clock_estimate pp_awake_clock_estimate(const struct pp_awake_clock *clock);
