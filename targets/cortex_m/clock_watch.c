#include "targets/cortex_m/clock_watch.h"

#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/cortex_m/registers.h"

enum {
    MOST_CYCLES_PER_NS = 2, /* No Cortex-M is faster, so a larger step means that the counter was written. */
    JUMPS_OF_A_HABIT = 3,
    SHORT_BLOCK_WORDS = 16,
    TICK_READINGS_AT_A_TIME = 6,
    BLOCKS_FOR_AN_ESTIMATE = 64,
};

#define LONGEST_STEP (2 * PP_SECOND) /* Beyond this the counter may have wrapped unseen. */
#define TIME_TO_FORGET_JUMPS (2 * PP_SECOND)
#define LONG_BLOCK_TIME (25 * PP_MS)

bool pp_clock_watch_counts_cycles(const struct pp_clock_watch *watch)
{
    return watch->jumps < JUMPS_OF_A_HABIT;
}

static bool runs_steadily(const struct pp_clock_watch *watch)
{
    return !watch->stops_in_sleep && pp_clock_watch_counts_cycles(watch);
}

enum pp_clock_news pp_clock_watch_add(struct pp_clock_watch *watch, uint64_t before_ns, uint64_t after_ns,
                                      uint32_t count)
{
    watch->stops_in_sleep |= watch->seemed_to_stop;
    uint32_t cycles = count - watch->latest_count;
    uint64_t longest_ns = after_ns - watch->latest.before_ns;
    bool comparable = watch->has_latest && longest_ns < LONGEST_STEP;
    if (comparable && cycles > longest_ns * MOST_CYCLES_PER_NS) {
        watch->jumps++;
        watch->jumped_ns = after_ns;
        comparable = false;
    } else if (after_ns - watch->jumped_ns > TIME_TO_FORGET_JUMPS) {
        watch->jumps = 0;
    }
    watch->step_cycles = comparable ? cycles : 0;
    watch->step_ns = comparable ? after_ns - watch->latest.after_ns : 0;
    watch->step_ns -= PP_MIN(watch->halted_ns, watch->step_ns);
    watch->latest = (struct pp_cycle_reading){before_ns, after_ns, watch->latest.cycles + watch->step_cycles};
    watch->latest_count = count;
    watch->has_latest = true;

    if (pp_clock_watch_counts_cycles(watch))
        pp_awake_clock_add_cycles(&watch->awake, watch->step_cycles, watch->step_ns);
    else
        watch->awake.seconds = 0;
    if (!comparable || watch->halted_ns)
        pp_clock_meter_break(&watch->meter);
    bool consistent = !runs_steadily(watch) || pp_clock_meter_add(&watch->meter, watch->latest);
    return consistent ? PP_CLOCK_STEADY : PP_CLOCK_CHANGED;
}

bool pp_clock_watch_wants_blocks(const struct pp_clock_watch *watch)
{
    return !runs_steadily(watch) && !watch->given_hz && watch->inspections < BLOCKS_FOR_AN_ESTIMATE;
}

static size_t long_block_words(const struct pp_clock_watch *watch, const struct pp_run_context *run)
{
    enum {

        USUAL_WIRE_HZ = 1000000
    };
    if (watch->awake.long_blocks.count)
        return watch->awake.long_blocks.words;
    uint64_t wire_hz = run->probe->info.wire_hz ? run->probe->info.wire_hz : USUAL_WIRE_HZ;
    uint64_t words = wire_hz * LONG_BLOCK_TIME / PP_SECOND / PP_PROBE_CLOCKS_PER_READ;
    return (size_t)PP_MIN(PP_MAX(words, 2 * (uint64_t)SHORT_BLOCK_WORDS), PP_PROBE_MOST_WORDS);
}

static bool read_systick(struct pp_tick_meter *meter, struct pp_run_context *run, pp_error *err)
{
    uint32_t reload;
    if (!pp_probe_read_word(run->probe, SYST_RVR, &reload, err))
        return false;
    for (int i = 0; i < TICK_READINGS_AT_A_TIME; i++) {
        uint32_t value;
        uint64_t before_ns = pp_run_time(run);
        if (!pp_probe_read_word(run->probe, SYST_CVR, &value, err))
            return false;
        struct pp_tick_reading reading = {(before_ns + pp_run_time(run)) / 2, SYST_COUNT(value)};
        pp_tick_meter_add(meter, reading, SYST_COUNT(reload));
    }
    return true;
}

