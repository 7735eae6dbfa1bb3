#include "targets/cortex_m/awake_clock.h"

#include <math.h>

enum {
    LEAST_BURSTS = 20,
    LEAST_AWAKE_READS = 20,
    LEAST_STEPS = 12,
    LEAST_BLOCKS = 6,
};

#define BLOCK_UNCERTAINTY 0.02
#define SYSTICK_UNCERTAINTY 0.01
#define UART_TOLERANCE 0.05
#define POLLING_BIAS \
    0.15 /* Polling can keep step with the wakings, and be further off than its spread shows. */

void pp_awake_clock_add_cycles(struct pp_awake_clock *clock, uint64_t cycles, uint64_t ns)
{
    clock->cycles += (double)cycles;
    clock->seconds += (double)ns / 1e9;
}

void pp_awake_clock_add_burst(struct pp_awake_clock *clock, size_t reads, size_t awake_reads)
{
    clock->bursts++;
    clock->reads += (double)reads;
    clock->awake += (double)awake_reads;
    clock->reads_squared += (double)reads * (double)reads;
    clock->awake_squared += (double)awake_reads * (double)awake_reads;
    clock->awake_by_reads += (double)awake_reads * (double)reads;
}

static bool advanced(const uint32_t *counts, size_t index)
{
    uint32_t step = counts[index] - counts[index - 1];
    return step && step < UINT32_C(1) << 24;
}

void pp_awake_clock_add_block(struct pp_awake_clock *clock, const uint32_t *counts, size_t words,
                              bool is_long, uint64_t elapsed_ns)
{
    struct pp_block_time *time = is_long ? &clock->long_blocks : &clock->short_blocks;
    if (!time->count++ || elapsed_ns < time->least_ns)
        time->least_ns = elapsed_ns;
    time->words = words;

    /* The first and last steps of a waking are only parts of one. */
    for (size_t i = 3; i + 2 < words; i++) {
        if (advanced(counts, i - 2) && advanced(counts, i - 1) && advanced(counts, i) &&
            advanced(counts, i + 1) && advanced(counts, i + 2)) {
            clock->step_cycles += counts[i] - counts[i - 1];
            clock->steps++;
        }
    }
}

double pp_awake_clock_load(const struct pp_awake_clock *clock)
{
    return clock->reads > 0 ? clock->awake / clock->reads : 1;
}

/* The load is a ratio of sums over bursts, which gives its variance. */
static struct pp_clock_estimate from_load(const struct pp_awake_clock *clock)
{
    if (clock->bursts < LEAST_BURSTS || clock->awake < LEAST_AWAKE_READS || clock->seconds <= 0)
        return (struct pp_clock_estimate){0};
    double load = pp_awake_clock_load(clock);
    double spread =
        clock->awake_squared - 2 * load * clock->awake_by_reads + load * load * clock->reads_squared;
    return (struct pp_clock_estimate){clock->cycles / clock->seconds / load,
                                      2 * sqrt(fmax(spread, 1)) / clock->awake + 1 / clock->bursts};
}

static struct pp_clock_estimate from_blocks(const struct pp_awake_clock *clock)
{
    const struct pp_block_time *brief = &clock->short_blocks;
    const struct pp_block_time *full = &clock->long_blocks;
    if (clock->steps < LEAST_STEPS || brief->count < LEAST_BLOCKS || full->count < LEAST_BLOCKS ||
        full->least_ns <= brief->least_ns || full->words <= brief->words)
        return (struct pp_clock_estimate){0};
    double read_s = (double)(full->least_ns - brief->least_ns) / 1e9 / (double)(full->words - brief->words);
    return (struct pp_clock_estimate){clock->step_cycles / clock->steps / read_s, BLOCK_UNCERTAINTY};
}

static struct pp_clock_estimate from_systick(const struct pp_awake_clock *clock,
                                             struct pp_clock_estimate by_load)
{
    double tolerance = fmin(2 * by_load.uncertainty + POLLING_BIAS, M_LN2);
    double hz;
    for (unsigned i = 0; (hz = pp_tick_meter_candidate_hz(&clock->ticks, i)) > 0; i++) {
        bool confirmed = clock->decoded_hz > 0 ? fabs(hz / clock->decoded_hz - 1) < UART_TOLERANCE
                                               : by_load.hz > 0 && fabs(log(hz / by_load.hz)) < tolerance;
        if (confirmed)
            return (struct pp_clock_estimate){hz, SYSTICK_UNCERTAINTY};
    }
    return (struct pp_clock_estimate){0};
}

struct pp_clock_estimate pp_awake_clock_estimate(const struct pp_awake_clock *clock)
{
    struct pp_clock_estimate by_load = from_load(clock);
    struct pp_clock_estimate by_systick = from_systick(clock, by_load);
    if (by_systick.hz > 0 && (by_load.hz <= 0 || by_systick.uncertainty < by_load.uncertainty))
        return by_systick;
    struct pp_clock_estimate by_blocks = from_blocks(clock);
    if (by_load.hz <= 0 || by_blocks.hz <= 0)
        return by_load.hz > 0 ? by_load : by_blocks;
    bool disagree = fabs(by_blocks.hz / by_load.hz - 1) > 2 * by_load.uncertainty + by_blocks.uncertainty;
    return disagree || by_load.uncertainty < by_blocks.uncertainty ? by_load : by_blocks;
}
