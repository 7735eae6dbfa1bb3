#include "targets/cortex_m/capture.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/disruptions.h"
#include "targets/cortex_m/features.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/stopper.h"
#include "targets/cortex_m/swo_pilot.h"

#define LOOK_INTERVAL (50 * PP_MS)
#define EARLY_LOOK_INTERVAL (20 * PP_MS) /* Until SWO is heard, which waits for the clock to be measured. */
#define REVIEW_INTERVAL (500 * PP_MS)
#define GAP_INTERVAL (15 * PP_MS)
#define SLICE_TIME (4 * PP_MS) /* For side work, which keeps the probe's SWO buffer from being drained. */
#define TIME_TO_FLASH (150 * PP_MS) /* At the very least. */
#define CLOCK_KNOWN 0.01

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

/* How much must be set up again when the gap is over. */
enum damage {
    INTACT,
    PAUSED, /* Nothing, but there may be new firmware. */
    SET_UP_LOST,
};

struct pp_capture {
    struct pp_run_context run;
    struct pp_capture *next;
    enum pp_method method;
    struct pp_poller poller;
    struct pp_clock_watch clock;
    struct pp_swo_pilot swo;
    struct pp_flash_check flash;
    struct pp_disruptions disruptions;
    enum damage damage;
    bool prepared, follows;
    struct pp_features features;
    uint64_t next_review_ns;
    unsigned reviews, looks;
    unsigned tamperings, clock_changes; /* Since the last reset. */
    bool told_of_power, told_of_swo;
};

struct look {
    uint64_t before_ns, after_ns;
    uint32_t cycle_count;
    bool trace_enabled;  /* If not, the DWT reads as anything. */
    enum pp_gap trouble; /* 0 if the core has run undisturbed since the last look. */
};

struct pp_capture *pp_capture_new(struct pp_core *core, const struct pp_capture_options *options,
                                  pp_error *err)
{
    struct pp_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        pp_fail_memory(err);
        return NULL;
    }
    capture->run = (struct pp_run_context){
        .core = core,
        .probe = core->probe,
        .features = &capture->features,
        .flash = &capture->flash,
        .code = options->symbols ? pp_symbols_image(options->symbols) : (struct pp_image){0},
        .random = options->seed,
        .round_trip_ns = PP_SECOND,
    };
    capture->swo.events_only = options->method == PP_METHOD_PCSR && !core->next && !options->follows &&
                               pp_features_need_traced_events(&options->features);
    capture->method = capture->swo.events_only ? PP_METHOD_AUTO : options->method;
    capture->clock.given_hz = options->clock_hz;
    capture->swo.baud = options->baud;
    capture->swo.samples_per_s = capture->swo.events_only ? 0 : options->samples_per_s;
    capture->swo.keeps_samples =
        options->method == PP_METHOD_SWO || options->samples_per_s || options->features.task_hotspots;
    capture->damage = SET_UP_LOST;
    struct pp_batch notes = pp_event_list_batch(&core->notes, PP_TIMES_ESTIMATED, 0);
    pp_event_list_add_batch(&capture->run.events, &notes);
    if (!pp_poller_init(&capture->poller, &capture->run, options->symbols, err)) {
        pp_capture_free(capture);
        return NULL;
    }
    capture->follows = options->follows;
    capture->run.start_ns = options->follows ? options->follows->run.start_ns : pp_probe_now_ns(core->probe);
    struct pp_feature_request request = options->features;
    request.halted_pcs = capture->poller.unused = options->method == PP_METHOD_HALT;
    if (request.halted_pcs)
        capture->method = PP_METHOD_PCSR;
    const struct pp_feature_setup setup = {&capture->run, &request, options->symbols};
    if (!pp_features_start(&capture->features, &setup, err)) {
        pp_capture_free(capture);
        return NULL;
    }

    if (options->follows)
        options->follows->next = capture;
    return capture;
}

struct pp_capture *pp_capture_next(const struct pp_capture *capture)
{
    return capture->next;
}

void pp_capture_free(struct pp_capture *capture)
{
    if (!capture)
        return;
    pp_poller_free(&capture->poller);
    pp_features_free(&capture->features);
    pp_swo_stream_free(&capture->swo.stream);
    pp_event_list_free(&capture->run.events);
    free(capture);
}

uint64_t pp_capture_time_ns(struct pp_capture *capture)
{
    return pp_run_time(&capture->run);
}

