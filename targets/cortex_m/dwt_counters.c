#include "targets/cortex_m/dwt_counters.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/swo_pilot.h"

#define ENABLES(set) ((uint32_t)(set) << 17)
#define PAUSE (10 * PP_MS)
#define TIME_IN_FLIGHT (60 * PP_MS)
#define LONGEST_MEASURING (2 * PP_SECOND)
#define LONGEST_TRIAL (1500 * PP_MS)
#define SILENT_CYCLES (UINT64_C(4) << 24) /* Four sync packets. */

enum {
    MOST_TRIALS = 3,
    CONVINCING_SAMPLES = 32,
    MEASURING_PER_DOUBT = 100,
};

void pp_dwt_counters_init(struct pp_dwt_counters *dwt, struct pp_attachment *attachment, struct pp_core *core)
{
    dwt->attachment = attachment;
    dwt->no_features.run = &dwt->run;
    dwt->run = (struct pp_run_context){.core = core,
                                       .probe = attachment->probe,
                                       .features = &dwt->no_features,
                                       .start_ns = attachment->start_ns};
    if (attachment->options->symbols)
        dwt->run.code = pp_symbols_image(attachment->options->symbols);
}

bool pp_dwt_counters_find_obstacle(struct pp_dwt_counters *dwt, char obstacle[PP_REASON_SIZE], pp_error *err)
{
    const struct pp_source_options *options = dwt->attachment->options;
    uint32_t control = DWT_CTRL_NOPRFCNT;
    if (!dwt->run.core->identity.kind.baseline &&
        !pp_probe_read_word(dwt->run.probe, DWT_CTRL, &control, err))
        return false;
    const char *lack = pp_swo_obstacle(dwt->run.core);
    bool link_taken = dwt->attachment->sampling &&
                      (options->method != PP_METHOD_PCSR || pp_features_any_wanted(&options->features));
    if (control & DWT_CTRL_NOPRFCNT)
        snprintf(obstacle, PP_REASON_SIZE, "this core's DWT has no event counters");
    else if (lack)
        snprintf(obstacle, PP_REASON_SIZE, "the DWT's event counters need SWO, and %s", lack);
    else if (control & ENABLES(PP_DWT_ALL))
        snprintf(obstacle, PP_REASON_SIZE, "the firmware or another tool is using the DWT's event counters");
    else if (link_taken)
        snprintf(obstacle, PP_REASON_SIZE,
                 "the DWT's event counters need SWO to themselves; use `probeprof stat`, or sample with "
                 "--method pcsr");
    return true;
}

struct clock_point {
    uint32_t cycles;
    uint64_t ns, doubt_ns;
};

/* The best of a few readings. */
static bool read_clock_point(struct pp_probe *probe, struct clock_point *best, pp_error *err)
{
    best->doubt_ns = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint32_t cycles;
        uint64_t before_ns = pp_probe_now_ns(probe);
        if (!pp_probe_read_word(probe, DWT_CYCCNT, &cycles, err))
            return false;
        uint64_t doubt_ns = (pp_probe_now_ns(probe) - before_ns) / 2;
        if (doubt_ns < best->doubt_ns)
            *best = (struct clock_point){cycles, before_ns + doubt_ns, doubt_ns};
    }
    return true;
}

static bool measure_clock(struct pp_probe *probe, uint64_t least_ns, double *hz, pp_error *err)
{
    struct clock_point first, last;
    if (!read_clock_point(probe, &first, err))
        return false;
    do {
        if (!probe->ops->wait(probe, least_ns, err) || !read_clock_point(probe, &last, err))
            return false;
    } while (last.ns - first.ns <
             PP_MIN((first.doubt_ns + last.doubt_ns) * MEASURING_PER_DOUBT, LONGEST_MEASURING));
    *hz = (last.cycles - first.cycles) * 1e9 / (double)(last.ns - first.ns);
    return *hz >= 1 || pp_fail(err, PP_E_UNSUPPORTED, "the cycle counter stands still; is the core halted?");
}

bool pp_dwt_counters_drain(struct pp_dwt_counters *dwt, pp_error *err)
{
    struct pp_event_list *events = &dwt->run.events;
    bool ok = pp_swo_stream_drain(&dwt->stream, &dwt->run, err);
    for (size_t i = 0; i < events->count; i++) {
        const struct pp_event *event = &events->events[i];
        for (unsigned counter = 0; event->kind == PP_EVENT_COUNTER_WRAP && counter < PP_DWT_COUNTERS;
             counter++)
            dwt->wraps[counter] += event->value >> counter & 1;
        dwt->missed |= pp_event_breaks_trace(event);
    }
    dwt->missed |= dwt->stream.overran || events->out_of_memory;
    dwt->stream.overran = false;
    pp_event_list_clear(events);
    return ok;
}

