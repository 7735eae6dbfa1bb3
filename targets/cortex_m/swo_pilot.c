#include "targets/cortex_m/swo_pilot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/features.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/swo_budget.h"
#include "targets/cortex_m/swo_plan.h"

#define CLOCK_GOOD_ENOUGH 0.02 /* A UART bears about 5%. */
#define CLOCK_WORTH_A_TRY 0.06 /* The bounds of a steady counter are far wider than its usual error. */
#define CLOCK_TIMEOUT (3 * PP_SECOND)
#define SILENCE_TIMEOUT PP_SECOND
#define LOSS_WINDOW (300 * PP_MS)
#define TIME_TO_TAKE_EFFECT (100 * PP_MS) /* Until then, overflows may be from before a change. */
#define BEARABLE_CHIP_LOSS 0.02
#define BEARABLE_PROBE_LOSS 0.05
#define SETTLED_TIME (5 * PP_SECOND)

enum {
    SAMPLES_DUE_IN_SILENCE =
        200, /* Fewer, and a core that sleeps with its clock stopped may just have sent none. */
    CYCLES_LIKE_A_SAMPLE = 1 << 20, /* Without samples, silence is a dozen sync packets that did not come. */
    BAD_WINDOWS_OF_A_SLOW_PROBE = 4,
    POLLED_SLEEPS_THAT_SWO_WOULD_SHOW = 200,
};

/* What the trace clock may be, as a multiple of the measured one, when the bytes are garbage. */
enum {
    AS_MEASURED,
    AS_IF_STOPPED_IN_SLEEP
};
static const double clock_guesses[] = {[AS_MEASURED] = 1, [AS_IF_STOPPED_IN_SLEEP] = 0, 0.5, 2, 0.25};

bool pp_swo_pilot_give_up(struct pp_swo_pilot *pilot, struct pp_run_context *run, enum pp_warning failure,
                          pp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pilot->reason, sizeof pilot->reason, format, arguments);
    va_end(arguments);
    pilot->failure = failure;
    return pp_swo_stream_close(&pilot->stream, run, err);
}

static bool rule_out(struct pp_swo_pilot *pilot, struct pp_run_context *run, const char *why, pp_error *err)
{
    return pp_swo_pilot_give_up(pilot, run, PP_WARN_SWO_UNAVAILABLE, err, "SWO cannot be used: %s.", why);
}

const char *pp_swo_chip_obstacle(const struct pp_core *core)
{
    if (!core->has_trace_packets)
        return "this core has no trace unit that sends PC samples";
    if (core->chip_known && !core->chip.swo_pin[0])
        return "this chip has no SWO pin";
    if (core->chip.swo_obstacle[0])
        return core->chip.swo_obstacle;
    if (core->index)
        return "only the chip's first core is routed to the SWO pin";
    if (core->lacks_tpiu)
        return "the core's ROM table lists no TPIU; a chip file can name a separate SWO block";
    if (!core->has_cycle_counter)
        return "the cycle counter, which times the samples, does not start (is the DWT locked?)";
    return NULL;
}

const char *pp_swo_obstacle(const struct pp_core *core)
{
    const char *obstacle = pp_swo_chip_obstacle(core);
    return obstacle || core->probe->info.swo_usual_baud ? obstacle : core->probe->info.swo_obstacle;
}

void pp_swo_pilot_check_means(struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    const char *obstacle = pp_swo_obstacle(run->core);
    if (obstacle)
        rule_out(pilot, run, obstacle, NULL);
}

void pp_swo_pilot_start_over(struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    /* Firmware that keeps changing its clock gets longer and longer to show that it has stopped doing so. */
    uint64_t now_ns = pp_run_time(run);
    bool had_settled = now_ns - pilot->not_before_ns > SETTLED_TIME && now_ns > pilot->not_before_ns;
    pilot->patience_ns = had_settled ? 0 : PP_MIN(pilot->patience_ns * 3 / 2 + 20 * PP_MS, SETTLED_TIME / 2);
    pilot->not_before_ns = now_ns + pilot->patience_ns;
    pilot->failure = 0;
    pp_features_regain_trace(run->features);
    pilot->guess = AS_MEASURED;
    pilot->tick_guess = 0;
}

void pp_swo_pilot_resume(struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    pilot->heard_ns = pp_run_time(run);
    if (!pilot->stream.open)
        pilot->not_before_ns = PP_MAX(pilot->not_before_ns, pilot->heard_ns);
}

