#include "formats/import/swo_pin.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "base/warning.h"
#include "formats/import/channels.h"
#include "formats/import/trace_import.h"
#include "protocols/line_survey.h"

enum {
    /* A clock or a bus is surveyed ever more rarely, or it would take most of the time. */
    EAGER_SURVEYS = 8,
    MOST_BLOCKS_UNSURVEYED = 64,
    BAD_BLOCK_PERCENT = 10,
    LEAST_USEFUL_EDGES = 16,
    MOST_WARNINGS = 8,
};

static const double least_samples_a_bit = 2.8;
static const double least_change_of_rate = 0.05;

struct candidate {
    struct pp_line_survey survey; /* The best so far. */
    unsigned failures, blocks_to_wait;
    int64_t passed_ps; /* Up to here its edges were let go. */
};

struct pin {
    struct pp_channels channels;
    struct candidate candidates[PP_MOST_CHANNELS];
    struct pp_trace_import import;
    struct pp_event_list warnings;
    const struct pp_channel *chosen;
    struct pp_line_decoder line;
    uint64_t errors;
    uint8_t bytes[PP_SURVEY_EDGES + 1];
    uint64_t times_ns[PP_SURVEY_EDGES + 1];
};

/* The finding is PP_LINE_NOTHING if it is not this channel's turn. */
static bool survey(struct pin *pin, size_t index, struct pp_edges edges, struct pp_line_survey *found,
                   pp_error *err)
{
    struct candidate *candidate = &pin->candidates[index];
    *found = (struct pp_line_survey){0};
    if (candidate->blocks_to_wait > 0) {
        candidate->blocks_to_wait--;
        return true;
    }
    if (!pp_line_survey(edges, pin->import.capture.input->options->baud, found))
        return pp_fail_memory(err);
    if (found->finding > candidate->survey.finding || candidate->survey.short_pulse_ps == 0)
        candidate->survey = *found;
    candidate->failures = found->finding == PP_LINE_TRACE ? 0 : candidate->failures + 1;
    if (candidate->failures > EAGER_SURVEYS)
        candidate->blocks_to_wait = PP_MIN(candidate->failures - EAGER_SURVEYS, MOST_BLOCKS_UNSURVEYED);
    return true;
}

static void choose(struct pin *pin, size_t index, struct pp_line_timing timing)
{
    pin->chosen = &pin->channels.items[index];
    for (size_t i = 0; i < pin->channels.count; i++)
        pin->channels.items[i].is_wanted = i == index;
    pp_line_decoder_init(&pin->line, timing);
}

static bool feed(struct pin *pin, size_t count, pp_error *err)
{
    pin->errors += pin->line.totals.errors;
    pin->line.totals = (struct pp_line_totals){0};
    return pp_trace_import_feed(&pin->import, 0, (struct pp_trace_bytes){pin->bytes, pin->times_ns, count},
                                err);
}

static size_t decode(struct pin *pin, struct pp_edges edges)
{
    struct pp_line_bytes out = {pin->bytes, pin->times_ns, 0};
    pp_line_decode(&pin->line, edges, &out);
    return out.count;
}

static void warn_of_new_rate(struct pin *pin, struct pp_line_timing timing, int64_t time_ps)
{
    char old_rate[24], new_rate[24];
    pp_format_si(old_rate, sizeof old_rate, pp_line_baud(pin->line.timing), "baud");
    pp_format_si(new_rate, sizeof new_rate, pp_line_baud(timing), "baud");
    pp_event_list_add_text(
        &pin->warnings, PP_EVENT_WARNING, 0, PP_WARN_CLOCK_CHANGED,
        "the rate changed from %s to %s after %.3f s, as it does with the core's clock; each "
        "sample counts the same at both",
        old_rate, new_rate, (double)time_ps / 1e12);
}

