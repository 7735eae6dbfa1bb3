/* capture_recovery.c: noticing that the target was disturbed, and setting it up, at first and again. */
#include "base/array.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/capture_state.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/stopper.h"

#define TIME_TO_FLASH (150 * PP_MS) /* At the very least. */

/* DHCSR is read last, so that it vouches for everything before it. */
bool pp_capture_look(struct pp_capture *capture, struct pp_look *look, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    const uint32_t addresses[] = {DWT_CYCCNT, DEMCR, PP_DHCSR};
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
    capture->disruptions.locked_up = status & PP_DHCSR_LOCKED_UP;
    unsigned news = run->probe->ops->take_news ? run->probe->ops->take_news(run->probe) : 0;
    run->status_bits = 0;
    /* A reset from before the run is still flagged, and is nothing to report. */
    bool reset = capture->prepared && (status & PP_DHCSR_WAS_RESET || news & PP_NEWS_RESET);
    bool halted = status & (PP_DHCSR_HALTED | PP_DHCSR_LOCKED_UP) || news & PP_NEWS_HALT;
    look->trouble = reset ? PP_GAP_RESET : halted ? PP_GAP_HALTED : 0;
    return true;
}

void pp_capture_disrupt(struct pp_capture *capture, enum pp_gap cause)
{
    pp_disruptions_open(&capture->disruptions, &capture->run, cause);
    if (cause == PP_GAP_RESET)
        capture->tamperings = capture->clock_changes = 0;
    capture->damage =
        PP_MAX(capture->damage, cause == PP_GAP_HALTED ? PP_DAMAGE_PAUSED : PP_DAMAGE_SET_UP_LOST);
    if (capture->damage == PP_DAMAGE_SET_UP_LOST)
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

/* Firmware and other tools write these registers too, and a brief loss of power clears them. */
bool pp_capture_find_tampering(struct pp_capture *capture, uint32_t *changed, pp_error *err)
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

/* A counter that does not run steadily is timed by reads on the wire, whose clock must then stay as it is. */
bool pp_capture_tune_wire(struct pp_capture *capture, pp_error *err)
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
    pp_disruptions_keep_clock(&capture->disruptions, former.hz, former.uncertainty);
    pp_clock_watch_restart(&capture->clock);
    if (capture->prepared)
        pp_swo_pilot_start_over(&capture->swo, run);
    if (capture->method != PP_METHOD_PCSR)
        pp_swo_pilot_check_means(&capture->swo, run);
    capture->prepared = true;
    capture->told_of_swo = false;
    capture->reviews = 0;
    capture->next_review_ns = 0;
    return pp_capture_tune_wire(capture, err);
}

/* Nothing is written until the core runs again: another debugger may be flashing it. */
bool pp_capture_recover(struct pp_capture *capture, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    const struct pp_probe_ops *ops = run->probe->ops;
    enum pp_gap gap = capture->disruptions.open_gap;
    struct pp_look look;
    if ((gap == PP_GAP_NO_TARGET && ops->reconnect && !ops->reconnect(run->probe, err)) ||
        !pp_stopper_settle(run, err) || !pp_capture_look(capture, &look, err) ||
        !pp_swo_stream_discard(&capture->swo.stream, run, err))
        return false;
    if (look.trouble) {
        pp_capture_disrupt(capture, look.trouble);
        return ops->wait(run->probe, GAP_INTERVAL, err);
    }
    if (capture->damage == PP_DAMAGE_SET_UP_LOST && !set_up(capture, err))
        return false;
    bool brief_halt = gap == PP_GAP_HALTED && capture->damage == PP_DAMAGE_PAUSED &&
                      pp_run_time(run) - capture->disruptions.opened_ns < TIME_TO_FLASH;
    if (gap && gap != PP_GAP_CLOCK_CHANGE && !brief_halt)
        pp_flash_check_restart(&capture->flash);
    pp_clock_watch_pause(&capture->clock);
    pp_swo_pilot_resume(&capture->swo, run);
    capture->damage = PP_DAMAGE_NONE;
    pp_disruptions_close(&capture->disruptions, run);
    return true;
}