static void open_window(struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    pilot->window_ns = pp_run_time(run);
    pilot->window_due = pilot->window_lost_in_chip = pilot->window_lost_in_probe = 0;
}

static void warn_of_rate(const struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    const struct pp_swo_stream *stream = &pilot->stream;
    double rate = (double)stream->settings.core_hz / stream->period_cycles;
    double load = pp_swo_link_load(stream->settings.core_hz, stream->link.baud, stream->period_cycles);
    uint32_t fitting;
    if (load > 1 && pp_swo_plan_period(stream->settings.core_hz, stream->link.baud, &fitting, NULL))
        PP_RUN_WARN(run, PP_WARN_RATE,
                    "%.0f samples a second need %.1f times what %" PRIu32
                    " baud carries. --rate %.0f (a period of "
                    "%" PRIu32 " cycles) would fit.",
                    rate, load, stream->link.baud, (double)stream->settings.core_hz / fitting, fitting);
    else if (fabs(rate / pilot->samples_per_s - 1) > 0.25)
        PP_RUN_WARN(run, PP_WARN_RATE,
                    "The nearest rate that the DWT can do at this clock is %.0f samples a second.", rate);
}

static bool drop_tick_guess(struct pp_swo_pilot *pilot, struct pp_run_context *run, pp_error *err)
{
    pilot->tick_guess++;
    return pp_swo_stream_close(&pilot->stream, run, err);
}

static bool start(struct pp_swo_pilot *pilot, struct pp_run_context *run, const struct pp_clock_watch *clock,
                  const struct pp_poller *poller, pp_error *err)
{
    struct pp_clock_estimate estimate = pp_clock_watch_estimate(clock);
    uint64_t now_ns = pp_run_time(run);
    if (now_ns < pilot->not_before_ns)
        return true;
    /* SWO confirms a clock far sooner than the polled samples of a core that hardly wakes. */
    bool unknown = estimate.hz < 1 ||
                   estimate.uncertainty > (clock->stops_in_sleep ? CLOCK_GOOD_ENOUGH : CLOCK_WORTH_A_TRY);
    double candidate_hz = pp_tick_meter_candidate_hz(&clock->awake.ticks, pilot->tick_guess);
    pilot->trying_ticks = unknown && candidate_hz > 0 && !run->core->chip.trace_hz;
    if (pilot->trying_ticks) {
        estimate.hz = candidate_hz;
    } else if (unknown) {
        bool hopeless = !clock->stops_in_sleep && now_ns - pilot->not_before_ns > CLOCK_TIMEOUT;
        return !hopeless ||
               rule_out(pilot, run,
                        "the clock could not be measured, because the cycle counter stands still or the "
                        "firmware keeps rewriting it; give it with --clock",
                        err);
    }

    bool for_sleep = pilot->guess == AS_IF_STOPPED_IN_SLEEP;
    pilot->guess_factor =
        for_sleep ? 1 / fmax(pp_awake_clock_load(&clock->awake), 1e-3) : clock_guesses[pilot->guess];
    double trace_hz;
    if (!pp_chip_trace_hz(&run->core->chip, run->probe, estimate.hz, &trace_hz, err))
        return false;
    const struct pp_swo_settings settings = {
        .core_hz = (uint32_t)fmin(estimate.hz * (for_sleep ? pilot->guess_factor : 1), UINT32_MAX),
        .trace_hz = (uint32_t)fmin(trace_hz * pilot->guess_factor, UINT32_MAX),
        .baud = pilot->baud,
        .samples_per_s = pilot->samples_per_s,
        .keeps_samples = pilot->keeps_samples,
        .events_only = pilot->events_only,
    };
    pp_error cause;
    if (!pp_swo_stream_open(&pilot->stream, run, &settings, &cause)) {
        if (cause.code != PP_E_UNSUPPORTED)
            return pp_pass_on(err, &cause);
        return pilot->trying_ticks ? drop_tick_guess(pilot, run, err)
                                   : rule_out(pilot, run, cause.message, err);
    }
    pilot->opened_hz = estimate.hz;
    pilot->opened_ns = pilot->heard_ns = pp_run_time(run);
    pilot->took_counter_for_clock = !clock->stops_in_sleep && !clock->given_hz && !for_sleep;
    pilot->heard_samples = 0;
    pilot->due_unheard = 0;
    pilot->unclocked_ns = 0;
    pilot->polled_sleep_at_open = poller->sleep_samples;
    pilot->judged_overflows = 0;
    pilot->bad_windows = 0;
    open_window(pilot, run);
    if (pilot->samples_per_s)
        warn_of_rate(pilot, run);
    return true;
}