/* DHCSR is read last, so that it vouches for everything before it. */
static bool look_at_core(struct pp_capture *capture, struct look *look, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    const uint32_t addresses[] = {DWT_CYCCNT, DEMCR, DHCSR};
    uint32_t words[3] = {0};
    size_t first = run->core->has_cycle_counter ? 0 : 1;
    look->before_ns = pp_run_time(run);
    if (!run->probe->ops->read_list(run->probe, addresses + first, words + first, 3 - first, err))
        return false;
    look->after_ns = pp_run_time(run);
    look->cycle_count = words[0];
    run->round_trip_ns = PP_MIN(run->round_trip_ns, look->after_ns - look->before_ns);

    look->trace_enabled = words[1] & DEMCR_TRCENA;

    uint32_t status = run->status_bits | words[2];
    capture->disruptions.locked_up = status & DHCSR_S_LOCKUP;
    unsigned news = run->probe->ops->take_news ? run->probe->ops->take_news(run->probe) : 0;
    run->status_bits = 0;
    /* A reset from before the run is still flagged, and is nothing to report. */
    bool reset = capture->prepared && (status & DHCSR_S_RESET_ST || news & PP_NEWS_RESET);
    bool halted = status & (DHCSR_S_HALT | DHCSR_S_LOCKUP) || news & PP_NEWS_HALT;
    look->trouble = reset ? PP_GAP_RESET : halted ? PP_GAP_HALTED : 0;
    return true;
}

static void disrupt(struct pp_capture *capture, enum pp_gap cause)
{
    pp_disruptions_open(&capture->disruptions, &capture->run, cause);
    if (cause == PP_GAP_RESET)
        capture->tamperings = capture->clock_changes = 0;
    capture->damage = PP_MAX(capture->damage, cause == PP_GAP_HALTED ? PAUSED : SET_UP_LOST);
    if (capture->damage == SET_UP_LOST)
        pp_swo_stream_abandon(&capture->swo.stream, &capture->run);
}

/* Sets `*changed` to a register that any sampling needs and that no longer holds what we wrote, or to 0. */
static bool check_preparation(struct pp_capture *capture, uint32_t *changed, pp_error *err)
{
    struct pp_core *core = capture->run.core;
    const uint32_t addresses[] = {DEMCR, DWT_CTRL};
    uint32_t words[2];
    if (!core->probe->ops->read_list(core->probe, addresses, words, 2, err))
        return false;
    bool counter_stopped = core->has_cycle_counter && !(words[1] & DWT_CTRL_CYCCNTENA);
    *changed = !(words[0] & DEMCR_TRCENA) ? DEMCR : counter_stopped ? DWT_CTRL : 0;
    return *changed || pp_journal_check(core->journal, PP_CHANGE_ACCESS, changed, err);
}

/* A counter that does not run steadily is timed by reads on the wire, whose clock must then stay as it is. */
static bool tune_wire(struct pp_capture *capture, pp_error *err)
{
    const struct pp_clock_watch *watch = &capture->clock;
    struct pp_probe *probe = capture->run.probe;
    struct pp_clock_estimate clock = pp_clock_watch_estimate(watch);
    bool steady = !watch->stops_in_sleep && pp_clock_watch_counts_cycles(watch);
    bool known = watch->given_hz || (steady && clock.hz < UINT32_MAX && clock.uncertainty <= CLOCK_KNOWN);
    return capture->follows || !probe->ops->tune_wire ||
           probe->ops->tune_wire(probe, known ? (uint32_t)clock.hz : 0, err);
}

static bool set_up(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    uint32_t changed = 0;
    if ((capture->prepared && !check_preparation(capture, &changed, err)) ||
        !pp_swo_stream_close(&capture->swo.stream, run, err) || !pp_features_undo(&capture->features, err))
        return false;
    if ((changed && !pp_core_undo(run->core, 0, err)) ||
        ((changed || !capture->prepared) && !pp_core_prepare(run->core, err)) ||
        !pp_features_set_up(&capture->features, err))
        return false;

    struct pp_clock_estimate former = pp_clock_watch_measured(&capture->clock);
    if (former.hz > 0 && former.uncertainty <= CLOCK_KNOWN)
        capture->disruptions.former_hz = former.hz;
    pp_clock_watch_restart(&capture->clock);
    if (capture->prepared)
        pp_swo_pilot_start_over(&capture->swo, run);
    if (capture->method != PP_METHOD_PCSR)
        pp_swo_pilot_check_means(&capture->swo, run);
    capture->prepared = true;
    capture->told_of_swo = false;
    capture->reviews = 0;
    capture->next_review_ns = 0;
    return tune_wire(capture, err);
}