bool pp_clock_watch_inspect(struct pp_clock_watch *watch, struct pp_run_context *run, size_t words,
                            bool at_leisure, pp_error *err)
{
    bool timed = at_leisure && run->probe->info.block_reads && !runs_steadily(watch);
    bool is_long = timed && watch->inspections % 2;
    if (timed)
        words = is_long ? long_block_words(watch, run) : SHORT_BLOCK_WORDS;
    watch->inspections += !runs_steadily(watch);

    uint32_t counts[PP_PROBE_MOST_WORDS];
    uint64_t begin_ns = pp_run_time(run);
    if (!run->probe->ops->read_repeated(run->probe, DWT_CYCCNT, counts, words, err))
        return false;
    if (timed)
        pp_awake_clock_add_block(&watch->awake, counts, words, is_long, pp_run_time(run) - begin_ns);
    /* A halt looks the same, so this is believed only once the next reading has been taken. */
    for (size_t i = 1; i < words; i++)
        watch->seemed_to_stop |= counts[i] == counts[i - 1];
    bool wants_ticks =
        at_leisure && !runs_steadily(watch) && pp_tick_meter_wants_readings(&watch->awake.ticks);
    return !wants_ticks || read_systick(&watch->awake.ticks, run, err);
}

void pp_clock_watch_pause(struct pp_clock_watch *watch)
{
    watch->has_latest = false;
    watch->seemed_to_stop = false;
}

void pp_clock_watch_restart(struct pp_clock_watch *watch)
{
    *watch = (struct pp_clock_watch){.given_hz = watch->given_hz, .differs = watch->differs};
}

struct pp_clock_estimate pp_clock_watch_measured(const struct pp_clock_watch *watch)
{
    return runs_steadily(watch) ? watch->meter.estimate : pp_awake_clock_estimate(&watch->awake);
}

struct pp_clock_estimate pp_clock_watch_estimate(const struct pp_clock_watch *watch)
{
    return watch->given_hz ? (struct pp_clock_estimate){watch->given_hz, 0} : pp_clock_watch_measured(watch);
}

static void compare_with_given(struct pp_clock_watch *watch, struct pp_run_context *run)
{
    struct pp_clock_estimate measured = pp_clock_watch_measured(watch);
    if (!watch->given_hz || measured.hz <= 0 || measured.uncertainty > 0.005)
        return;
    bool differs = fabs(measured.hz / watch->given_hz - 1) > 0.03;
    if (differs && !watch->differs)
        PP_RUN_WARN(
            run, PP_WARN_CLOCK_DIFFERS,
            "--clock says %.4g MHz, but the cycle counter runs at %.3g MHz. Leave --clock out to go by the "
            "measured clock.",
            watch->given_hz / 1e6, measured.hz / 1e6);
    watch->differs |= differs;
}

void pp_clock_watch_announce(struct pp_clock_watch *watch, struct pp_run_context *run)
{
    compare_with_given(watch, run);
    struct pp_clock_estimate estimate = pp_clock_watch_estimate(watch);
    if (estimate.hz < 1 || estimate.hz > UINT32_MAX || estimate.uncertainty > 0.25) {
        /* What was announced before the counter was seen to stop is far too low. */
        if (watch->stops_in_sleep && watch->announced.hz > 0)
            pp_event_list_add(&run->events, PP_EVENT_CLOCK, pp_run_time(run), 0, 0);
        if (watch->stops_in_sleep)
            watch->announced = (struct pp_clock_estimate){0};
        return;
    }
    bool moved = fabs(watch->announced.hz / estimate.hz - 1) > fmax(estimate.uncertainty / 8, 2e-5);
    if (!moved && estimate.uncertainty >= watch->announced.uncertainty * 0.75)
        return;
    watch->announced = estimate;
    pp_event_list_add(&run->events, PP_EVENT_CLOCK, pp_run_time(run), (uint32_t)llround(estimate.hz),
                      (uint16_t)ceil(estimate.uncertainty * 10000));
}
