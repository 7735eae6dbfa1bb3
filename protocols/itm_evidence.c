#include "protocols/itm_evidence.h"

enum {
    REPEATED_AREA = 16,
    SYNC = 8, /* Less than its length suggests: a receiver that runs too fast sees zeros and 0x80. */
    SHORT_REPORT = 6,
    TEXT_WRITE = 6,
    REPEATED_PORT = 2,
    TIME_AFTER_DATA = 2,
};

static unsigned weigh_pc(struct pp_itm_evidence *evidence, uint32_t pc, const struct pp_pc_filter *filter)
{
    if (pp_pc_filter_knows(filter, pc))
        return PP_EVIDENCE_KNOWN_PC;
    uint32_t area = (pc >> PP_AREA_SHIFT) + 1;
    if (area == evidence->areas[0] || area == evidence->areas[1])
        return REPEATED_AREA;
    evidence->areas[1] = evidence->areas[0];
    evidence->areas[0] = area;
    return 0;
}

static bool is_text(const struct pp_itm_packet *packet)
{
    for (unsigned i = 0; i + 1 < packet->size; i++) {
        uint8_t byte = (uint8_t)(packet->value >> 8 * i);
        if ((byte < ' ' || byte > '~') && byte != '\n' && byte != '\r' && byte != '\t')
            return false;
    }
    return true;
}

static unsigned weigh_write(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet)
{
    bool same_port =
        packet->header == evidence->write_headers[0] || packet->header == evidence->write_headers[1];
    /* A steady stream at the wrong baud rate repeats a few bytes for ever, so repetition shows nothing. */
    bool varies = packet->value != evidence->write_value && (uint8_t)packet->value != packet->header;
    if (!same_port) {
        evidence->write_headers[1] = evidence->write_headers[0];
        evidence->write_headers[0] = packet->header;
    }
    evidence->write_value = packet->value;

    unsigned port = packet->header >> 3;
    if (port == 0 && is_text(packet))
        return varies ? TEXT_WRITE : REPEATED_PORT;
    return same_port && varies ? REPEATED_PORT : 0;
}

static unsigned weigh(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                      const struct pp_pc_filter *filter)
{
    switch (packet->type) {
    case PP_ITM_PC:
        return weigh_pc(evidence, packet->value, filter);
    case PP_ITM_DATA_PC:
        return packet->size == PP_ITM_PC_BYTES && !(packet->value & 1)
                   ? weigh_pc(evidence, packet->value, filter) / 2
                   : 0;
    case PP_ITM_SLEEP:
        return PP_EVIDENCE_SLEEP;
    case PP_ITM_EXCEPTION:
        return PP_EVIDENCE_EXCEPTION;
    case PP_ITM_SYNC:
        return SYNC;
    case PP_ITM_COUNTER_WRAP:
        return packet->value != packet->header ? SHORT_REPORT : 0;
    case PP_ITM_PC_HIDDEN:
        return SHORT_REPORT;
    case PP_ITM_WRITE:
        return weigh_write(evidence, packet);
    case PP_ITM_LOCAL_TIME:
        return evidence->last_type == PP_ITM_DATA_VALUE ? TIME_AFTER_DATA : 0;
    default:
        return 0;
    }
}

void pp_itm_weigh(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                  const struct pp_pc_filter *filter)
{
    evidence->bits += weigh(evidence, packet, filter);
    evidence->last_type = packet->type;
}
