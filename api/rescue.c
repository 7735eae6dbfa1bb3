#include "api/rescue.h"

#include <string.h>

#include "api/enable.h"
#include "base/os/clock.h"
#include "base/warning.h"

/* A loose cable may come back, and a dead run's hold on the probe ends only a moment after it. */
#define PATIENCE (2 * PP_SECOND)
#define TIME_BETWEEN_TRIES (50 * PP_MS)

bool pp_rescue_is_needed(const pp_error *failure)
{
    return (failure->code == PP_E_PROBE || failure->code == PP_E_TARGET) &&
           strstr(failure->message, PP_MAY_BE_HALTED);
}

static bool tell_of_clean_up(const struct pp_event_list *notes)
{
    for (const struct pp_event *event = notes->events; event && event < notes->events + notes->count; event++)
        if (event->kind == PP_EVENT_WARNING &&
            (event->detail == PP_WARN_CLEANED_UP || event->detail == PP_WARN_TARGET_HALTED))
            return true;
    return false;
}

bool pp_rescue(const struct pp_options *run, const char *identity, bool *found_notes, pp_error *err)
{
    const struct pp_options options = {.probe = run->probe,
                                       .only_probe = identity,
                                       .target = run->target,
                                       .cores = run->cores,
                                       .allow_halt = true,
                                       .max_halt_ns = run->max_halt_ns};
    bool ok = false;
    *found_notes = false;
    for (uint64_t end_ns = pp_now_ns() + PATIENCE; !ok && pp_now_ns() < end_ns;) {
        struct pp_event_list notes = {0};
        bool still_sampling;
        pp_sleep_ns(TIME_BETWEEN_TRIES);
        ok = pp_disable(&options, &still_sampling, &notes, err);
        *found_notes |= tell_of_clean_up(&notes);
        pp_event_list_free(&notes);
    }
    return ok;
}

void pp_rescue_tell(pp_error *failure, bool rescued)
{
    const char *warning = strstr(failure->message, PP_MAY_BE_HALTED);
    if (rescued) {
        pp_fail(failure, failure->code, "%s",
                warning ? warning + strlen(PP_MAY_BE_HALTED) : failure->message);
        pp_hint(failure, "the target was reached again: its core runs, and its settings are put back");
    } else {
        if (!warning)
            pp_fail(failure, failure->code, "the core " PP_MAY_BE_HALTED "%s", failure->message);
        pp_hint(failure,
                "make the machine safe. With the link back, `probeprof disable --allow-halt` resumes the "
                "core where it stopped; or reset the board");
    }
}
