#include "protocols/tpiu_stream.h"

#include <string.h>

#include "base/array.h"

enum {
    FRAME = PP_TPIU_FRAME_BYTES,
    HUNT_SPAN = 10 * FRAME,
    LONG_HUNT_SPAN = 48 * FRAME, /* For an ITM that shares the port with a busy ETM. */
    HUNT_EVIDENCE = 64,
    HUNT_STRIDE = 2 * FRAME,
    MAX_HUNTED_IDS = 3,
    REALIGN_SPAN = 5 * FRAME,
    LOOK_BACK = FRAME / 2,
    LOST_AFTER_BYTES = 8 * FRAME,
    MAX_FOREIGN_TRUST = 8,
    SIGHTINGS_OF_A_SOURCE = 3,
};

/* The best guess so far at where frames start, and at what the first one continues. */
struct search {
    const struct pp_tpiu_stream *stream;
    const struct pp_pc_filter *filter;
    size_t end; /* Every guess is read up to here, so that their scores compare. */
    bool found;
    size_t start;
    struct pp_tpiu_reader reader;
    struct pp_tpiu_fit fit;
};

static struct search begin_search(const struct pp_tpiu_stream *stream, size_t span,
                                  const struct pp_itm_output *output)
{
    return (struct search){
        .stream = stream, .filter = &output->filter, .end = PP_MIN(stream->position + span, stream->held)};
}

static void consider(struct search *search, size_t start, struct pp_tpiu_reader reader)
{
    const struct pp_tpiu_stream *stream = search->stream;
    if (start >= search->end)
        return;
    struct pp_tpiu_fit fit = pp_tpiu_try(reader, stream->bytes + start, search->end - start, search->filter);
    bool usable = fit.sound ? fit.sound_bytes > 0
                            : stream->state != PP_TPIU_HUNTING && fit.sound_bytes >= 2 * (size_t)FRAME &&
                                  fit.evidence >= 2 * PP_EVIDENCE_KNOWN_PC;
    if (usable && (!search->found || fit.score > search->fit.score)) {
        search->found = true;
        search->start = start;
        search->reader = reader;
        search->fit = fit;
    }
}

/* The frame at `start` may continue another source, or any byte of an ITM packet. */
static void consider_start(struct search *search, size_t start, uint8_t itm_id)
{
    for (unsigned discard = 0; discard < PP_ITM_PC_BYTES; discard++) {
        consider(
            search, start,
            (struct pp_tpiu_reader){.itm_id = itm_id, .id = PP_TPIU_ID_OF_ITM, .discard = (uint8_t)discard});
        if (itm_id != 0)
            consider(search, start,
                     (struct pp_tpiu_reader){
                         .itm_id = itm_id, .id = PP_TPIU_ID_UNKNOWN, .discard = (uint8_t)discard});
    }
}

/* The first sources that frames at `start` name. */
static size_t named_sources(const struct search *search, size_t start, uint8_t ids[MAX_HUNTED_IDS])
{
    const struct pp_tpiu_stream *stream = search->stream;
    size_t count = 0;
    struct pp_tpiu_frame frame;
    for (size_t at = start; at < search->end; at += frame.wire_size) {
        pp_tpiu_parse(stream->bytes + at, search->end - at, PP_TPIU_ID_PADDING, &frame);
        if (frame.type == PP_TPIU_INCOMPLETE)
            break;
        if (frame.type == PP_TPIU_INVALID)
            return SIZE_MAX;
        for (size_t i = 1; frame.type == PP_TPIU_FRAME && i < frame.run_count; i++) {
            uint8_t id = frame.runs[i].id;
            if (id == PP_TPIU_ID_PADDING || id > PP_TPIU_ID_LAST_SOURCE || memchr(ids, id, count))
                continue;
            if (count == MAX_HUNTED_IDS)
                return SIZE_MAX;
            ids[count++] = id;
        }
    }
    return count;
}

