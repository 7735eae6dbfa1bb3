#include "protocols/trace_decoder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "protocols/itm_stream.h"
#include "protocols/tpiu_stream.h"
#include "protocols/trace_diagnosis.h"

/* The framing is reconsidered at fixed offsets in the stream, so that it does not matter how that was split.
 */
enum {
    STRIDE_WHEN_KNOWN = PP_TPIU_MAX_FEED,
    STRIDE_WHEN_UNKNOWN = 32,
    RECENT_BYTES = 256,
};

struct pp_trace_decoder {
    enum pp_framing requested;
    enum pp_framing active; /* PP_FRAMING_AUTO while both streams are fed, to see which makes sense. */
    struct pp_itm_stream plain;
    struct pp_tpiu_stream framed;
    struct pp_itm_output output;
    /* While both are fed, the framed stream gets a whole stride after the plain one, and only if that failed.
     */
    uint8_t deferred[STRIDE_WHEN_UNKNOWN];
    uint64_t deferred_times_ns[STRIDE_WHEN_UNKNOWN];
    size_t deferred_size;
    uint8_t recent[RECENT_BYTES]; /* A ring, for the diagnosis. */
    size_t recent_count;
};

struct pp_trace_decoder *pp_trace_decoder_new(const struct pp_trace_options *options)
{
    struct pp_trace_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->requested = decoder->active = decoder->output.totals.framing = options->framing;
    decoder->output.others = options->others;
    pp_pc_filter_init(&decoder->output.filter, options->code);
    return decoder;
}

void pp_trace_decoder_free(struct pp_trace_decoder *decoder)
{
    free(decoder);
}

static enum pp_trace_verdict verdict(const struct pp_trace_decoder *decoder)
{
    enum pp_trace_verdict plain = decoder->plain.verdict;
    enum pp_trace_verdict framed = pp_tpiu_stream_verdict(&decoder->framed);
    if (decoder->active != PP_FRAMING_AUTO)
        return decoder->active == PP_FRAMING_PLAIN ? plain : framed;
    if (plain == PP_TRACE_GOOD || framed == PP_TRACE_GOOD)
        return PP_TRACE_GOOD;
    bool was_good = decoder->output.totals.packets > 0;
    return was_good || (plain == PP_TRACE_GARBAGE && framed == PP_TRACE_GARBAGE) ? PP_TRACE_GARBAGE
                                                                                 : PP_TRACE_UNDECIDED;
}

static void feed_deferred(struct pp_trace_decoder *decoder)
{
    struct pp_trace_bytes deferred = {decoder->deferred,
                                      decoder->output.is_timed ? decoder->deferred_times_ns : NULL,
                                      decoder->deferred_size};
    if (deferred.size > 0 && decoder->plain.verdict != PP_TRACE_GOOD)
        pp_tpiu_stream_feed(&decoder->framed, deferred, &decoder->output);
    decoder->deferred_size = 0;
}

static void reconsider_framing(struct pp_trace_decoder *decoder)
{
    feed_deferred(decoder);
    enum pp_trace_verdict now = verdict(decoder);
    if (decoder->requested != PP_FRAMING_AUTO)
        return;
    if (now == PP_TRACE_GARBAGE) {
        decoder->active = PP_FRAMING_AUTO;
    } else if (now == PP_TRACE_GOOD && decoder->active == PP_FRAMING_AUTO) {
        decoder->active = decoder->plain.verdict == PP_TRACE_GOOD ? PP_FRAMING_PLAIN : PP_FRAMING_TPIU;
        decoder->output.totals.framing = decoder->active;
        if (decoder->active == PP_FRAMING_PLAIN)
            memset(&decoder->framed, 0, sizeof decoder->framed);
        else
            decoder->plain = (struct pp_itm_stream){.verdict = PP_TRACE_GARBAGE};
    }
}

static void remember(struct pp_trace_decoder *decoder, const uint8_t *bytes, size_t size)
{
    for (size_t i = size - PP_MIN(size, RECENT_BYTES / 2); i < size; i++)
        decoder->recent[decoder->recent_count++ % RECENT_BYTES] = bytes[i];
}

