/* capture_sampling.c: a step while the core runs undisturbed: polling, SWO, the clock and side work. */
#include "base/array.h"
#include "targets/cortex_m/capture_state.h"
#include "targets/cortex_m/registers.h"

#define LOOK_INTERVAL (50 * PP_MS)
#define EARLY_LOOK_INTERVAL (20 * PP_MS) /* Until SWO is heard, which waits for the clock to be measured. */
#define REVIEW_INTERVAL (500 * PP_MS)
#define SLICE_TIME (4 * PP_MS) /* For side work, which keeps the probe's SWO buffer from being drained. */

enum {
    ROUND_TRIPS_BETWEEN_LOOKS = 6, /* On a slow probe, looking must not crowd out sampling. */
    ROUND_TRIPS_BETWEEN_COSTLY_LOOKS = 32,
    ROUND_TRIPS_BETWEEN_REVIEWS = 60,
    EARLY_REVIEWS = 3,
    LOOKS_PER_UNSTOPPED_ONE =
        4, /* The cycle counter pauses in a stop, so the clock needs spells with none. */
    MOST_TAMPERINGS = 8,
    MOST_CLOCK_CHANGES = 5,
};

static bool wants_swo(const struct pp_capture *capture)
{
    return capture->method != PP_METHOD_PCSR && !capture->swo.failure;
}

static size_t slice_words(const struct pp_capture *capture)
{
    const struct pp_swo_stream *stream = &capture->swo.stream;
    uint64_t leeway_ns = stream->open ? pp_swo_stream_leeway_ns(stream, &capture->run) : SLICE_TIME;
    return pp_poller_reads_in(&capture->poller, PP_MIN(leeway_ns, SLICE_TIME));
}

static bool inspect_clock(struct pp_capture *capture, pp_error *err)
{
    /* Single reads seldom fall in the same short sleep, and once SWO is fetched between them, never. */
    enum {
        READS_TO_CATCH_A_STOP = 32
    };
    bool last_chance = wants_swo(capture) && !capture->swo.stream.open && !capture->clock.stops_in_sleep;
    size_t words = PP_MAX(slice_words(capture), last_chance ? (size_t)READS_TO_CATCH_A_STOP : 0);
    return !capture->run.core->has_cycle_counter ||
           pp_clock_watch_inspect(&capture->clock, &capture->run, words, !capture->swo.stream.open, err);
}

static bool review(struct pp_capture *capture, uint32_t *changed, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    if (!pp_poller_review(&capture->poller, run, &run->status_bits, err) ||
        (capture->poller.sites.flag_seen && !capture->clock.stops_in_sleep && !inspect_clock(capture, err)) ||
        !pp_swo_stream_drain(&capture->swo.stream, run, err) ||
        (capture->reviews && !pp_capture_find_tampering(capture, changed, err)))
        return false;
    uint64_t interval_ns = PP_MAX(REVIEW_INTERVAL, ROUND_TRIPS_BETWEEN_REVIEWS * run->round_trip_ns);
    capture->next_review_ns = pp_run_time(run) + (++capture->reviews < EARLY_REVIEWS ? 0 : interval_ns);
    return true;
}

static uint64_t look_interval(const struct pp_capture *capture)
{
    const struct pp_run_context *run = &capture->run;
    if (wants_swo(capture) && !capture->swo.stream.speaking && !capture->clock.stops_in_sleep)
        return EARLY_LOOK_INTERVAL;
    uint64_t interval_ns = PP_MAX(LOOK_INTERVAL, ROUND_TRIPS_BETWEEN_LOOKS * run->round_trip_ns);
    if (wants_swo(capture) || !run->probe->info.block_reads)
        return interval_ns;
    /* When polling in blocks, a look that takes a round trip for each word costs hundreds of samples. */
    return PP_MAX(interval_ns,
                  PP_MIN(ROUND_TRIPS_BETWEEN_COSTLY_LOOKS * run->round_trip_ns, 2 * LOOK_INTERVAL));
}

static bool step_features(struct pp_capture *capture, pp_error *err)
{
    const struct pp_swo_stream *stream = &capture->swo.stream;
    enum pp_trace_state trace = stream->speaking     ? PP_TRACE_FLOWING
                                : wants_swo(capture) ? PP_TRACE_STARTING
                                                     : PP_TRACE_ABSENT;
    return pp_features_step(&capture->features, trace,
                            stream->open ? pp_swo_stream_leeway_ns(stream, &capture->run) : LOOK_INTERVAL,
                            err);
}

static bool poll_until_next_look(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    struct pp_swo_stream *stream = &capture->swo.stream;
    enum pp_poll_mode mode = stream->open         ? PP_POLL_BESIDE_SWO
                             : wants_swo(capture) ? PP_POLL_BEFORE_SWO
                                                  : PP_POLL_ALONE;
    uint64_t end_ns = pp_run_time(run) + look_interval(capture);
    do {
        struct pp_burst burst;
        if (!pp_poller_burst(&capture->poller, run, mode, pp_swo_stream_leeway_ns(stream, run), &burst,
                             err) ||
            !pp_swo_stream_drain(stream, run, err) || !step_features(capture, err))
            return false;
        if (burst.reads)
            pp_awake_clock_add_burst(&capture->clock.awake, burst.reads, burst.awake_reads);
    } while (pp_run_time(run) < end_ns);
    return true;
}

