#include <stdio.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/architecture.h"

bool pp_attachment_permit_halts(struct pp_attachment *attachment, const char *purpose, uint64_t halt_ns,
                                const char *risk, pp_error *err)
{
    const struct pp_source_options *options = attachment->options;
    double halt_ms = (double)halt_ns / PP_MS;
    if (!options->allow_halt) {
        pp_fail(err, PP_E_NEEDS_HALT, "%s stops the core, for about %.3g ms each time", purpose, halt_ms);
        return pp_hint(err, "add --allow-halt if the firmware can bear that. %s", risk ? risk : "");
    }
    if (options->max_halt_ns && halt_ns > options->max_halt_ns) {
        pp_fail(err, PP_E_NEEDS_HALT, "%s stops the core for about %.3g ms, and --max-halt allows %.3g ms",
                purpose, halt_ms, (double)options->max_halt_ns / PP_MS);
        return pp_hint(err, "a higher --speed, or a probe that is driven directly, shortens the stops");
    }
    char text[512];
    snprintf(text, sizeof text, "%s will stop the core, for about %.3g ms each time.%s%s", purpose, halt_ms,
             risk ? " " : "", risk ? risk : "");
    if (options->announce)
        options->announce(text);
    return true;
}

void pp_attachment_note_halt(struct pp_attachment *attachment, unsigned core, uint64_t halted_ns)
{
    struct pp_event_list *events = &attachment->events;
    uint32_t halted_us = (uint32_t)PP_MIN((halted_ns + PP_US - 1) / PP_US, UINT32_MAX);
    pp_event_list_add(events, PP_EVENT_HALT, pp_attachment_time(attachment), halted_us, 0);
    pp_event_list_set_core(events, core);
}