static void feed(struct pp_trace_decoder *decoder, struct pp_trace_bytes from)
{
    if (decoder->active != PP_FRAMING_TPIU)
        pp_itm_stream_feed(&decoder->plain, from, &decoder->output);
    if (decoder->active == PP_FRAMING_TPIU)
        pp_tpiu_stream_feed(&decoder->framed, from, &decoder->output);
    if (decoder->active == PP_FRAMING_AUTO) {
        pp_trace_bytes_append(from, decoder->deferred, decoder->deferred_times_ns, &decoder->deferred_size);
    }

    bool in_step = decoder->active == PP_FRAMING_TPIU ? decoder->framed.state == PP_TPIU_FOLLOWING
                                                      : decoder->plain.in_step;
    if (in_step && verdict(decoder) == PP_TRACE_GOOD)
        decoder->recent_count = 0;
    else
        remember(decoder, from.bytes, from.size);
}

static void spread_times(struct pp_event *events, size_t count, uint64_t begin_ns, uint64_t end_ns)
{
    double step_ns = (double)(end_ns - begin_ns) / (double)count;
    for (size_t i = 0; i + 1 < count; i++)
        events[i].time_ns = begin_ns + (uint64_t)(step_ns * (double)(i + 1));
}

void pp_trace_decode_captured(struct pp_trace_decoder *decoder, struct pp_trace_bytes from,
                              struct pp_event_list *out)
{
    decoder->output.events = out;
    decoder->output.is_timed = from.times_ns != NULL;
    uint64_t *offset = &decoder->output.totals.bytes;
    for (size_t at = 0; at < from.size;) {
        size_t stride = decoder->active == PP_FRAMING_AUTO ? STRIDE_WHEN_UNKNOWN : STRIDE_WHEN_KNOWN;
        size_t piece = PP_MIN(from.size - at, stride - (size_t)(*offset % stride));
        feed(decoder, pp_trace_bytes_part(from, at, piece));
        at += piece;
        *offset += piece;
        if (*offset % stride == 0)
            reconsider_framing(decoder);
    }
}

void pp_trace_decode(struct pp_trace_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t begin_ns,
                     uint64_t end_ns, struct pp_event_list *out)
{
    size_t first = out->count;
    decoder->output.time_ns = end_ns;
    pp_trace_decode_captured(decoder, (struct pp_trace_bytes){bytes, NULL, size}, out);
    if (end_ns > begin_ns && out->count > first)
        spread_times(out->events + first, out->count - first, begin_ns, end_ns);
}

void pp_trace_finish(struct pp_trace_decoder *decoder, uint64_t end_ns, struct pp_event_list *out)
{
    decoder->output.events = out;
    if (!decoder->output.is_timed)
        decoder->output.time_ns = end_ns;
    feed_deferred(decoder);
    if (verdict(decoder) == PP_TRACE_GOOD)
        reconsider_framing(decoder);
    /* Garbage at the end is reported once, by the stream that was last good. */
    enum pp_framing framing = decoder->output.totals.framing;
    if (framing != PP_FRAMING_PLAIN)
        pp_tpiu_stream_finish(&decoder->framed, &decoder->output);
    if (framing == PP_FRAMING_PLAIN || (framing == PP_FRAMING_AUTO && verdict(decoder) != PP_TRACE_GOOD))
        pp_itm_stream_cut(&decoder->plain, &decoder->output);
    reconsider_framing(decoder);
    pp_itm_output_finish(&decoder->output);
}

struct pp_trace_status pp_trace_status(const struct pp_trace_decoder *decoder)
{
    struct pp_trace_status status = decoder->output.totals;
    status.verdict = verdict(decoder);
    if (decoder->active == PP_FRAMING_AUTO && status.verdict == PP_TRACE_GOOD)
        status.framing = decoder->plain.verdict == PP_TRACE_GOOD ? PP_FRAMING_PLAIN : PP_FRAMING_TPIU;
    status.source_id = status.framing == PP_FRAMING_TPIU ? decoder->framed.reader.itm_id : 0;
    return status;
}

const char *pp_trace_diagnosis(const struct pp_trace_decoder *decoder)
{
    return pp_trace_diagnose(decoder->recent, PP_MIN(decoder->recent_count, RECENT_BYTES));
}
