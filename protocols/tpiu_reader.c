#include "protocols/tpiu_reader.h"

#include <string.h>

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

static bool packets_continue(struct pp_tpiu_reader *reader, const struct pp_tpiu_step *step,
                             struct pp_itm_evidence *evidence, const struct pp_pc_filter *filter)
{
    memcpy(reader->partial + reader->partial_size, step->itm, sizeof step->itm);
    size_t size = reader->partial_size + step->itm_size;
    size_t at = 0;
    for (;;) {
        at += evidence ? 0 : pp_itm_measure_samples(reader->partial + at, size - at);
        if (at == size || (reader->partial[at] == PP_ITM_HEADER_PC && size - at < PP_ITM_PC_BYTES))
            break;
        struct pp_itm_packet packet = pp_itm_parse(reader->partial + at, size - at);
        if (packet.type == PP_ITM_INVALID)
            return false;
        if (packet.type == PP_ITM_INCOMPLETE)
            break;
        if (evidence)
            pp_itm_weigh(evidence, &packet, filter);
        at += packet.size;
    }
    reader->partial_size = (uint8_t)(size - at);
    memmove(reader->partial, reader->partial + at, reader->partial_size);
    return true;
}

void pp_tpiu_read(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size, struct pp_tpiu_step *step,
                  struct pp_itm_evidence *evidence, const struct pp_pc_filter *filter)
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
    bool sound = true;
    for (size_t i = step->begins_with_id; i < frame.run_count; i++)
        sound &= take_run(reader, frame.data, frame.runs[i], step);
    if (!sound || !packets_continue(reader, step, evidence, filter))
        step->type = PP_TPIU_INVALID;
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