static bool try_next_guess(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                           const struct pp_clock_watch *clock, pp_error *err)
{
    const struct pp_swo_stream *stream = &pilot->stream;
    if (pilot->trying_ticks)
        return drop_tick_guess(pilot, run, err);
    if (pilot->guess == AS_MEASURED)
        snprintf(pilot->first_garbage, sizeof pilot->first_garbage,
                 "at %" PRIu32 " baud from a %.4g MHz trace clock: %s", stream->link.baud,
                 stream->settings.trace_hz / 1e6, pp_trace_diagnosis(stream->decoder));
    pilot->guess++;
    bool may_stop_unseen = !clock->stops_in_sleep && !clock->given_hz && !run->core->chip.trace_hz &&
                           pp_awake_clock_load(&clock->awake) < 1 - CLOCK_GOOD_ENOUGH;
    pilot->guess += pilot->guess == AS_IF_STOPPED_IN_SLEEP && !may_stop_unseen;
    if (pilot->guess < PP_COUNT(clock_guesses))
        return pp_swo_stream_close(&pilot->stream, run, err);
    return pp_swo_pilot_give_up(
        pilot, run, PP_WARN_SWO_GARBLED, err,
        "SWO gives only garbage %s. Half, double and a quarter of that clock were no better. %s",
        pilot->first_garbage,
        clock->given_hz                  ? "Check --clock, or leave it out."
        : run->probe->info.swo_advice[0] ? run->probe->info.swo_advice
                                         : "Check the SWO wire and its ground, or try a lower --baud.");
}

static bool give_up_on_silence(struct pp_swo_pilot *pilot, struct pp_run_context *run, pp_error *err)
{
    const struct pp_core *core = run->core;
    struct pp_trace_status status = pp_trace_status(pilot->stream.decoder);
    const char *pin = core->chip_known ? core->chip.swo_pin : "usually shared with TDO";
    if (pilot->heard_samples)
        return pp_swo_pilot_give_up(
            pilot, run, PP_WARN_SWO_SILENT, err,
            "SWO fell silent after %.1f s, though the core runs and trace is on. The firmware "
            "may have taken the SWO pin (%s), or its wire come loose.",
            (double)(pilot->heard_ns - pilot->opened_ns) / 1e9, pin);
    if (pilot->trying_ticks)
        return drop_tick_guess(pilot, run, err);
    if (status.packets > 10)
        return pp_swo_pilot_give_up(
            pilot, run, PP_WARN_SWO_SILENT, err,
            "SWO carries other packets but no PC samples: the chip may forbid non-invasive "
            "debug, or the firmware's prints may fill the link.");
    if (run->probe->info.swo_advice[0])
        return pp_swo_pilot_give_up(
            pilot, run, PP_WARN_SWO_SILENT, err,
            "The core runs and trace is on, but nothing comes from its SWO pin (%s). %s", pin,
            run->probe->info.swo_advice);
    return pp_swo_pilot_give_up(
        pilot, run, PP_WARN_SWO_SILENT, err,
        "The core runs and trace is on, but nothing reaches the probe. The SWO pin (%s) may not "
        "be wired to it, as on most ST-Link clones and on boards with an open solder bridge; or "
        "the firmware may use that pin%s.",
        pin, core->chip_known ? "" : "; or this chip may need set-up that only a chip file can give");
}

static void note_no_samples(const struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    PP_RUN_WARN(run, PP_WARN_SAMPLES_GAVE_WAY,
                "From %.1f s the SWO link, at %" PRIu32
                " baud, was left to the events, and the PC was polled. "
                "A higher --baud makes room for both.",
                (double)pp_run_time(run) / 1e9, pilot->stream.link.baud);
}