static void search_all_starts(struct search *search)
{
    size_t position = search->stream->position;
    for (size_t start = position; start < position + FRAME; start++) {
        uint8_t ids[MAX_HUNTED_IDS];
        size_t count = named_sources(search, start, ids);
        if (count == 0)
            consider_start(search, start, 0);
        for (size_t i = 0; count != SIZE_MAX && i < count; i++)
            consider_start(search, start, ids[i]);
    }
}

static void feed_unpacked(struct pp_tpiu_stream *stream, struct pp_itm_output *output)
{
    const uint64_t *times_ns = output->is_timed ? stream->unpacked_times_ns : NULL;
    pp_itm_stream_feed(&stream->itm,
                       (struct pp_trace_bytes){stream->unpacked, times_ns, stream->unpacked_size}, output);
    stream->unpacked_size = 0;
}

static void accept_latest(struct pp_tpiu_stream *stream, const struct pp_itm_output *output)
{
    if (output->is_timed)
        memcpy(stream->unpacked_times_ns + stream->unpacked_size, stream->latest_ns,
               sizeof stream->latest_ns);
    memcpy(stream->unpacked + stream->unpacked_size, stream->latest.itm, sizeof stream->latest.itm);
    stream->unpacked_size += stream->latest.itm_size;
    stream->wire_bytes += stream->latest.wire_size;
    stream->itm_bytes += stream->latest.itm_size;
    stream->latest.wire_size = stream->latest.itm_size = 0;
}

static void drop_latest(struct pp_tpiu_stream *stream)
{
    stream->skipped += stream->latest.wire_size;
    stream->latest.wire_size = stream->latest.itm_size = 0;
}

static void report_skipped(struct pp_tpiu_stream *stream, size_t discard, struct pp_itm_output *output)
{
    feed_unpacked(stream, output);
    size_t cut = pp_itm_stream_cut(&stream->itm, output);
    double itm_share = (double)stream->itm_bytes / (double)PP_MAX(stream->wire_bytes, 1);
    /* A capture may begin inside a frame, which is no damage. */
    if (stream->wire_bytes > 0 || stream->skipped >= FRAME)
        pp_itm_output_damage(output, stream->skipped + cut + discard,
                             (uint64_t)((double)stream->skipped * itm_share) + cut + discard);
    stream->skipped = 0;
}

static void resume(struct pp_tpiu_stream *stream, const struct search *search, struct pp_itm_output *output)
{
    stream->skipped =
        stream->skipped + search->start - PP_MIN(stream->position, stream->skipped + search->start);
    report_skipped(stream, search->reader.discard, output);
    stream->position = search->start;
    stream->reader = search->reader;
    stream->state = PP_TPIU_FOLLOWING;
    stream->foreign_trust = stream->foreign_allowance = 0;
}

static void pass_over(struct pp_tpiu_stream *stream, size_t size)
{
    size = PP_MIN(size, stream->held - stream->position);
    stream->position += size;
    stream->skipped += size;
}

static bool is_known(const struct pp_tpiu_stream *stream, uint8_t id)
{
    return memchr(stream->known_ids, id, sizeof stream->known_ids);
}

static void put_first(uint8_t *ids, size_t size, uint8_t id)
{
    memmove(ids + 1, ids, size - 1);
    ids[0] = id;
}

static void learn_named_sources(struct pp_tpiu_stream *stream, const struct search *search)
{
    uint8_t ids[MAX_HUNTED_IDS];
    size_t count = named_sources(search, search->start, ids);
    for (size_t i = 0; count != SIZE_MAX && i < count; i++) {
        if (!is_known(stream, ids[i]))
            put_first(stream->known_ids, sizeof stream->known_ids, ids[i]);
    }
}

/* A second ITM reads just like a changed byte in the first, but a changed byte names another ID each time. */
static bool keeps_coming(struct pp_tpiu_stream *stream, uint8_t id)
{
    put_first(stream->doubted_ids, sizeof stream->doubted_ids, id);
    size_t sightings = 0;
    for (size_t i = 0; i < sizeof stream->doubted_ids; i++)
        sightings += stream->doubted_ids[i] == id;
    if (sightings >= SIGHTINGS_OF_A_SOURCE)
        put_first(stream->known_ids, sizeof stream->known_ids, id);
    return sightings >= SIGHTINGS_OF_A_SOURCE;
}

