#include "targets/cortex_m/swo_stream.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/cortex_m/features.h"
#include "targets/cortex_m/swo_budget.h"
#include "targets/cortex_m/swo_plan.h"

enum {
    BITS_PER_BYTE = 10,
    DRAINS_NEAR_OVERRUN = 3,
    HELD_BY_DECODER = 64, /* Samples. */
    BYTES_HELD_BY_DECODER = 1536,
};

#define TIME_IN_FLIGHT_S 0.005
#define LAST_EVENTS_WAIT (40 * PP_MS) /* A server on a busy computer hands them over late. */

static double samples_in(const struct pp_swo_stream *stream, uint64_t cycles)
{
    return stream->period_cycles ? (double)cycles / stream->period_cycles : 0;
}

static void restart_ledger(struct pp_swo_stream *stream)
{
    double samples_per_s = samples_in(stream, stream->settings.core_hz);
    double carried_per_s = PP_MIN(samples_per_s, stream->link.baud / (5.0 * BITS_PER_BYTE));
    stream->ledger = (struct pp_loss_ledger){.in_flight = HELD_BY_DECODER + carried_per_s * TIME_IN_FLIGHT_S};
    stream->skip_step = true;
}

static bool choose_period(struct pp_swo_stream *stream, const struct pp_run_context *run, pp_error *err)
{
    const struct pp_swo_settings *settings = &stream->settings;
    if (settings->events_only || (!settings->keeps_samples && pp_features_fill_queue(run->features))) {
        stream->period_cycles = 0;
        return true;
    }
    if (settings->samples_per_s)
        stream->period_cycles = pp_swo_period_for_rate(settings->core_hz, settings->samples_per_s);
    else if (stream->carries_events)
        stream->period_cycles = pp_swo_budget_first_period(settings->core_hz, stream->link.baud);
    else
        return pp_swo_plan_period(settings->core_hz, stream->link.baud, &stream->period_cycles, err);
    if (!stream->period_cycles && settings->keeps_samples)
        stream->period_cycles = pp_swo_period_at_least(UINT32_MAX);
    return true;
}

bool pp_swo_stream_open(struct pp_swo_stream *stream, struct pp_run_context *run,
                        const struct pp_swo_settings *settings, pp_error *err)
{
    const struct pp_probe_info *info = &run->probe->info;
    stream->open = true;
    stream->settings = *settings;
    stream->carries_events = pp_features_send_events(run->features);
    stream->stamped = false;
    stream->output_depth = pp_journal_depth(run->core->journal);
    bool exact = settings->baud && !info->swo_shared;
    uint32_t baud = exact ? settings->baud : info->swo_usual_baud;
    /* A fast core needs more than the probe's usual rate even at the longest period. */
    while (!exact && !info->swo_shared && baud < pp_swo_least_baud(settings->core_hz))
        baud *= 2;
    if (!pp_swo_output_open(run->core, settings->trace_hz, baud, exact, &stream->link, err) ||
        !choose_period(stream, run, err))
        return false;

    const struct pp_trace_options options = {
        .framing = stream->link.framed ? PP_FRAMING_TPIU : PP_FRAMING_PLAIN, .code = run->code};
    pp_trace_decoder_free(stream->decoder);
    stream->decoder = pp_trace_decoder_new(&options);
    if (!stream->decoder)
        return pp_fail_memory(err);
    stream->accounted = (struct pp_trace_status){0};
    if (!pp_swo_stream_discard(stream, run, err) ||
        (stream->carries_events && !pp_swo_output_stamp(run->core, &stream->stamped, err)))
        return false;
    stream->events_depth = pp_journal_depth(run->core->journal);
    if (!pp_features_arm(run->features, err))
        return false;
    stream->sampling_depth = pp_journal_depth(run->core->journal);
    return pp_swo_output_sample(run->core, stream->period_cycles, err);
}