static void note_first_samples(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                               struct pp_clock_watch *clock)
{
    PP_RUN_WITHDRAW(run, PP_WARN_SWO_UNAVAILABLE);
    if (!pilot->stream.period_cycles && !pilot->events_only)
        note_no_samples(pilot, run);
    if (pilot->guess == AS_MEASURED && !run->core->chip.trace_hz)
        clock->awake.decoded_hz = pilot->stream.settings.core_hz;
    if (pilot->guess == AS_IF_STOPPED_IN_SLEEP)
        clock->stops_in_sleep = true;
    else if (pilot->guess != AS_MEASURED && !clock->given_hz)
        PP_RUN_WARN(run, PP_WARN_CLOCK_DIFFERS,
                    "SWO was garbage %s. It decodes with the trace clock taken as %.4g MHz, so that is used.",
                    pilot->first_garbage, pilot->stream.settings.trace_hz / 1e6);
}

static bool lower_rate_if_lossy(struct pp_swo_pilot *pilot, struct pp_run_context *run, pp_error *err)
{
    if (pilot->samples_per_s || pp_run_time(run) - pilot->window_ns < LOSS_WINDOW || pilot->window_due <= 0)
        return true;
    double chip_loss = pilot->window_lost_in_chip / pilot->window_due;
    double probe_loss = pilot->window_lost_in_probe / pilot->window_due;
    open_window(pilot, run);
    /* One stall of the host overruns the probe at any rate. */
    pilot->bad_windows = probe_loss > BEARABLE_PROBE_LOSS ? pilot->bad_windows + 1 : 0;
    if (chip_loss <= BEARABLE_CHIP_LOSS && pilot->bad_windows < BAD_WINDOWS_OF_A_SLOW_PROBE)
        return true;
    pilot->bad_windows = 0;

    struct pp_swo_stream *stream = &pilot->stream;
    double kept = fmax(1 - chip_loss - probe_loss, 0.25);
    uint32_t period = pp_swo_period_at_least((uint64_t)(stream->period_cycles * 1.1 / kept));
    if (period == stream->period_cycles)
        return true;
    PP_RUN_WARN(run, PP_WARN_RATE,
                "The %s could not keep up, so the rate was lowered to %.0f samples a second, and samples are "
                "weighted "
                "by the time that each stands for. --rate keeps it fixed.",
                chip_loss > BEARABLE_CHIP_LOSS ? "SWO link" : "probe",
                (double)stream->settings.core_hz / period);
    return pp_swo_stream_set_period(stream, run, period, err);
}

static void warn_of_full_link(struct pp_swo_pilot *pilot, struct pp_run_context *run)
{
    const struct pp_swo_stream *stream = &pilot->stream;
    if (pilot->told_of_full_link)
        return;
    pilot->told_of_full_link = true;
    PP_RUN_WARN(run, PP_WARN_LINK_FULL,
                "Events come faster than SWO can carry them at %" PRIu32 " baud, at least in bursts%s",
                stream->link.baud,
                stream->period_cycles
                    ? ". Leave out --rate and --method swo, so that PC samples can give way, or raise --baud."
                    : ", even with no PC samples. Raise --baud, or capture fewer kinds of event at once.");
}

static bool make_room_for_events(struct pp_swo_pilot *pilot, struct pp_run_context *run, uint64_t overflows,
                                 pp_error *err)
{
    struct pp_swo_stream *stream = &pilot->stream;
    bool overflowed = overflows > pilot->judged_overflows;
    pilot->judged_overflows = overflows;
    if (!overflowed || pp_run_time(run) < pilot->gave_way_ns + TIME_TO_TAKE_EFFECT)
        return true;
    uint32_t period = pp_swo_budget_next_period(stream->period_cycles);
    if (!stream->period_cycles || pilot->samples_per_s || (!period && pilot->keeps_samples)) {
        warn_of_full_link(pilot, run);
        return true;
    }
    if (!period)
        note_no_samples(pilot, run);
    open_window(pilot, run);
    pilot->gave_way_ns = pilot->window_ns;
    return pp_swo_stream_set_period(stream, run, period, err);
}

/* With the clock stopped no samples come, so the time asleep is the host's time less that of the cycles. */
static void report_unclocked_sleep(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                                   const struct pp_clock_watch *clock)
{
    double hz = pp_clock_watch_estimate(clock).hz;
    if (hz <= 0)
        hz = pilot->stream.settings.core_hz;
    pilot->unclocked_ns += (double)clock->step_ns - (double)clock->step_cycles / hz * 1e9;
    double whole_us = floor(pilot->unclocked_ns / PP_US);
    if (whole_us < 1)
        return;
    pilot->unclocked_ns -= whole_us * PP_US;
    pp_event_list_add(&run->events, PP_EVENT_UNCLOCKED_SLEEP, pp_run_time(run), (uint32_t)whole_us, 0);
}