/* Each of the three states' steps returns false when it must wait for more bytes. */
static bool hunt(struct pp_tpiu_stream *stream, bool ended, struct pp_itm_output *output)
{
    static const size_t spans[] = {HUNT_SPAN, LONG_HUNT_SPAN};
    for (size_t i = 0; i < PP_COUNT(spans); i++) {
        if (!ended && stream->held < stream->position + spans[i])
            return false;
        struct search search = begin_search(stream, spans[i], output);
        search_all_starts(&search);
        if (search.found && search.fit.evidence >= HUNT_EVIDENCE) {
            learn_named_sources(stream, &search);
            resume(stream, &search, output);
            return true;
        }
        if (!search.found) {
            pass_over(stream, i == 0 ? HUNT_STRIDE : HUNT_SPAN);
            return true;
        }
    }
    pass_over(stream, LONG_HUNT_SPAN / 2);
    return true;
}

static struct pp_trace_bytes held_from(const struct pp_tpiu_stream *stream, size_t start,
                                       const struct pp_itm_output *output)
{
    return (struct pp_trace_bytes){stream->bytes + start, output->is_timed ? stream->times_ns + start : NULL,
                                   stream->held - start};
}

static void hand_on_others(const struct pp_tpiu_stream *stream, uint8_t itm_id,
                           const struct pp_itm_output *output)
{
    struct pp_trace_bytes wire = held_from(stream, stream->position, output);
    struct pp_tpiu_frame frame;
    pp_tpiu_parse(wire.bytes, wire.size, stream->reader.id, &frame);
    struct pp_trace_bytes data = {frame.data, wire.times_ns, FRAME - 1};
    for (const struct pp_tpiu_run *run = frame.runs; run < frame.runs + frame.run_count; run++) {
        if (run->id != PP_TPIU_ID_PADDING && run->id <= PP_TPIU_ID_LAST_SOURCE && run->id != itm_id &&
            run->size)
            output->others.take(output->others.context, run->id,
                                pp_trace_bytes_part(data, run->start, run->size));
    }
}

static bool follow(struct pp_tpiu_stream *stream, const struct pp_itm_output *output)
{
    struct pp_tpiu_reader reader = stream->reader;
    struct pp_tpiu_step step;
    pp_tpiu_read(&reader, stream->bytes + stream->position, stream->held - stream->position, &step, NULL,
                 &output->filter);
    if (step.type == PP_TPIU_INCOMPLETE)
        return false;
    /* Damage and misalignment both look like another source, so one is trusted only for a while. */
    bool just_resumed = stream->latest.wire_size == 0;
    bool needs_trust = step.foreign_id && !just_resumed && !is_known(stream, step.foreign_id);
    if (step.type == PP_TPIU_INVALID || (needs_trust && stream->foreign_allowance == 0)) {
        stream->state = PP_TPIU_REALIGNING;
        stream->stranger_id = step.type == PP_TPIU_INVALID ? 0 : step.foreign_id;
        return true;
    }
    stream->foreign_allowance -= needs_trust;
    accept_latest(stream, output);
    if (step.foreign_id && output->others.take)
        hand_on_others(stream, reader.itm_id, output);
    if (output->is_timed && step.type == PP_TPIU_FRAME)
        memcpy(stream->latest_ns, stream->times_ns + stream->position, sizeof stream->latest_ns);
    stream->latest = step;
    stream->reader = reader;
    stream->position += step.wire_size;
    return true;
}

/* False if it met damage, which `follow` must then find. */
static bool follow_many(struct pp_tpiu_stream *stream, const struct pp_itm_output *output)
{
    struct pp_tpiu_steps steps;
    if (!pp_tpiu_read_many(&stream->reader, stream->bytes + stream->position, stream->held - stream->position,
                           &steps))
        return false;
    if (steps.last.wire_size == 0)
        return true;
    accept_latest(stream, output);
    memcpy(stream->unpacked + stream->unpacked_size, steps.itm, steps.itm_size);
    stream->unpacked_size += steps.itm_size;
    stream->wire_bytes += steps.wire_size;
    stream->itm_bytes += steps.itm_size;
    stream->latest = steps.last;
    stream->position += steps.wire_size + steps.last.wire_size;
    return true;
}

