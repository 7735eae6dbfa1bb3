/* enable.c: `enable` and `disable`. */
#include "api/enable.h"

#include <inttypes.h>
#include <math.h>

#include "base/os/console.h"
#include "base/text.h"
#include "base/warning.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/output.h"

enum {
    SAMPLES_A_LEVEL = 4 /* Three are enough to decode; the fourth is for the analyser's threshold. */
};

struct figure {
    char text[32];
};

static struct figure si(double value, const char *unit)
{
    struct figure figure;
    pp_format_si(figure.text, sizeof figure.text, value, unit);
    return figure;
}

/* A later warning replaces an earlier one with its code. NULL if there is none. */
static const char *warning_in(const struct pp_event_list *notes, unsigned code)
{
    struct pp_batch batch = pp_event_list_batch(notes, PP_TIMES_ABSENT, 0);
    for (size_t i = batch.count; i-- > 0;)
        if (batch.events[i].kind == PP_EVENT_WARNING && batch.events[i].detail == code)
            return *pp_event_text(&batch, &batch.events[i]) ? pp_event_text(&batch, &batch.events[i]) : NULL;
    return NULL;
}

/* Advice on polling does not concern a capture. */
static void print_warnings(const struct pp_event_list *notes)
{
    for (unsigned code = 0; code < PP_WARN_END; code++)
        if (code != PP_WARN_CLEANED_UP && code != PP_WARN_PROBE && warning_in(notes, code))
            pp_output_paragraph(stderr,
                                pp_warning_is_note(code) ? "note: " : "warning: ", warning_in(notes, code));
}

static void describe(const struct pp_arguments *arguments, const struct pp_enabled *enabled,
                     struct pp_buffer *out)
{
    const struct pp_broadcast *swo = &enabled->broadcast;
    bool manchester = arguments->options.line_code == PP_SEND_MANCHESTER;
    pp_buffer_printf(out, "Target    %s, %s, %s", enabled->target, enabled->core,
                     si(swo->clock_hz, "Hz").text);
    if (swo->clock_uncertainty > 0)
        pp_buffer_printf(out, " (measured, to %.1f%%)", ceil(1000 * swo->clock_uncertainty) / 10);
    pp_buffer_printf(out, "\nPin       %s\n",
                     *enabled->pin ? enabled->pin : "SWO (pin 6 of a 10-pin debug header)");
    pp_buffer_printf(out, "Line      %s at %s\n", manchester ? "Manchester" : "NRZ",
                     si(swo->baud, "baud").text);
    if (swo->period_cycles)
        pp_buffer_printf(out, "Period    %" PRIu32 " cycles, %.0f samples a second\n", swo->period_cycles,
                         (double)swo->clock_hz / swo->period_cycles);
    else
        pp_buffer_printf(out, "Period    none: the exceptions need the whole line\n");
    pp_buffer_printf(out,
                     "\nSWO is on. Capture the pin at %s or more, and then run\n"
                     "  probeprof report CAPTURE --elf %s --clock %.7gM\n"
                     "`probeprof disable` turns it off. So may a reset, or quitting a debug server.\n",
                     si(swo->baud * (manchester ? 2 : 1) * SAMPLES_A_LEVEL, "S/s").text,
                     arguments->elfs.count ? arguments->elfs.items[0] : "app.elf", swo->clock_hz / 1e6);
}

bool pp_command_enable(struct pp_arguments *arguments, pp_error *err)
{
    struct pp_event_list notes = {0};
    struct pp_enabled enabled;
    struct pp_buffer out = {0};
    pp_console_catch_interrupts();
    bool ok = pp_follow_take_elfs(arguments, false, err) &&
              pp_enable(&arguments->options, pp_console_interrupted, &enabled, &notes, err);
    if (ok) {
        print_warnings(&notes);
        describe(arguments, &enabled, &out);
        ok = pp_output_write(&out, NULL, err);
    }
    pp_buffer_free(&out);
    pp_event_list_free(&notes);
    return ok;
}

bool pp_command_disable(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count)
        return pp_fail(err, PP_E_ARGUMENT, "`disable` takes only options, not '%s'",
                       arguments->operands.items[0]);
    struct pp_event_list notes = {0};
    struct pp_buffer out = {0};
    bool still_sampling = false;
    pp_console_catch_interrupts();
    bool ok = pp_disable(&arguments->options, &still_sampling, &notes, err);
    if (ok && warning_in(&notes, PP_WARN_NO_JOURNAL))
        pp_output_paragraph(stderr, "warning: ", warning_in(&notes, PP_WARN_NO_JOURNAL));
    pp_buffer_printf(&out, warning_in(&notes, PP_WARN_CLEANED_UP)
                               ? "The target's settings are back as they were.\n"
                               : "There is nothing of probeprof's to put back.\n");
    if (still_sampling)
        pp_output_paragraph(
            stderr, "note: ",
            "PC samples are on, but this user has no record here of turning them on. The firmware, "
            "another tool or another computer did, so they are left alone.");
    ok = ok && pp_output_write(&out, NULL, err);
    pp_buffer_free(&out);
    pp_event_list_free(&notes);
    return ok;
}
