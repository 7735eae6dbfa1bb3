#include "protocols/itm_stream.h"

#include <string.h>

#include "base/array.h"

enum {
    JUNK_AT_START = 8, /* A capture may begin inside a packet, which is no damage. */
    DEBT_PER_PLACE = 16,
    DEBT_OF_DOUBT = 48,
    DEBT_OF_GARBAGE = 128,
    BYTES_PER_REPAYMENT = 2,
    UNDECIDED_BYTES = 128,
    FIRST_RUN_BYTES = 64, /* Four TPIU frames, which never read as plain packets for so long. */
    LOCK_EVIDENCE = 64,
    MAX_BARREN_BYTES = 24,
    SHORT_STREAM_EVIDENCE = 16,
    FULL_TIMESTAMP = (1 << 21) - 1, /* On the Cortex-M3, M4 and M7. */
};

/* What a run must show to be believed. */
struct demand {
    unsigned evidence;
    size_t bytes;
    unsigned evidence_at_end; /* If the stream ends first. */
};

enum outcome {
    BELIEVE,
    SKIP,
    WAIT,
};

struct judgement {
    enum outcome outcome;
    size_t size;
};

static struct demand current_demand(const struct pp_itm_stream *stream)
{
    if (stream->in_step)
        return (struct demand){PP_EVIDENCE_KNOWN_PC, 0, 0};
    if (stream->verdict == PP_TRACE_GOOD && stream->debt < DEBT_OF_DOUBT)
        return (struct demand){PP_EVIDENCE_KNOWN_PC, 0, PP_EVIDENCE_EXCEPTION};
    if (stream->verdict == PP_TRACE_GOOD)
        return (struct demand){2 * PP_EVIDENCE_KNOWN_PC, 0, 2 * PP_EVIDENCE_KNOWN_PC};
    if (stream->verdict == PP_TRACE_UNDECIDED)
        return (struct demand){LOCK_EVIDENCE, FIRST_RUN_BYTES,
                               stream->skipped <= JUNK_AT_START ? SHORT_STREAM_EVIDENCE : LOCK_EVIDENCE};
    return (struct demand){2 * LOCK_EVIDENCE, 2 * (size_t)FIRST_RUN_BYTES, 2 * LOCK_EVIDENCE};
}

/* The remains of a broken packet often read as small packets, so a search starts only at a likely one. */
static bool can_begin_run(const struct pp_itm_stream *stream, const struct pp_itm_packet *packet,
                          const struct pp_itm_output *output)
{
    if (stream->in_step || stream->skipped == 0)
        return true;
    switch (packet->type) {
    case PP_ITM_PC:
        return stream->verdict != PP_TRACE_GOOD || stream->skipped >= PP_ITM_PC_BYTES - 1 ||
               pp_pc_filter_knows(&output->filter, packet->value);
    case PP_ITM_OVERFLOW:
        return output->totals.overflows * 16 > output->totals.packets;
    case PP_ITM_WRITE:
        return packet->header == stream->context.write_headers[0] ||
               (output->totals.samples == 0 && packet->header < 0x40);
    case PP_ITM_DATA_PC:
    case PP_ITM_DATA_VALUE:
        return (output->totals.samples == 0 || stream->context.pointer_areas[0]) &&
               packet->size == PP_ITM_PC_BYTES;
    case PP_ITM_SLEEP:
    case PP_ITM_PC_HIDDEN:
    case PP_ITM_EXCEPTION:
    case PP_ITM_COUNTER_WRAP:
    case PP_ITM_SYNC:
        return true;
    default:
        return false;
    }
}

/* When the front of a PC packet is lost, its upper half can read as a write to a port that nothing uses. */
static bool is_tail_of_pc(const struct pp_itm_stream *stream, const struct pp_itm_packet *packet,
                          const struct pp_itm_output *output)
{
    return packet->type == PP_ITM_WRITE && packet->size == 3 &&
           !memchr(stream->context.write_headers, packet->header, sizeof stream->context.write_headers) &&
           packet->value != 0 && pp_pc_filter_knows(&output->filter, packet->value << 16);
}

/* Judges the run of packets at the front of `bytes`. The answer never depends on where the stream was split:
 * if more bytes could change it, it is WAIT. */
static struct judgement judge(const struct pp_itm_stream *stream, const uint8_t *bytes, size_t size,
                              bool ended, const struct pp_itm_output *output)
{
    struct demand demand = current_demand(stream);
    struct pp_itm_evidence evidence = stream->context;
    bool suspects_damage = output->filter.seen_damage;
    size_t length = 0, barren = 0;
    while (length < PP_ITM_MAX_RUN) {
        struct pp_itm_packet packet = pp_itm_parse(bytes + length, size - length);
        if (packet.type == PP_ITM_INCOMPLETE) {
            if (!ended || (length == 0 && stream->in_step))
                return (struct judgement){WAIT, 0};
            bool enough = length > 0 && evidence.bits >= demand.evidence_at_end;
            return enough ? (struct judgement){BELIEVE, length} : (struct judgement){SKIP, 1};
        }
        if (packet.type == PP_ITM_INVALID || (suspects_damage && is_tail_of_pc(stream, &packet, output)) ||
            (length == 0 && !can_begin_run(stream, &packet, output)))
            return (struct judgement){SKIP, 1};

        unsigned bits_before = evidence.bits;
        pp_itm_weigh(&evidence, &packet, &output->filter);
        suspects_damage |= packet.type == PP_ITM_PC && evidence.bits == bits_before;
        /* Garbage that happens to parse must not ride in on the good packets after it. */
        barren = evidence.bits == bits_before ? barren + packet.size : 0;
        if (stream->verdict == PP_TRACE_GARBAGE && barren > MAX_BARREN_BYTES)
            return (struct judgement){SKIP, 1};

        bool follows_believed = stream->in_step && length == 0;
        length += packet.size;
        if (length >= demand.bytes &&
            evidence.bits >= (follows_believed ? PP_EVIDENCE_EXCEPTION : demand.evidence))
            return (struct judgement){BELIEVE, length};
    }
    return (struct judgement){SKIP, PP_ITM_MAX_RUN / 2};
}

