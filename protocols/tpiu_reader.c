#include "protocols/tpiu_reader.h"

#include <string.h>

#include "base/array.h"

enum {
    SYNC_WORD_EVIDENCE = 24,
    /* In a quiet stream, frames that start some bytes early are just as sound. A burst starts with an ID. */
    LEADING_ID_SCORE = 2,
    MAX_FOREIGN_IDS = 4,
};

static bool is_source(uint8_t id)
{
    return id != PP_TPIU_ID_PADDING && id <= PP_TPIU_ID_LAST_SOURCE;
}

static bool take_run(struct pp_tpiu_reader *reader, const uint8_t *data, struct pp_tpiu_run run,
                     struct pp_tpiu_step *step)
{
    if (reader->itm_id == 0 && is_source(run.id))
        reader->itm_id = run.id;
    reader->id = run.id;

    const uint8_t *end = data + run.start + run.size;
    if (run.id == PP_TPIU_ID_PADDING) {
        uint8_t bits = 0;
        for (const uint8_t *byte = data + run.start; byte < end; byte++)
            bits |= *byte;
        return bits == 0;
    }
    if (run.id != reader->itm_id && run.id != PP_TPIU_ID_OF_ITM) {
        step->foreign_id = run.size > 0 ? run.id : step->foreign_id;
        return true;
    }
    if (run.size == PP_TPIU_FRAME_BYTES - 1 && reader->discard == 0) {
        memcpy(step->itm, data, sizeof step->itm);
        step->itm_size = run.size;
        return true;
    }
    for (const uint8_t *byte = data + run.start; byte < end; byte++) {
        if (reader->discard > 0)
            reader->discard--;
        else
            step->itm[step->itm_size++] = *byte;
    }
    return true;
}

/* `bytes` begin with the reader's partial packet, and what is left of them becomes the next. */
static bool packets_continue(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size,
                             struct pp_itm_evidence *evidence, const struct pp_pc_filter *filter)
{
    size_t at = 0;
    for (;;) {
        at += evidence ? 0 : pp_itm_measure_samples(bytes + at, size - at);
        if (at == size || (bytes[at] == PP_ITM_HEADER_PC && size - at < PP_ITM_PC_BYTES))
            break;
        struct pp_itm_packet packet = pp_itm_parse(bytes + at, size - at);
        if (packet.type == PP_ITM_INVALID)
            return false;
        if (packet.type == PP_ITM_INCOMPLETE)
            break;
        if (evidence)
            pp_itm_weigh(evidence, &packet, filter);
        at += packet.size;
    }
    reader->partial_size = (uint8_t)(size - at);
    memmove(reader->partial, bytes + at, reader->partial_size);
    return true;
}

/* Does not look at the ITM's packets. */
static void unpack_step(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size,
                        struct pp_tpiu_step *step)
{
    struct pp_tpiu_frame frame;
    pp_tpiu_parse(bytes, size, reader->id, &frame);
    *step = (struct pp_tpiu_step){.type = frame.type};
    if (frame.type == PP_TPIU_INCOMPLETE || frame.type == PP_TPIU_INVALID)
        return;
    step->wire_size = frame.wire_size;
    if (frame.type == PP_TPIU_SYNC)
        return;

    step->begins_with_id = frame.run_count > 1 && frame.runs[0].size == 0 && is_source(frame.runs[1].id);
    for (size_t i = step->begins_with_id; i < frame.run_count; i++)
        if (!take_run(reader, frame.data, frame.runs[i], step))
            step->type = PP_TPIU_INVALID;
}

void pp_tpiu_read(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size, struct pp_tpiu_step *step,
                  struct pp_itm_evidence *evidence, const struct pp_pc_filter *filter)
{
    unpack_step(reader, bytes, size, step);
    if (step->type != PP_TPIU_FRAME)
        return;
    memcpy(reader->partial + reader->partial_size, step->itm, sizeof step->itm);
    if (!packets_continue(reader, reader->partial, reader->partial_size + step->itm_size, evidence, filter))
        step->type = PP_TPIU_INVALID;
}

bool pp_tpiu_read_many(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size,
                       struct pp_tpiu_steps *steps)
{
    struct pp_tpiu_reader ahead = *reader;
    memcpy(steps->room, ahead.partial, sizeof ahead.partial);
    uint8_t *first = steps->room + ahead.partial_size, *next = first;
    size_t at = 0, last_wire_size = 0, last_itm_size = 0;
    for (size = PP_MIN(size, PP_TPIU_MANY_BYTES); size - at >= PP_TPIU_FRAME_BYTES;) {
        if (ahead.id == ahead.itm_id && ahead.itm_id && !ahead.discard &&
            pp_tpiu_unpack_data(bytes + at, next)) {
            last_wire_size = PP_TPIU_FRAME_BYTES;
            last_itm_size = PP_TPIU_FRAME_BYTES - 1;
        } else {
            struct pp_tpiu_reader tried = ahead;
            struct pp_tpiu_step step;
            unpack_step(&tried, bytes + at, size - at, &step);
            if (step.type == PP_TPIU_INCOMPLETE || step.type == PP_TPIU_INVALID || step.foreign_id)
                break;
            ahead = tried;
            memcpy(next, step.itm, sizeof step.itm);
            last_wire_size = step.wire_size;
            last_itm_size = step.itm_size;
        }
        at += last_wire_size;
        next += last_itm_size;
    }
    if (!packets_continue(&ahead, steps->room, (size_t)(next - steps->room), NULL, NULL))
        return false;
    *reader = ahead;
    steps->wire_size = at - last_wire_size;
    steps->itm = first;
    steps->itm_size = (size_t)(next - first) - last_itm_size;
    steps->last = (struct pp_tpiu_step){.wire_size = last_wire_size, .itm_size = last_itm_size};
    memcpy(steps->last.itm, next - last_itm_size, last_itm_size);
    return true;
}

/* Bytes read at the wrong offset name sources at random, and a chip has few. */
struct foreign_ids {
    uint8_t ids[MAX_FOREIGN_IDS];
    size_t count;
};

static bool admit(struct foreign_ids *seen, const struct pp_tpiu_reader *reader)
{
    if (!is_source(reader->id) || reader->id == reader->itm_id || memchr(seen->ids, reader->id, seen->count))
        return true;
    if (seen->count == MAX_FOREIGN_IDS)
        return false;
    seen->ids[seen->count++] = reader->id;
    return true;
}

struct pp_tpiu_fit pp_tpiu_try(struct pp_tpiu_reader reader, const uint8_t *bytes, size_t size,
                               const struct pp_pc_filter *filter)
{
    struct pp_tpiu_fit fit = {.sound = true};
    struct pp_itm_evidence evidence = {0};
    struct foreign_ids foreign = {0};
    unsigned hints = 0;
    for (;;) {
        struct pp_tpiu_step step;
        pp_tpiu_read(&reader, bytes + fit.sound_bytes, size - fit.sound_bytes, &step, &evidence, filter);
        fit.sound = step.type != PP_TPIU_INVALID && admit(&foreign, &reader);
        if (step.type == PP_TPIU_INCOMPLETE || !fit.sound)
            break;
        if (step.type == PP_TPIU_SYNC && step.wire_size == 4)
            evidence.bits += SYNC_WORD_EVIDENCE;
        hints += step.begins_with_id ? LEADING_ID_SCORE : 0;
        fit.sound_bytes += step.wire_size;
        fit.evidence = evidence.bits;
    }
    fit.score = fit.evidence + hints;
    return fit;
}