/* Nothing is written until the core runs again: another debugger may be flashing it. */
static bool recover(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    const struct pp_probe_ops *ops = run->probe->ops;
    enum pp_gap gap = capture->disruptions.open_gap;
    struct look look;
    if ((gap == PP_GAP_NO_TARGET && ops->reconnect && !ops->reconnect(run->probe, err)) ||
        !pp_stopper_settle(run, err) || !look_at_core(capture, &look, err) ||
        !pp_swo_stream_discard(&capture->swo.stream, run, err))
        return false;
    if (look.trouble) {
        disrupt(capture, look.trouble);
        return ops->wait(run->probe, GAP_INTERVAL, err);
    }
    if (capture->damage == SET_UP_LOST && !set_up(capture, err))
        return false;
    bool brief_halt = gap == PP_GAP_HALTED && capture->damage == PAUSED &&
                      pp_run_time(run) - capture->disruptions.opened_ns < TIME_TO_FLASH;
    if (gap && gap != PP_GAP_CLOCK_CHANGE && !brief_halt)
        pp_flash_check_restart(&capture->flash);
    pp_clock_watch_pause(&capture->clock);
    pp_swo_pilot_resume(&capture->swo, run);
    capture->damage = INTACT;
    pp_disruptions_close(&capture->disruptions, run);
    return true;
}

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

/* Firmware and other tools write these registers too, and a brief loss of power clears them. */
static bool find_tampering(struct pp_capture *capture, uint32_t *changed, pp_error *err)
{
    struct pp_core *core = capture->run.core;
    const struct pp_swo_stream *stream = &capture->swo.stream;
    if (!check_preparation(capture, changed, err) ||
        (!*changed && !pp_journal_check(core->journal, PP_CHANGE_FEATURE, changed, err)))
        return false;
    if (*changed || !stream->open)
        return true;
    if (!pp_chip_check_block_clocks(&core->chip, core->probe, core->journal, changed, err) ||
        (!*changed && !pp_journal_check(core->journal, PP_CHANGE_SAMPLING, changed, err)) ||
        (!*changed && !pp_journal_check(core->journal, PP_CHANGE_OUTPUT, changed, err)))
        return false;
    pp_error cause;
    if (*changed || !stream->link.borrowed_pin || pp_swo_output_check_pin(core, &cause))
        return true;
    if (cause.code != PP_E_UNSUPPORTED)
        return pp_pass_on(err, &cause);
    return pp_swo_pilot_give_up(&capture->swo, &capture->run, PP_WARN_SWO_UNAVAILABLE, err,
                                "SWO was stopped: %s.", cause.message);
}

static bool review(struct pp_capture *capture, uint32_t *changed, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    if (!pp_poller_review(&capture->poller, run, &run->status_bits, err) ||
        (capture->poller.sites.flag_seen && !capture->clock.stops_in_sleep && !inspect_clock(capture, err)) ||
        !pp_swo_stream_drain(&capture->swo.stream, run, err) ||
        (capture->reviews && !find_tampering(capture, changed, err)))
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
    disrupt(capture, PP_GAP_SETTINGS_CHANGED);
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
        disrupt(capture, PP_GAP_CLOCK_CHANGE);
        return true;
    }
    /* Polled samples are right at any clock, so they need no gap. */
    struct pp_clock_estimate former = pp_clock_watch_measured(&capture->clock);
    if (former.uncertainty <= CLOCK_KNOWN)
        capture->disruptions.former_hz = former.hz;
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

static bool sample(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    uint32_t changed = 0;
    struct look look;
    run->may_stop = capture->looks++ % LOOKS_PER_UNSTOPPED_ONE != 1 && capture->looks > 1;
    if ((pp_run_time(run) >= capture->next_review_ns && !review(capture, &changed, err)) ||
        !do_side_work(capture, err) || !poll_until_next_look(capture, err) ||
        !look_at_core(capture, &look, err) || !pp_swo_stream_drain(&capture->swo.stream, run, err))
        return false;
    capture->clock.halted_ns = run->halted_ns;
    run->halted_ns = 0;
    if (look.trouble)
        disrupt(capture, look.trouble);
    else if (changed || !look.trace_enabled)
        note_tampering(capture, look.trace_enabled ? changed : DEMCR);
    else if (run->core->has_cycle_counter &&
             pp_clock_watch_add(&capture->clock, look.before_ns, look.after_ns, look.cycle_count) ==
                 PP_CLOCK_CHANGED &&
             !weigh_clock_change(capture, err))
        return false;
    if (capture->damage != INTACT)
        return true;

    bool clock_suspect = false;
    if (wants_swo(capture) && !steer_swo(capture, &clock_suspect, err))
        return false;
    if (clock_suspect) {
        capture->clock_changes++;
        disrupt(capture, PP_GAP_CLOCK_CHANGE);
        return true;
    }
    capture->disruptions.confirmed_ns = look.after_ns;
    tell_findings(capture);
    return tune_wire(capture, err);
}