static void skip(struct pp_itm_stream *stream, size_t size, const struct pp_itm_output *output)
{
    if (stream->in_step) {
        uint64_t repaid = (output->believed_bytes - stream->believed_before) / BYTES_PER_REPAYMENT;
        stream->debt = stream->debt - PP_MIN(repaid, stream->debt) + DEBT_PER_PLACE;
        stream->believed_before = output->believed_bytes;
        stream->in_step = false;
    }
    stream->skipped += size;
    stream->debt += size;
    if (stream->debt > (stream->verdict == PP_TRACE_GOOD ? DEBT_OF_GARBAGE : UNDECIDED_BYTES))
        stream->verdict = PP_TRACE_GARBAGE;
}

static void report_skipped(struct pp_itm_stream *stream, struct pp_itm_output *output)
{
    if (stream->skipped > (stream->verdict == PP_TRACE_UNDECIDED ? JUNK_AT_START : 0))
        pp_itm_output_damage(output, stream->skipped, stream->skipped);
    stream->skipped = 0;
}

/* A timestamp counter that runs full may be announced by an overflow packet, though nothing was lost. */
static bool announces_full_counter(const struct pp_itm_packet *packet, const uint8_t *rest, size_t size)
{
    if (packet->type != PP_ITM_OVERFLOW)
        return false;
    struct pp_itm_packet next = pp_itm_parse(rest, size);
    return next.type == PP_ITM_LOCAL_TIME && next.value == FULL_TIMESTAMP;
}

static void believe(struct pp_itm_stream *stream, struct pp_trace_bytes from, size_t size,
                    struct pp_itm_output *output)
{
    report_skipped(stream, output);
    if (stream->verdict != PP_TRACE_GOOD)
        stream->debt = 0;
    stream->verdict = PP_TRACE_GOOD;
    stream->in_step = true;
    for (size_t at = 0; at < size;) {
        struct pp_itm_packet packet = pp_itm_parse(from.bytes + at, from.size - at);
        if (from.times_ns)
            output->time_ns = from.times_ns[at];
        pp_itm_weigh(&stream->context, &packet, &output->filter);
        at += packet.size;
        if (!announces_full_counter(&packet, from.bytes + at, size - at))
            pp_itm_output_packet(output, &packet);
    }
    stream->context.bits = 0;
}

/* The fast paths. They must leave the context as weighing would, or the split of a stream would matter. */
static size_t take_routine_packets(struct pp_itm_stream *stream, struct pp_trace_bytes from,
                                   struct pp_itm_output *output)
{
    size_t taken = pp_itm_output_samples(output, from);
    if (!from.times_ns)
        taken += pp_itm_output_stamped(output, from.bytes + taken, from.size - taken);
    if (taken) {
        stream->context.data_pc_header = 0;
        stream->context.after_new_data = false;
    }
    return taken;
}

static void decode_held(struct pp_itm_stream *stream, bool ended, struct pp_itm_output *output)
{
    struct pp_trace_bytes rest = {stream->bytes, output->is_timed ? stream->times_ns : NULL, stream->held};
    while (rest.size > 0) {
        size_t taken = stream->in_step ? take_routine_packets(stream, rest, output) : 0;
        rest = pp_trace_bytes_part(rest, taken, rest.size - taken);
        struct judgement judgement = judge(stream, rest.bytes, rest.size, ended, output);
        if (judgement.outcome == WAIT)
            break;
        if (judgement.outcome == BELIEVE)
            believe(stream, rest, judgement.size, output);
        else
            skip(stream, judgement.size, output);
        rest = pp_trace_bytes_part(rest, judgement.size, rest.size - judgement.size);
    }
    stream->held = 0;
    pp_trace_bytes_append(rest, stream->bytes, stream->times_ns, &stream->held);
}

void pp_itm_stream_feed(struct pp_itm_stream *stream, struct pp_trace_bytes from,
                        struct pp_itm_output *output)
{
    pp_trace_bytes_append(from, stream->bytes, stream->times_ns, &stream->held);
    decode_held(stream, false, output);
}

size_t pp_itm_stream_cut(struct pp_itm_stream *stream, struct pp_itm_output *output)
{
    decode_held(stream, true, output);
    if (stream->verdict != PP_TRACE_UNDECIDED && output->totals.packets > 0)
        report_skipped(stream, output);
    size_t cut = stream->held;
    stream->held = 0;
    return cut;
}
