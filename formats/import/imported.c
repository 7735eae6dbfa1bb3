#include "formats/import/imported.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/warning.h"

enum {
    SILENT_CLASSES = 4, /* An interval some 16 times the usual one is a silence. */
    SILENT_PERCENT = 2,
};

static void note_intervals(struct pp_imported *capture)
{
    const struct pp_event_list *list = &capture->events;
    for (const struct pp_event *event = list->events; event < list->events + list->count; event++) {
        capture->end_ns = PP_MAX(capture->end_ns, event->time_ns);
        if (event->kind == PP_EVENT_GAP_END)
            capture->last_sample_ns = 0;
        if (!pp_event_is_sample(event) || event->core != 0)
            continue;
        if (capture->last_sample_ns && event->time_ns > capture->last_sample_ns) {
            uint64_t interval_ns = event->time_ns - capture->last_sample_ns;
            int class = PP_IMPORTED_INTERVAL_CLASSES - 1 - __builtin_clzll(interval_ns);
            capture->interval_counts[class]++;
            capture->interval_sums_ns[class] += interval_ns;
        }
        capture->last_sample_ns = event->time_ns;
    }
}

bool pp_imported_send(struct pp_imported *capture, pp_error *err)
{
    struct pp_input *input = capture->input;
    if (capture->events.out_of_memory)
        return pp_fail_memory(err);
    if (capture->events.count == 0)
        return true;
    if (!capture->has_begun && input->options->clock_hz) {
        struct pp_event clock = {.kind = PP_EVENT_CLOCK, .value = input->options->clock_hz};
        input->sink.take(input->sink.context,
                         &(struct pp_batch){.events = &clock, .count = 1, .timing = capture->timing});
    }
    capture->has_begun = true;
    if (capture->timing != PP_TIMES_ABSENT)
        note_intervals(capture);
    pp_elf_fit_add(&capture->fit, input->symbols, &capture->events);
    struct pp_batch batch = pp_event_list_batch(&capture->events, capture->timing, capture->end_ns);
    input->sink.take(input->sink.context, &batch);
    pp_event_list_clear(&capture->events);
    return true;
}

static void warn_of_silences(struct pp_imported *capture)
{
    uint64_t count = 0, total_ns = 0, silent_ns = 0;
    for (size_t i = 0; i < PP_IMPORTED_INTERVAL_CLASSES; i++)
        count += capture->interval_counts[i];
    /* Not the median: samples that share a TPIU frame come close together. */
    size_t usual = 0;
    for (uint64_t shorter = capture->interval_counts[0]; shorter * 4 < count * 3;)
        shorter += capture->interval_counts[++usual];
    for (size_t i = 0; i < PP_IMPORTED_INTERVAL_CLASSES; i++) {
        total_ns += capture->interval_sums_ns[i];
        silent_ns += i >= usual + SILENT_CLASSES ? capture->interval_sums_ns[i] : 0;
    }
    double percent = 100.0 * (double)silent_ns / (double)PP_MAX(total_ns, 1);
    if (percent >= SILENT_PERCENT)
        PP_IMPORTED_WARN(capture, PP_WARN_SILENCES,
                         "no samples came for %.0f%% of the time, and shares are of the rest: the core was "
                         "asleep with no sample to say so, or halted",
                         percent);
}

bool pp_imported_finish(struct pp_imported *capture, uint64_t samples, uint64_t packets, pp_error *err)
{
    if (!pp_imported_send(capture, err))
        return false;
    PP_IMPORTED_SET(capture, PP_SETTING_INPUT, "%s", capture->input->format->title);
    size_t first = capture->events.count;
    pp_elf_fit_warn(&capture->fit, capture->input->symbols, &capture->events);
    for (size_t i = first; i < capture->events.count; i++)
        capture->events.events[i].time_ns = capture->end_ns;
    warn_of_silences(capture);
    if (samples == 0)
        PP_IMPORTED_WARN(capture, PP_WARN_NO_SAMPLES,
                         "the capture holds %" PRIu64
                         " trace packets but no PC samples; run `probeprof enable` "
                         "before capturing, or set PCSAMPLENA and CYCCNTENA in DWT_CTRL",
                         packets);
    else
        PP_IMPORTED_WARN(capture, PP_WARN_ALIASING_UNCHECKED,
                         "aliasing could not be checked in a capture file: code that runs in step with the "
                         "sampling period may read too high or too low");
    return pp_imported_send(capture, err);
}

void pp_imported_free(struct pp_imported *capture)
{
    pp_event_list_free(&capture->events);
}
