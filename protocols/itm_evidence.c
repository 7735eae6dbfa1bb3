#include "protocols/itm_evidence.h"

enum {
    REPEATED_AREA = 16,
    SYNC = 8, /* Less than its length suggests: a receiver that runs too fast sees zeros and 0x80. */
    SHORT_REPORT = 6,
    TEXT_WRITE = 6,
    REPEATED_PORT = 2,
    TIME_AFTER_DATA = 2,
    RECENT_VALUES = 16,
    LOW_PORTS = 8,
    END_OF_ON_CHIP_MEMORY = 0x40000000,
    START_OF_RAM = 0x10000000,
    COMPARATOR_BITS = 0x30,
    IDLE_TIMESTAMP = 1999999, /* What cores send when they have had no packet to date. */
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

static unsigned weigh_data_pc(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                              const struct pp_pc_filter *filter)
{
    bool is_whole_pc = packet->size == PP_ITM_PC_BYTES && !(packet->value & 1) &&
                       (packet->value < END_OF_ON_CHIP_MEMORY || pp_pc_filter_knows(filter, packet->value));
    return is_whole_pc && weigh_pc(evidence, packet->value, filter) > 0 ? PP_EVIDENCE_EXCEPTION : 0;
}

static bool completes_access(const struct pp_itm_evidence *evidence, const struct pp_itm_packet *value)
{
    return evidence->data_pc_header && !((evidence->data_pc_header ^ value->header) & COMPARATOR_BITS);
}

/* With an RTOS's current task traced, a stream can be nothing but a few pointers and their timestamps. */
static unsigned weigh_data_value(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet)
{
    uint32_t word = packet->value, area = (word >> PP_AREA_SHIFT) + 1;
    if (packet->size != PP_ITM_PC_BYTES)
        return 0;
    bool repeated = word == evidence->last_word;
    evidence->last_word = word;
    if (word % 4 || word < START_OF_RAM)
        return 0;
    if (area == evidence->pointer_areas[0] || area == evidence->pointer_areas[1])
        return repeated ? REPEATED_PORT : PP_EVIDENCE_EXCEPTION;
    evidence->pointer_areas[1] = evidence->pointer_areas[0];
    evidence->pointer_areas[0] = area;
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

/* A steady stream at the wrong baud rate repeats a few values for ever, so only a new one shows anything. */
static bool is_new_value(struct pp_itm_evidence *evidence, uint32_t value)
{
    uint64_t bit = UINT64_C(1) << (value * UINT32_C(0x9E3779B1) >> 26);
    if (evidence->recent_values & bit)
        return false;
    if (++evidence->recent_count % RECENT_VALUES == 0)
        evidence->recent_values = 0;
    evidence->recent_values |= bit;
    return true;
}

static unsigned weigh_write(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet)
{
    bool same_port =
        packet->header == evidence->write_headers[0] || packet->header == evidence->write_headers[1];
    if (!same_port) {
        evidence->write_headers[1] = evidence->write_headers[0];
        evidence->write_headers[0] = packet->header;
    }

    bool is_new = is_new_value(evidence, packet->value);
    unsigned port = packet->header >> 3;
    if (port == 0 && is_text(packet))
        return is_new ? TEXT_WRITE : REPEATED_PORT;
    /* A receiver that runs too slowly fills the top of its bytes with ones, and so makes high ports. */
    bool likely_port = port < LOW_PORTS || packet->size == PP_ITM_PC_BYTES;
    bool echoes_header = (uint8_t)packet->value >> 3 == port && (uint8_t)(packet->value >> 8) >> 3 == port;
    return same_port && is_new && likely_port && !echoes_header ? REPEATED_PORT : 0;
}

static unsigned weigh(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                      const struct pp_pc_filter *filter)
{
    switch (packet->type) {
    case PP_ITM_PC:
        return weigh_pc(evidence, packet->value, filter);
    case PP_ITM_DATA_PC:
        return weigh_data_pc(evidence, packet, filter);
    case PP_ITM_DATA_VALUE:
        return completes_access(evidence, packet) ? PP_EVIDENCE_EXCEPTION
                                                  : weigh_data_value(evidence, packet);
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
        if (packet->value == IDLE_TIMESTAMP)
            return PP_EVIDENCE_KNOWN_PC;
        return evidence->after_new_data ? TIME_AFTER_DATA : 0;
    default:
        return 0;
    }
}

void pp_itm_weigh(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                  const struct pp_pc_filter *filter)
{
    unsigned bits = weigh(evidence, packet, filter);
    evidence->bits += bits;
    evidence->data_pc_header = packet->type == PP_ITM_DATA_PC && bits ? packet->header : 0;
    evidence->after_new_data = packet->type == PP_ITM_DATA_VALUE && is_new_value(evidence, packet->value);
}