static void account(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                    const struct pp_clock_watch *clock, bool last)
{
    struct pp_swo_stream *stream = &pilot->stream;
    bool counted = pp_clock_watch_counts_cycles(clock);
    if (clock->stops_in_sleep && counted && stream->speaking && stream->accounted.packets)
        report_unclocked_sleep(pilot, run, clock);
    struct pp_loss_count lost;
    struct pp_loss_step step =
        pp_swo_stream_account(stream, run, counted ? clock->step_cycles : 0, last, &lost);
    pilot->window_due += step.due;
    pilot->window_lost_in_chip += lost.in_chip;
    pilot->window_lost_in_probe += lost.in_probe;
    double due = stream->period_cycles ? step.due : (double)clock->step_cycles / CYCLES_LIKE_A_SAMPLE;
    pilot->due_unheard += counted ? due : SAMPLES_DUE_IN_SILENCE;
}

void pp_swo_pilot_settle(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                         const struct pp_clock_watch *clock)
{
    if (pilot->stream.decoder)
        account(pilot, run, clock, true);
}

/* The baud rate came from an early estimate of the clock, which has turned out too far off. */
static bool started_too_early(const struct pp_swo_pilot *pilot, const struct pp_clock_watch *clock)
{
    struct pp_clock_estimate estimate = pp_clock_watch_estimate(clock);
    if (clock->stops_in_sleep)
        return pilot->took_counter_for_clock && !pilot->stream.speaking;
    return estimate.hz > 0 && fabs(estimate.hz / pilot->opened_hz - 1) > CLOCK_GOOD_ENOUGH;
}

bool pp_swo_pilot_steer(struct pp_swo_pilot *pilot, struct pp_run_context *run, struct pp_clock_watch *clock,
                        const struct pp_poller *poller, bool *clock_suspect, pp_error *err)
{
    if (pilot->failure)
        return true;
    if (!run->probe->info.swo_usual_baud)
        return pp_swo_pilot_give_up(pilot, run, PP_WARN_SWO_UNAVAILABLE, err, "SWO ended at %.1f s: %s.",
                                    (double)pp_run_time(run) / 1e9, run->probe->info.swo_obstacle);
    if (!pilot->stream.open)
        return start(pilot, run, clock, poller, err);

    if (started_too_early(pilot, clock)) {
        pilot->guess = clock->stops_in_sleep ? AS_MEASURED : pilot->guess;
        return pp_swo_stream_close(&pilot->stream, run, err);
    }

    struct pp_trace_status status = pp_trace_status(pilot->stream.decoder);
    if (status.verdict == PP_TRACE_GARBAGE && !pilot->heard_samples)
        return try_next_guess(pilot, run, clock, err);
    /* A steady counter shows a change of clock by itself. */
    *clock_suspect = status.verdict == PP_TRACE_GARBAGE &&
                     (clock->stops_in_sleep || pp_run_time(run) - pilot->heard_ns > SILENCE_TIMEOUT / 2);
    account(pilot, run, clock, false);
    if (pp_swo_stream_heard(&pilot->stream) > pilot->heard_samples) {
        if (!pilot->heard_samples)
            note_first_samples(pilot, run, clock);
        pilot->heard_samples = pp_swo_stream_heard(&pilot->stream);
        pilot->heard_ns = pp_run_time(run);
        pilot->due_unheard = 0;
    } else if (!*clock_suspect && pp_run_time(run) - pilot->heard_ns > SILENCE_TIMEOUT &&
               pilot->due_unheard >= SAMPLES_DUE_IN_SILENCE) {
        return give_up_on_silence(pilot, run, err);
    }
    if (pilot->stream.period_cycles && status.samples > POLLED_SLEEPS_THAT_SWO_WOULD_SHOW &&
        !status.sleep_samples && poller->sites.flag_seen &&
        poller->sleep_samples - pilot->polled_sleep_at_open > POLLED_SLEEPS_THAT_SWO_WOULD_SHOW)
        clock->stops_in_sleep = true;
    return (!pilot->stream.carries_events || make_room_for_events(pilot, run, status.overflows, err)) &&
           lower_rate_if_lossy(pilot, run, err);
}