static bool check_a_method_is_left(const struct pp_capture *capture, pp_error *err)
{
    bool no_pcsr = pp_poller_absent(&capture->poller);
    bool no_swo = capture->method == PP_METHOD_PCSR || capture->swo.failure;
    if (no_pcsr && no_swo) {
        pp_fail(err, PP_E_UNSUPPORTED, "the PC cannot be polled, since DWT_PCSR reads 0 on this core%s",
                capture->swo.failure ? ", and SWO does not work either" : "");
        return pp_hint(err, "--method halt --allow-halt samples by stopping the core; %s%s",
                       capture->swo.failure ? "" : "or ",
                       capture->swo.failure ? capture->swo.reason : "leave out --method to try SWO");
    }
    if (capture->method != PP_METHOD_SWO || !capture->swo.failure)
        return true;

    /* The reason's first sentence is the cause, and the rest is advice. */
    const char *reason = capture->swo.reason;
    const char *advice = strstr(reason, ". ");
    pp_fail(err, PP_E_UNSUPPORTED, "%.*s", (int)(advice ? (size_t)(advice - reason) + 1 : strlen(reason)),
            reason);
    return pp_hint(err, "%s%sWithout --method swo the PC is polled instead.", advice ? advice + 2 : "",
                   advice ? " " : "");
}

static bool flush(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_event_list *events = &capture->run.events;
    for (size_t i = 0; i < events->count; i++)
        events->events[i].core = (uint8_t)capture->run.core->index;
    struct pp_batch batch = pp_event_list_batch(events, PP_TIMES_ESTIMATED, pp_run_time(&capture->run));
    sink.take(sink.context, &batch);
    pp_event_list_clear(events);
    return !events->out_of_memory || pp_fail_memory(err);
}

bool pp_capture_step(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_probe *probe = capture->run.probe;
    pp_error cause;
    if (!pp_core_select(capture->run.core, &cause) ||
        !(capture->damage == INTACT ? sample(capture, &cause) : recover(capture, &cause))) {
        if (cause.code != PP_E_TARGET)
            return pp_pass_on(err, &cause);
        capture->disruptions.loss = cause;
        disrupt(capture, PP_GAP_NO_TARGET);
        if (!probe->ops->wait(probe, GAP_INTERVAL, err))
            return false;
    }
    return flush(capture, sink, err) && check_a_method_is_left(capture, err);
}

bool pp_capture_finish(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    struct look look;
    if (!pp_core_select(run->core, err))
        return false;
    pp_stopper_settle(run, NULL); /* If not now, on detaching. */
    if (capture->damage == INTACT && capture->swo.stream.speaking && look_at_core(capture, &look, NULL) &&
        !look.trouble && pp_swo_stream_drain(&capture->swo.stream, run, NULL)) {
        pp_clock_watch_add(&capture->clock, look.before_ns, look.after_ns, look.cycle_count);
        pp_swo_pilot_settle(&capture->swo, run, &capture->clock);
        pp_swo_stream_end_events(&capture->swo.stream, run, NULL);
    }
    bool finished = capture->damage != INTACT || pp_features_finish(&capture->features, err);
    return flush(capture, sink, err) && pp_swo_stream_close(&capture->swo.stream, run, err) && finished;
}

struct pp_capture_findings pp_capture_findings(const struct pp_capture *capture)
{
    const struct pp_swo_stream *stream = &capture->swo.stream;
    struct pp_clock_estimate clock = pp_clock_watch_measured(&capture->clock);
    return (struct pp_capture_findings){
        .gap = capture->disruptions.open_gap,
        .clock_hz = clock.uncertainty <= 0.25 ? clock.hz : 0,
        .clock_uncertainty = clock.uncertainty,
        .clock_stops_in_sleep = capture->clock.stops_in_sleep,
        .polled_samples = capture->poller.samples,
        .pcsr_absent = pp_poller_absent(&capture->poller),
        .swo_works = stream->speaking,
        .baud = stream->link.baud,
        .period_cycles = stream->period_cycles,
        .swo_failure = capture->swo.failure ? capture->swo.reason : NULL,
        .flash = &capture->flash,
    };
}