static bool realign(struct pp_tpiu_stream *stream, bool ended, struct pp_itm_output *output)
{
    size_t position = stream->position;
    if (!ended && stream->held < position + REALIGN_SPAN)
        return false;

    struct search search = begin_search(stream, REALIGN_SPAN, output);
    if (stream->skipped == 0)
        consider(&search, position, stream->reader);
    struct pp_tpiu_fit as_before = search.fit;
    /* The likeliest causes come first, since they win ties: a changed byte, then a dropped one. */
    for (size_t back = 0;
         back < FRAME + (stream->latest.wire_size >= FRAME ? PP_MIN(position, LOOK_BACK) : 0); back++)
        consider_start(&search, position + FRAME - back, stream->reader.itm_id);

    bool is_in_line = search.start % FRAME == position % FRAME;
    bool is_source =
        as_before.sound && is_in_line && stream->stranger_id && keeps_coming(stream, stream->stranger_id);
    if (is_source || (as_before.sound && as_before.score + PP_EVIDENCE_KNOWN_PC >= search.fit.score)) {
        stream->foreign_trust = PP_MIN(2 * stream->foreign_trust + 1, MAX_FOREIGN_TRUST);
        stream->foreign_allowance = stream->foreign_trust;
        stream->state = PP_TPIU_FOLLOWING;
        return true;
    }
    if (search.found && search.start > position)
        accept_latest(stream, output);
    drop_latest(stream);
    if (search.found) {
        resume(stream, &search, output);
    } else {
        pass_over(stream, FRAME);
        if (stream->skipped >= LOST_AFTER_BYTES)
            stream->state = PP_TPIU_HUNTING;
    }
    return true;
}

static void decode_held(struct pp_tpiu_stream *stream, bool ended, struct pp_itm_output *output)
{
    bool hurries = !output->is_timed;
    for (bool moving = true; moving && stream->position < stream->held;) {
        if (stream->state == PP_TPIU_FOLLOWING) {
            hurries = hurries && follow_many(stream, output);
            moving = follow(stream, output);
            continue;
        }
        feed_unpacked(stream, output); /* A search depends on which PCs are known by now. */
        moving =
            stream->state == PP_TPIU_HUNTING ? hunt(stream, ended, output) : realign(stream, ended, output);
    }
    if (ended)
        accept_latest(stream, output);
    feed_unpacked(stream, output);

    size_t spent = stream->position - PP_MIN(stream->position, LOOK_BACK);
    stream->position -= spent;
    struct pp_trace_bytes rest = held_from(stream, spent, output);
    stream->held = 0;
    pp_trace_bytes_append(rest, stream->bytes, stream->times_ns, &stream->held);
}

void pp_tpiu_stream_feed(struct pp_tpiu_stream *stream, struct pp_trace_bytes from,
                         struct pp_itm_output *output)
{
    pp_trace_bytes_append(from, stream->bytes, stream->times_ns, &stream->held);
    decode_held(stream, false, output);
}

void pp_tpiu_stream_finish(struct pp_tpiu_stream *stream, struct pp_itm_output *output)
{
    decode_held(stream, true, output);
    if (stream->skipped > 0 && stream->wire_bytes > 0)
        report_skipped(stream, 0, output);
    else
        pp_itm_stream_cut(&stream->itm, output);
}

enum pp_trace_verdict pp_tpiu_stream_verdict(const struct pp_tpiu_stream *stream)
{
    if (stream->state != PP_TPIU_HUNTING)
        return stream->itm.verdict;
    return stream->skipped >= HUNT_SPAN / 2 ? PP_TRACE_GARBAGE : PP_TRACE_UNDECIDED;
}