static bool take_edges(void *context, size_t index, struct pp_edges edges, pp_error *err)
{
    struct pin *pin = context;
    size_t count = pin->chosen ? decode(pin, edges) : 0;
    bool is_stale = pin->chosen && (pin->line.totals.errors * 100 > count * BAD_BLOCK_PERCENT ||
                                    pin->line.totals.squared_misses * 16 > (double)pin->line.totals.edges);
    if (pin->chosen && !is_stale)
        return feed(pin, count, err);

    struct pp_line_survey found;
    if (!survey(pin, index, edges, &found, err))
        return false;
    if (found.finding == PP_LINE_TRACE &&
        (!pin->chosen || fabs(found.timing.step_ps / pin->line.timing.step_ps - 1) > least_change_of_rate)) {
        if (pin->chosen && pin->warnings.count < MOST_WARNINGS)
            warn_of_new_rate(pin, found.timing, edges.times_ps[0]);
        choose(pin, index, found.timing);
        count = decode(pin, edges);
    }
    if (!pin->chosen)
        pin->candidates[index].passed_ps = edges.times_ps[edges.count - 1];
    return !pin->chosen || feed(pin, count, err);
}

static bool end_line(struct pin *pin, int64_t end_ps, pp_error *err)
{
    struct pp_line_bytes out = {pin->bytes, pin->times_ns, 0};
    pp_line_finish(&pin->line, end_ps, &out);
    return feed(pin, out.count, err);
}

static bool skip_time(void *context, int64_t begin_ps, int64_t end_ps, pp_error *err)
{
    struct pin *pin = context;
    if (!pin->chosen)
        return true;
    if (!end_line(pin, begin_ps, err))
        return false;
    struct pp_event_list *events = &pin->import.capture.events;
    pp_event_list_add(events, PP_EVENT_GAP_BEGIN, (uint64_t)begin_ps / 1000, 0, PP_GAP_NOT_RECORDED);
    pp_event_list_add(events, PP_EVENT_GAP_END, (uint64_t)end_ps / 1000, 0, 0);
    return true;
}

static bool is_undersampled(const struct pin *pin, const struct pp_line_survey *found)
{
    double bit_ps =
        found->finding == PP_LINE_NOTHING ? found->short_pulse_ps : 1e12 / pp_line_baud(found->timing);
    return found->short_pulse_ps > 0 && bit_ps < least_samples_a_bit * pin->channels.sample_ps;
}