static void announce(struct pp_swo_stream *stream, struct pp_run_context *run, uint64_t time_ns)
{
    stream->speaking = true;
    pp_event_list_add(&run->events, PP_EVENT_PERIOD, time_ns, stream->period_cycles, 0);
    pp_event_list_add_text(&run->events, PP_EVENT_SETTING, time_ns, PP_SETTING_BAUD, "%" PRIu32,
                           stream->link.baud);
    pp_event_list_add_text(&run->events, PP_EVENT_SETTING, time_ns, PP_SETTING_FRAMING, "%s",
                           stream->link.framed ? "TPIU frames" : "plain");
    if (stream->stamped)
        pp_event_list_add_text(&run->events, PP_EVENT_SETTING, time_ns, PP_SETTING_TRACE_TICK, "1");
}

uint64_t pp_swo_stream_heard(const struct pp_swo_stream *stream)
{
    struct pp_trace_status status = pp_trace_status(stream->decoder);
    return stream->carries_events ? status.packets : status.samples;
}

/* Until there are samples, damage only means that the settings are wrong, and is no part of the profile. */
static bool pass_on_decoded(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err)
{
    if (!stream->speaking && pp_swo_stream_heard(stream))
        announce(stream, run, stream->drained_ns);
    for (size_t i = 0; i < stream->decoded.count && stream->drains_near_overrun; i++) {
        struct pp_event *event = &stream->decoded.events[i];
        if (event->kind == PP_EVENT_DAMAGED) {
            event->kind = PP_EVENT_LOST;
            event->detail = PP_LOST_IN_PROBE;
        }
    }
    stream->drains_near_overrun -= stream->drains_near_overrun != 0;
    struct pp_batch batch = pp_event_list_batch(&stream->decoded, PP_TIMES_ESTIMATED, 0);
    bool ok = !stream->speaking || !batch.count ||
              (pp_features_translate(run->features, &stream->decoded, err) &&
               pp_features_take_trace(run->features, &batch, err));
    if (stream->speaking)
        pp_event_list_add_batch(&run->events, &batch);
    pp_event_list_clear(&stream->decoded);
    return ok;
}

/* A probe drops either its oldest bytes or its newest, and the cut may fall between two packets. */
static void mark_overrun(struct pp_swo_stream *stream, bool overran, uint64_t time_ns)
{
    if (overran && stream->carries_events)
        pp_event_list_add(&stream->decoded, PP_EVENT_LOST, time_ns, 0, PP_LOST_IN_PROBE);
}

/* One drain can span several of the probe's buffers, and the decoder holds some bytes back. So the cut can be
 * anywhere in these events, where it would join the start of one run to the end of another. */
static void doubt_stamps(struct pp_swo_stream *stream, bool overran)
{
    if (!overran && !stream->bytes_near_overrun)
        return;
    for (size_t i = 0; i < stream->decoded.count; i++)
        if (stream->decoded.events[i].kind == PP_EVENT_TRACE_TIME)
            stream->decoded.events[i].detail |= 1;
    stream->bytes_near_overrun =
        overran ? BYTES_HELD_BY_DECODER
                : stream->bytes_near_overrun - PP_MIN(stream->bytes.size, stream->bytes_near_overrun);
}

bool pp_swo_stream_drain(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err)
{
    if (!stream->link.capturing || !stream->decoder)
        return true;
    pp_buffer_clear(&stream->bytes);
    bool overran = false;
    if (!run->probe->ops->swo_read(run->probe, &stream->bytes, &overran, err))
        return false;
    stream->overran |= overran;
    if (overran)
        stream->drains_near_overrun = DRAINS_NEAR_OVERRUN;
    uint64_t now_ns = pp_run_time(run);
    bool ok = true;
    if (stream->bytes.size || overran) {
        mark_overrun(stream, overran, stream->drained_ns);
        pp_trace_decode(stream->decoder, (const uint8_t *)stream->bytes.data, stream->bytes.size,
                        stream->drained_ns, now_ns, &stream->decoded);
        mark_overrun(stream, overran, now_ns);
        doubt_stamps(stream, overran);
        ok = pass_on_decoded(stream, run, err);
    }
    stream->drained_ns = now_ns;
    return ok;
}