static bool drain_for(struct pp_dwt_counters *dwt, uint64_t ns, pp_error *err)
{
    struct pp_probe *probe = dwt->run.probe;
    for (uint64_t end_ns = pp_probe_now_ns(probe) + ns; pp_probe_now_ns(probe) < end_ns;)
        if (!probe->ops->wait(probe, PAUSE, err) || !pp_dwt_counters_drain(dwt, err))
            return false;
    return true;
}

static bool try_link(struct pp_dwt_counters *dwt, unsigned trial, struct pp_trace_status *status,
                     pp_error *err)
{
    const struct pp_source_options *options = dwt->attachment->options;
    struct pp_probe *probe = dwt->run.probe;
    double hz = options->clock_hz, trace_hz;
    if (!pp_dwt_counters_disconnect(dwt, err) ||
        (!options->clock_hz && !measure_clock(probe, (50 * PP_MS) << 2 * trial, &hz, err)) ||
        !pp_chip_trace_hz(&dwt->run.core->chip, probe, hz, &trace_hz, err))
        return false;
    const struct pp_swo_settings settings = {.core_hz = (uint32_t)hz,
                                             .trace_hz = (uint32_t)trace_hz,
                                             .baud = options->baud,
                                             .samples_per_s = 2000};
    if (!pp_swo_stream_open(&dwt->stream, &dwt->run, &settings, err))
        return false;
    uint64_t end_ns = pp_probe_now_ns(probe) + LONGEST_TRIAL;
    do {
        if (!drain_for(dwt, PAUSE, err))
            return false;
        *status = pp_trace_status(dwt->stream.decoder);
    } while (status->verdict != PP_TRACE_GARBAGE && pp_probe_now_ns(probe) < end_ns &&
             (status->verdict != PP_TRACE_GOOD || status->samples < CONVINCING_SAMPLES));
    return true;
}

bool pp_dwt_counters_connect(struct pp_dwt_counters *dwt, pp_error *err)
{
    struct pp_core *core = dwt->run.core;
    struct pp_trace_status status = {.verdict = PP_TRACE_GARBAGE};
    for (unsigned trial = 0; trial < MOST_TRIALS && status.verdict == PP_TRACE_GARBAGE; trial++)
        if (!try_link(dwt, trial, &status, err))
            return false;
    if (status.verdict != PP_TRACE_GOOD && !status.bytes)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "nothing comes from the SWO pin; it may not be wired to the probe");
    if (status.verdict != PP_TRACE_GOOD)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "SWO gives garbage at %" PRIu32
                       " baud from a %.4g MHz clock; if the clock stops in sleep, give --clock",
                       dwt->stream.link.baud, dwt->stream.settings.core_hz / 1e6);
    pp_event_list_add_text(&dwt->attachment->events, PP_EVENT_SETTING, pp_attachment_time(dwt->attachment),
                           PP_SETTING_BAUD, "%" PRIu32, dwt->stream.link.baud);
    /* Sync packets go on, as the link's heartbeat. */
    return pp_journal_change(core->journal, PP_CHANGE_SAMPLING, DWT_CTRL, DWT_CTRL_PCSAMPLENA, 0, NULL,
                             err) &&
           drain_for(dwt, TIME_IN_FLIGHT, err);
}

/* Cycles are taken midway between readings on either side of the write, to cover the same time as the rest.
 */
static bool switch_to(struct pp_dwt_counters *dwt, uint32_t set, uint32_t *cycles, pp_error *err)
{
    struct pp_probe *probe = dwt->run.probe;
    uint32_t control, before, after;
    if (!pp_probe_read_word(probe, DWT_CTRL, &control, err))
        return false;
    uint64_t before_ns = pp_attachment_time(dwt->attachment);
    if (!pp_probe_read_word(probe, DWT_CYCCNT, &before, err) ||
        !pp_probe_write_word(probe, DWT_CTRL, (control & ~ENABLES(dwt->running)) | ENABLES(set), err) ||
        !pp_probe_read_word(probe, DWT_CYCCNT, &after, err))
        return false;
    *cycles = before + (after - before) / 2;
    dwt->switched_ns = (before_ns + pp_attachment_time(dwt->attachment)) / 2;
    dwt->running = set;
    return true;
}