/* The one to speak of: a channel named SWO, else one with bytes on it, else the busiest. */
static size_t likeliest(const struct pin *pin)
{
    size_t best = 0;
    double best_score = -1;
    for (size_t i = 0; i < pin->channels.count; i++) {
        const struct pp_channel *channel = &pin->channels.items[i];
        bool is_named = pp_slice_after((struct pp_slice){channel->name, sizeof channel->name}, "SWO").at;
        double score = 4 * is_named + 2 * (pin->candidates[i].survey.finding == PP_LINE_BYTES) + 1 -
                       1 / (1 + (double)channel->edge_count);
        if (channel->is_wanted && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static bool refuse(const struct pin *pin, pp_error *err)
{
    const struct pp_channel *channel = &pin->channels.items[likeliest(pin)];
    const struct pp_line_survey *found = &pin->candidates[channel - pin->channels.items].survey;
    const char *path = pin->channels.path;
    uint32_t baud = pin->import.capture.input->options->baud;
    char rate[24];
    if (channel->edge_count < LEAST_USEFUL_EDGES) {
        pp_fail(err, PP_E_FORMAT, "%s has no SWO: channel '%s' is flat, with %" PRIu64 " edges", path,
                channel->name, channel->edge_count);
        return pp_hint(
            err, "check the wire to the SWO pin and to ground, and run `probeprof enable` before capturing");
    }
    if (is_undersampled(pin, found)) {
        pp_format_si(rate, sizeof rate, 1e12 / pin->channels.sample_ps, "Hz");
        pp_fail(err, PP_E_FORMAT,
                "%s has too few samples a bit: at %s, pulses on channel '%s' last %.0f of them", path, rate,
                channel->name, found->short_pulse_ps / pin->channels.sample_ps);
        return pp_hint(err,
                       "3 a bit are needed: sample faster, or lower the rate with `probeprof enable --baud`");
    }
    if (found->finding == PP_LINE_BYTES) {
        pp_format_si(rate, sizeof rate, pp_line_baud(found->timing), "baud");
        pp_fail(err, PP_E_FORMAT, "%s has no SWO: channel '%s' carries %s bytes at %s, but no ITM packets",
                path, channel->name, pp_line_code_name(found->timing.code), rate);
        return pp_hint(err,
                       "check that the wire is on the SWO pin, and run `probeprof enable` before capturing");
    }
    pp_format_si(rate, sizeof rate, baud, "baud");
    pp_fail(err, PP_E_FORMAT,
            "%s has no SWO: the %" PRIu64 " edges on channel '%s' are neither NRZ nor Manchester at %s", path,
            channel->edge_count, channel->name, baud ? rate : "any rate");
    return pp_hint(err, "%s",
                   baud
                       ? "leave out --baud to have the rate measured"
                       : "check that the wire is on the SWO pin, and that there are 3 samples a bit or more");
}

static void describe(struct pin *pin)
{
    struct pp_imported *capture = &pin->import.capture;
    const struct candidate *candidate = &pin->candidates[pin->chosen - pin->channels.items];
    PP_IMPORTED_SET(capture, PP_SETTING_BAUD, "%.0f", pp_line_baud(pin->line.timing));
    PP_IMPORTED_SET(capture, PP_SETTING_LINE, "%s on channel %s", pp_line_code_name(pin->line.timing.code),
                    pin->chosen->name);
    struct pp_buffer text = {0};
    if (is_undersampled(pin, &candidate->survey))
        pp_buffer_printf(&text, "With fewer than 3 samples a bit, bytes may have been misread. ");
    if (pin->errors > 1) /* A capture may begin inside a byte. */
        pp_buffer_printf(&text, "%" PRIu64 " bytes on the line were malformed. ", pin->errors);
    if (candidate->passed_ps)
        pp_buffer_printf(&text, "The first %.6f s of the channel were no trace, and were left out.",
                         (double)candidate->passed_ps / 1e12);
    if (text.size > 0)
        PP_IMPORTED_WARN(capture, PP_WARN_LINE_ERRORS, "%s", pp_text_trim(text.data));
    pp_buffer_free(&text);
    for (size_t i = 0; i < pin->warnings.count; i++)
        pin->warnings.events[i].time_ns = capture->end_ns;
    struct pp_batch warnings = pp_event_list_batch(&pin->warnings, capture->timing, capture->end_ns);
    pp_event_list_add_batch(&capture->events, &warnings);
}

static bool import_pin(struct pin *pin, const struct pp_input_reader *reader, pp_error *err)
{
    struct pp_imported *capture = &pin->import.capture;
    if (!reader->scan(capture->input, &pin->channels, err) || !pp_channels_flush(&pin->channels, err))
        return false;
    if (!pin->chosen)
        return refuse(pin, err);
    if (!end_line(pin, pin->channels.end_ps, err))
        return false;
    capture->end_ns = PP_MAX(capture->end_ns, (uint64_t)pin->channels.end_ps / 1000);
    describe(pin);
    return pp_trace_import_finish(&pin->import, err);
}

bool pp_swo_pin_import(struct pp_input *input, const struct pp_input_reader *reader, pp_error *err)
{
    struct pin *pin = calloc(1, sizeof *pin);
    if (!pin)
        return pp_fail_memory(err);
    pin->import.capture.input = input;
    pin->import.capture.timing = PP_TIMES_EXACT;
    pin->channels.path = input->stream.path;
    pin->channels.choice = input->options->channel;
    pin->channels.consumer = (struct pp_channel_consumer){take_edges, skip_time, pin};
    pin->channels.warnings = &pin->warnings;
    bool ok = import_pin(pin, reader, err);
    pp_channels_free(&pin->channels);
    pp_trace_import_free(&pin->import);
    pp_event_list_free(&pin->warnings);
    free(pin);
    return ok;
}
