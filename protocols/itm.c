#include "protocols/itm.h"

#include <stdbool.h>

enum {
    SIZE_BITS = 0x03,
    HARDWARE_BIT = 0x04,
    MORE_BIT = 0x80,
    HEADER_COUNTER_WRAP = 0x05,
    HEADER_PMU_WRAP = 0x1D,
    HEADER_GLOBAL_LOW = 0x94,
    HEADER_GLOBAL_HIGH = 0xB4,
    SYNC_ZEROS = 5,
    SYNC_END = 0x80,
    COUNTER_BITS = 0x3F,
};

static struct pp_itm_packet without_payload(enum pp_itm_type type, uint8_t header)
{
    return (struct pp_itm_packet){.type = type, .header = header, .size = 1};
}

static enum pp_itm_type valid_if(bool valid, enum pp_itm_type type)
{
    return valid ? type : PP_ITM_INVALID;
}

static enum pp_itm_type hardware_type(uint8_t header, uint32_t value)
{
    switch (header) {
    case PP_ITM_HEADER_PC:
        return valid_if(pp_itm_is_pc(value), PP_ITM_PC);
    case PP_ITM_HEADER_SLEEP:
        return value == 0 ? PP_ITM_SLEEP : valid_if(value == 0xFF, PP_ITM_PC_HIDDEN);
    case PP_ITM_HEADER_EXCEPTION:
        return valid_if(pp_itm_is_exception(value), PP_ITM_EXCEPTION);
    case HEADER_COUNTER_WRAP:
        return valid_if(value != 0 && value <= COUNTER_BITS, PP_ITM_COUNTER_WRAP);
    case HEADER_PMU_WRAP:
        return valid_if(value != 0, PP_ITM_PMU_WRAP);
    default:
        if (header >> 6 == 1)
            return header & 0x08 ? PP_ITM_DATA_ADDRESS : PP_ITM_DATA_PC;
        return valid_if(header >> 6 == 2, PP_ITM_DATA_VALUE);
    }
}

static struct pp_itm_packet parse_source(const uint8_t *bytes, size_t size)
{
    static const uint8_t packet_sizes[] = {0, 2, 3, 5};
    struct pp_itm_packet packet = {.header = bytes[0], .size = packet_sizes[bytes[0] & SIZE_BITS]};
    if (size < packet.size)
        return packet;
    for (size_t i = packet.size - 1U; i > 0; i--)
        packet.value = packet.value << 8 | bytes[i];
    packet.type = packet.header & HARDWARE_BIT ? hardware_type(packet.header, packet.value) : PP_ITM_WRITE;
    return packet;
}

static struct pp_itm_packet parse_sync(const uint8_t *bytes, size_t size)
{
    for (size_t zeros = 1; zeros < PP_ITM_MAX_BYTES; zeros++) {
        if (zeros == size)
            return without_payload(PP_ITM_INCOMPLETE, 0);
        if (bytes[zeros] == SYNC_END && zeros >= SYNC_ZEROS)
            return (struct pp_itm_packet){.type = PP_ITM_SYNC, .size = (uint8_t)(zeros + 1)};
        if (bytes[zeros] != 0)
            break;
    }
    return without_payload(PP_ITM_INVALID, 0);
}

/* A payload of 7-bit groups, lowest first. */
static struct pp_itm_packet parse_groups(enum pp_itm_type type, size_t most, const uint8_t *bytes,
                                         size_t size)
{
    uint64_t value = 0;
    for (size_t i = 1; i <= most; i++) {
        if (i == size)
            return without_payload(PP_ITM_INCOMPLETE, bytes[0]);
        value |= (uint64_t)(bytes[i] & ~MORE_BIT) << 7 * (i - 1);
        if (!(bytes[i] & MORE_BIT))
            return (struct pp_itm_packet){type, bytes[0], (uint8_t)(i + 1), (uint32_t)value};
    }
    return without_payload(PP_ITM_INVALID, bytes[0]);
}

/* A page is sent only in front of a write. Asking for that matters: its header for page 0 is also the top
 * byte of every STM32 flash address. */
static struct pp_itm_packet parse_port_page(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return without_payload(PP_ITM_INCOMPLETE, bytes[0]);
    bool before_write = bytes[1] & SIZE_BITS && !(bytes[1] & HARDWARE_BIT);
    return (struct pp_itm_packet){valid_if(before_write, PP_ITM_PORT_PAGE), bytes[0], 1, bytes[0] >> 4};
}

struct pp_itm_packet pp_itm_parse(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return without_payload(PP_ITM_INCOMPLETE, 0);
    uint8_t header = bytes[0];
    if (header & SIZE_BITS)
        return parse_source(bytes, size);
    if (header == 0)
        return parse_sync(bytes, size);
    if (header == PP_ITM_HEADER_OVERFLOW)
        return without_payload(PP_ITM_OVERFLOW, header);
    if ((header & 0x8F) == 0x00)
        return (struct pp_itm_packet){PP_ITM_LOCAL_TIME, header, 1, header >> 4};
    if ((header & 0xCF) == 0xC0)
        return parse_groups(PP_ITM_LOCAL_TIME, 4, bytes, size);
    if (header == HEADER_GLOBAL_LOW || header == HEADER_GLOBAL_HIGH)
        return parse_groups(PP_ITM_GLOBAL_TIME, header == HEADER_GLOBAL_LOW ? 4 : 6, bytes, size);
    if ((header & 0x8F) == 0x08)
        return parse_port_page(bytes, size);
    return without_payload(PP_ITM_INVALID, header);
}