static bool do_side_work(struct pp_capture *capture, pp_error *err)
{
    bool wants_blocks = pp_clock_watch_wants_blocks(&capture->clock) && !capture->swo.stream.open;
    /* A counter that stops in sleep, and has not been caught at it yet, is one reason for silence. */
    bool doubts_counter = capture->swo.stream.open && !capture->swo.stream.speaking &&
                          capture->poller.sites.flag_seen && !capture->clock.stops_in_sleep;
    if ((wants_blocks || doubts_counter) && !inspect_clock(capture, err))
        return false;
    /* The first batch goes out without waiting for this. */
    return !capture->disruptions.confirmed_ns ||
           pp_flash_check_step(&capture->flash, &capture->run, 2 * slice_words(capture), err);
}

static void note_tampering(struct pp_capture *capture, uint32_t changed)
{
    char name[32];
    capture->tamperings++;
    PP_RUN_WARN(&capture->run, PP_WARN_SETTINGS_CHANGED,
                "The firmware or another tool changed %s during the run, so sampling was set up again.",
                pp_register_name(changed, name));
    pp_capture_disrupt(capture, PP_GAP_SETTINGS_CHANGED);
}

/* A counter that stops in sleep also reads as another clock, so that is ruled out first. */
static bool weigh_clock_change(struct pp_capture *capture, pp_error *err)
{
    bool sleeps = capture->poller.sites.flag_seen || capture->poller.sleep_samples;
    if (sleeps && !inspect_clock(capture, err))
        return false;
    if (capture->clock.seemed_to_stop)
        return true;
    capture->clock_changes++;
    if (capture->swo.stream.open) {
        pp_capture_disrupt(capture, PP_GAP_CLOCK_CHANGE);
        return true;
    }
    /* Polled samples are right at any clock, so they need no gap. */
    struct pp_clock_estimate former = pp_clock_watch_measured(&capture->clock);
    pp_disruptions_keep_clock(&capture->disruptions, former.hz, former.uncertainty);
    pp_clock_watch_restart(&capture->clock);
    if (capture->swo.failure == PP_WARN_SWO_GARBLED || !capture->swo.failure)
        pp_swo_pilot_start_over(&capture->swo, &capture->run);
    return true;
}

static void tell_findings(struct pp_capture *capture)
{
    struct pp_run_context *run = &capture->run;
    pp_clock_watch_announce(&capture->clock, run);
    struct pp_clock_estimate clock = pp_clock_watch_measured(&capture->clock);
    if (clock.hz > 0 && clock.uncertainty <= CLOCK_KNOWN)
        pp_disruptions_note_clock(&capture->disruptions, run, clock.hz);
    if (!capture->told_of_power && capture->poller.sites.flag_seen) {
        capture->told_of_power = true;
        PP_RUN_WARN(run, PP_WARN_POWER_DRAW,
                    "The firmware sleeps. A debugger keeps clocks running that sleep would stop, so do not "
                    "measure the "
                    "board's current while one is attached.");
    }
    if (!wants_swo(capture))
        pp_features_lose_trace(&capture->features, capture->swo.failure
                                                       ? capture->swo.reason
                                                       : "Leave out --method pcsr, and choose one core.");
    if (!capture->told_of_swo && capture->swo.failure && capture->method == PP_METHOD_AUTO) {
        capture->told_of_swo = true;
        PP_RUN_WARN(run, capture->swo.failure, "%s The PC is polled instead.", capture->swo.reason);
    }
}

static bool steer_swo(struct pp_capture *capture, bool *clock_suspect, pp_error *err)
{
    const char *why =
        capture->tamperings >= MOST_TAMPERINGS
            ? "its settings keep being changed by the firmware or another tool"
        : capture->clock_changes >= MOST_CLOCK_CHANGES
            ? "the core clock, and with it the baud rate, keeps changing, as it does around a stop mode"
            : NULL;
    if (why)
        return pp_swo_pilot_give_up(&capture->swo, &capture->run, PP_WARN_SWO_UNAVAILABLE, err,
                                    "SWO cannot be used: %s.", why);
    return pp_swo_pilot_steer(&capture->swo, &capture->run, &capture->clock, &capture->poller, clock_suspect,
                              err);
}

bool pp_capture_sample(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    uint32_t changed = 0;
    struct pp_look look;
    run->may_stop = capture->looks++ % LOOKS_PER_UNSTOPPED_ONE != 1 && capture->looks > 1;
    if ((pp_run_time(run) >= capture->next_review_ns && !review(capture, &changed, err)) ||
        !do_side_work(capture, err) || !poll_until_next_look(capture, err) ||
        !pp_capture_look(capture, &look, err) || !pp_swo_stream_drain(&capture->swo.stream, run, err))
        return false;
    capture->clock.halted_ns = run->halted_ns;
    run->halted_ns = 0;
    if (look.trouble)
        pp_capture_disrupt(capture, look.trouble);
    else if (changed || !look.trace_enabled)
        note_tampering(capture, look.trace_enabled ? changed : DEMCR);
    else if (run->core->has_cycle_counter &&
             pp_clock_watch_add(&capture->clock, look.before_ns, look.after_ns, look.cycle_count) ==
                 PP_CLOCK_CHANGED &&
             !weigh_clock_change(capture, err))
        return false;
    if (capture->damage != PP_DAMAGE_NONE)
        return true;

    bool clock_suspect = false;
    if (wants_swo(capture) && !steer_swo(capture, &clock_suspect, err))
        return false;
    if (clock_suspect) {
        capture->clock_changes++;
        pp_capture_disrupt(capture, PP_GAP_CLOCK_CHANGE);
        return true;
    }
    capture->disruptions.confirmed_ns = look.after_ns;
    tell_findings(capture);
    return pp_capture_tune_wire(capture, err);
}