/* A write by the journal is too slow to be timed, so it only notes the bits. Enabling zeroes a counter. */
bool pp_dwt_counters_start(struct pp_dwt_counters *dwt, uint32_t set, uint32_t *cycles, pp_error *err)
{
    struct pp_journal *journal = dwt->run.core->journal;
    uint32_t control;
    if (!pp_journal_change(journal, PP_CHANGE_SAMPLING, DWT_CTRL, ENABLES(set), 0, NULL, err) ||
        !pp_dwt_counters_drain(dwt, err))
        return false;
    /* A decoder of their own holds nothing back from before. */
    const struct pp_trace_options options = {
        .framing = dwt->stream.link.framed ? PP_FRAMING_TPIU : PP_FRAMING_PLAIN, .code = dwt->run.code};
    pp_trace_decoder_free(dwt->stream.decoder);
    dwt->stream.decoder = pp_trace_decoder_new(&options);
    dwt->missed = dwt->silent = false;
    dwt->heard_bytes = dwt->unheard_cycles = 0;
    if (!dwt->stream.decoder)
        return pp_fail_memory(err);
    bool switched = switch_to(dwt, set, cycles, err);
    return pp_journal_accept(journal, DWT_CTRL, switched ? err : NULL) && switched &&
           pp_probe_read_word(dwt->run.probe, DWT_CTRL, &control, err) &&
           ((control & ENABLES(set)) == ENABLES(set) ||
            pp_fail(err, PP_E_UNSUPPORTED, "DWT_CTRL does not let them be enabled"));
}

bool pp_dwt_counters_stop(struct pp_dwt_counters *dwt, uint32_t *cycles, pp_error *err)
{
    if (!switch_to(dwt, 0, cycles, err) || !pp_journal_accept(dwt->run.core->journal, DWT_CTRL, err) ||
        !drain_for(dwt, TIME_IN_FLIGHT, err))
        return false;
    /* A server's buffer may still hold more. */
    for (uint64_t bytes = 0, tries = 0; bytes != pp_trace_status(dwt->stream.decoder).bytes && tries < 10;
         tries++) {
        bytes = pp_trace_status(dwt->stream.decoder).bytes;
        if (!drain_for(dwt, 2 * PAUSE, err))
            return false;
    }
    pp_trace_finish(dwt->stream.decoder, 0, &dwt->run.events);
    dwt->missed |= pp_trace_status(dwt->stream.decoder).damaged_bytes != 0;
    pp_swo_stream_abandon(&dwt->stream, &dwt->run);
    return pp_dwt_counters_drain(dwt, err);
}

bool pp_dwt_counters_check(struct pp_dwt_counters *dwt, uint32_t cycles, enum pp_warning *trouble,
                           char cause[PP_REASON_SIZE], pp_error *err)
{
    struct pp_journal *journal = dwt->run.core->journal;
    uint32_t changed = 0;
    if (!pp_dwt_counters_drain(dwt, err) || !pp_journal_check(journal, PP_CHANGE_SAMPLING, &changed, err) ||
        (!changed && !pp_journal_check(journal, PP_CHANGE_OUTPUT, &changed, err)))
        return false;
    struct pp_trace_status status = pp_trace_status(dwt->stream.decoder);
    dwt->unheard_cycles = status.bytes == dwt->heard_bytes ? dwt->unheard_cycles + cycles : 0;
    dwt->heard_bytes = status.bytes;
    char name[32];
    if (changed) {
        *trouble = PP_WARN_COUNTERS_CHANGED;
        snprintf(cause, PP_REASON_SIZE, "the firmware or another tool changed %s",
                 pp_register_name(changed, name));
    } else if (status.verdict == PP_TRACE_GARBAGE) {
        *trouble = PP_WARN_SWO_GARBLED;
        snprintf(cause, PP_REASON_SIZE, "SWO turned to garbage, as it does when the clock changes");
    } else if (dwt->unheard_cycles > SILENT_CYCLES) {
        dwt->silent = dwt->missed = true;
    }
    return true;
}

bool pp_dwt_counters_disconnect(struct pp_dwt_counters *dwt, pp_error *err)
{
    dwt->running = 0;
    return pp_swo_stream_close(&dwt->stream, &dwt->run, err);
}

void pp_dwt_counters_free(struct pp_dwt_counters *dwt)
{
    pp_swo_stream_free(&dwt->stream);
    pp_event_list_free(&dwt->run.events);
}
