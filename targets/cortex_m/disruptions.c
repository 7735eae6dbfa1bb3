#include "targets/cortex_m/disruptions.h"

#include <math.h>

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

static void withdraw_samples(struct pp_event_list *events, bool polled_too)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++) {
        enum pp_event_kind kind = events->events[i].kind;
        bool describes_run = kind == PP_EVENT_CLOCK || kind == PP_EVENT_PERIOD ||
                             kind == PP_EVENT_GAP_BEGIN || kind == PP_EVENT_GAP_END ||
                             kind == PP_EVENT_HALT || pp_event_has_text(&events->events[i]);
        bool polled = kind == PP_EVENT_POLLED_PC || kind == PP_EVENT_POLLED_SLEEP;
        if (describes_run || (polled && !polled_too))
            events->events[kept++] = events->events[i];
    }
    events->count = kept;
}

static void warn_of_cause(struct pp_disruptions *disruptions, struct pp_run_context *run)
{
    if (disruptions->open_gap == PP_GAP_HALTED && disruptions->locked_up)
        PP_RUN_WARN(run, PP_WARN_TARGET_HALTED,
                    "The core has locked up: a fault happened inside a fault handler. Sampling goes on after "
                    "a reset.");
    else if (disruptions->open_gap == PP_GAP_HALTED)
        PP_RUN_WARN(run, PP_WARN_TARGET_HALTED,
                    "The core is halted, by another debugger, at a breakpoint, or after a lock-up. probeprof "
                    "does not resume "
                    "it: sampling "
                    "goes on when you do (in OpenOCD: resume).");
    if (disruptions->open_gap == PP_GAP_NO_TARGET)
        PP_RUN_WARN(run, PP_WARN_TARGET_LOST,
                    "The target stopped answering at %.1f s (%s). Check its power, and the probe's wires and "
                    "USB cable; "
                    "sampling goes on when it is back.",
                    (double)disruptions->opened_ns / 1e9, disruptions->loss.message);
    if (disruptions->open_gap == PP_GAP_RESET && !disruptions->reset_in_gap) {
        disruptions->reset_in_gap = true;
        disruptions->resets++;
        PP_RUN_WARN(
            run, PP_WARN_TARGET_RESET,
            "The target was reset %u time%s, last at %.1f s. It was set up again, and the time in between is "
            "left out.",
            disruptions->resets, plural(disruptions->resets), (double)disruptions->opened_ns / 1e9);
    }
}

static void end_cause(struct pp_disruptions *disruptions, struct pp_run_context *run)
{
    uint64_t now_ns = pp_run_time(run);
    pp_event_list_add(&run->events, PP_EVENT_GAP_END, now_ns, 0, 0);
    if (disruptions->open_gap == PP_GAP_HALTED) {
        disruptions->halts++;
        disruptions->halted_ns += now_ns - disruptions->opened_ns;
        PP_RUN_WARN(run, PP_WARN_TARGET_HALTED,
                    "Another debugger or a semihosting call halted the core %u time%s, for %.2f s in all. "
                    "That time is left out.",
                    disruptions->halts, plural(disruptions->halts), (double)disruptions->halted_ns / 1e9);
    }
    if (disruptions->open_gap == PP_GAP_NO_TARGET) {
        disruptions->losses++;
        disruptions->lost_ns += now_ns - disruptions->opened_ns;
        PP_RUN_WARN(run, PP_WARN_TARGET_LOST,
                    "The target stopped answering %u time%s, for %.2f s in all, as it does without power. "
                    "That time is "
                    "left out.",
                    disruptions->losses, plural(disruptions->losses), (double)disruptions->lost_ns / 1e9);
    }
    disruptions->confirmed_ns = now_ns;
}

void pp_disruptions_open(struct pp_disruptions *disruptions, struct pp_run_context *run, enum pp_gap cause)
{
    /* Polled samples are right at any clock, and those around a change may be all there is of a short waking.
     */
    withdraw_samples(&run->events, cause != PP_GAP_CLOCK_CHANGE);
    if (cause == PP_GAP_CLOCK_CHANGE)
        disruptions->confirmed_ns = pp_run_time(run);
    if (cause == disruptions->open_gap)
        return;
    if (disruptions->open_gap)
        end_cause(disruptions, run);
    disruptions->open_gap = cause;
    disruptions->opened_ns = disruptions->confirmed_ns;
    pp_event_list_add(&run->events, PP_EVENT_GAP_BEGIN, disruptions->opened_ns, 0, (uint16_t)cause);
    warn_of_cause(disruptions, run);
}

void pp_disruptions_close(struct pp_disruptions *disruptions, struct pp_run_context *run)
{
    if (disruptions->open_gap)
        end_cause(disruptions, run);
    disruptions->open_gap = 0;
    disruptions->reset_in_gap = false;
}

void pp_disruptions_keep_clock(struct pp_disruptions *disruptions, double hz, double uncertainty)
{
    if (hz <= 0 || uncertainty > 0.1)
        return;
    disruptions->former_hz = hz;
    disruptions->former_uncertainty = uncertainty;
}

void pp_disruptions_note_clock(struct pp_disruptions *disruptions, struct pp_run_context *run, double hz)
{
    if (disruptions->former_hz <= 0)
        return;
    if (fabs(hz / disruptions->former_hz - 1) > fmax(0.025, 0.015 + disruptions->former_uncertainty)) {
        disruptions->clock_changes++;
        PP_RUN_WARN(run, PP_WARN_CLOCK_CHANGED,
                    "The core clock changed %u time%s, last from %.3g to %.3g MHz. It was measured again, "
                    "and samples "
                    "are weighted by the time that each stands for.",
                    disruptions->clock_changes, plural(disruptions->clock_changes),
                    disruptions->former_hz / 1e6, hz / 1e6);
    }
    disruptions->former_hz = 0;
}