bool pp_swo_stream_discard(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err)
{
    if (!stream->link.capturing || !stream->decoder)
        return true;
    restart_ledger(stream);
    pp_buffer_clear(&stream->bytes);
    bool ok = run->probe->ops->swo_read(run->probe, &stream->bytes, &stream->overran, err);
    stream->overran = false;
    stream->drains_near_overrun = DRAINS_NEAR_OVERRUN;
    stream->drained_ns = pp_run_time(run);
    return ok;
}

struct pp_loss_step pp_swo_stream_account(struct pp_swo_stream *stream, struct pp_run_context *run,
                                          uint64_t cycles, bool last, struct pp_loss_count *lost)
{
    struct pp_trace_status status = pp_trace_status(stream->decoder);
    const struct pp_trace_status *before = &stream->accounted;
    struct pp_loss_step step = {
        .due = samples_in(stream, cycles),
        .arrived = status.samples + status.damaged_samples - before->samples - before->damaged_samples,
        .overflowed = status.overflows != before->overflows,
        .overran = stream->overran,
    };
    bool countable =
        stream->speaking && stream->period_cycles && before->samples && cycles && !stream->skip_step;
    stream->accounted = status;
    stream->overran = false;
    stream->skip_step = false;

    *lost = countable ? pp_loss_ledger_add(&stream->ledger, step, last) : (struct pp_loss_count){0};
    if (lost->in_chip)
        pp_event_list_add(&run->events, PP_EVENT_LOST, pp_run_time(run), lost->in_chip, PP_LOST_IN_CHIP);
    if (lost->in_probe)
        pp_event_list_add(&run->events, PP_EVENT_LOST, pp_run_time(run), lost->in_probe, PP_LOST_IN_PROBE);
    return step;
}

bool pp_swo_stream_set_period(struct pp_swo_stream *stream, struct pp_run_context *run,
                              uint32_t period_cycles, pp_error *err)
{
    if (!pp_journal_undo(run->core->journal, stream->sampling_depth, err) ||
        !pp_swo_stream_drain(stream, run, err))
        return false;
    stream->period_cycles = period_cycles;
    restart_ledger(stream);
    pp_event_list_add(&run->events, PP_EVENT_PERIOD, pp_run_time(run), period_cycles, 0);
    return pp_swo_output_sample(run->core, period_cycles, err);
}

bool pp_swo_stream_end_events(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err)
{
    if (!stream->carries_events)
        return true;
    if (!pp_core_undo(run->core, stream->events_depth, err) ||
        !run->probe->ops->wait(run->probe, LAST_EVENTS_WAIT, err) || !pp_swo_stream_drain(stream, run, err))
        return false;
    pp_trace_finish(stream->decoder, stream->drained_ns, &stream->decoded);
    return pass_on_decoded(stream, run, err);
}

void pp_swo_stream_abandon(struct pp_swo_stream *stream, struct pp_run_context *run)
{
    if (stream->speaking)
        pp_event_list_add(&run->events, PP_EVENT_PERIOD, pp_run_time(run), 0, 0);
    stream->speaking = false;
    pp_trace_decoder_free(stream->decoder);
    stream->decoder = NULL;
}

bool pp_swo_stream_close(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err)
{
    pp_swo_stream_abandon(stream, run);
    if (!stream->open)
        return true;
    if (!pp_core_undo(run->core, stream->output_depth, err) ||
        (stream->link.capturing && !run->probe->ops->swo_stop(run->probe, err)))
        return false;
    stream->link.capturing = false;
    stream->open = false;
    return true;
}

void pp_swo_stream_free(struct pp_swo_stream *stream)
{
    pp_trace_decoder_free(stream->decoder);
    pp_buffer_free(&stream->bytes);
    pp_event_list_free(&stream->decoded);
}

/* A third of the time in which the link fills the probe's buffer. */
uint64_t pp_swo_stream_leeway_ns(const struct pp_swo_stream *stream, const struct pp_run_context *run)
{
    uint64_t buffer_bits = (uint64_t)run->probe->info.swo_buffer_bytes * BITS_PER_BYTE;
    return buffer_bits * PP_SECOND / PP_MAX(stream->link.baud, 1) / 3;
}
