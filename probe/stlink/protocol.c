#include "probe/stlink/protocol.h"

#include <stdio.h>

#include "base/bytes.h"

/* On a V2-1 the two numbers are "J" and "M", unless the firmware is for STM8: then they are "M" and "S". */
static bool is_v2_1_for_stm8(uint16_t product, unsigned first, unsigned second)
{
    return (product == 0x374B || product == 0x3752) &&
           (first >= 25 ? second >= 7 && second <= 12 : first <= 22 && second == 7);
}

struct pp_stlink_version pp_stlink_version(const uint8_t reply[PP_STLINK_VERSION_BYTES])
{
    unsigned first = (reply[0] & 0xFU) << 2 | reply[1] >> 6;
    bool for_stm8 = is_v2_1_for_stm8(pp_get_le16(reply + 4), first, reply[1] & 0x3FU);
    return (struct pp_stlink_version){reply[0] >> 4, for_stm8 ? 0 : first};
}

struct pp_stlink_version pp_stlink_version_v3(const uint8_t reply[PP_STLINK_VERSION_V3_BYTES])
{
    return (struct pp_stlink_version){reply[0], reply[2]};
}

unsigned pp_stlink_level(struct pp_stlink_version version)
{
    if (version.major < 3)
        return version.major == 2 ? version.release : 0;
    return version.major == 3 && version.release < 2 ? PP_STLINK_OPENS_PORTS : PP_STLINK_REPEATED_READS;
}

void pp_stlink_describe(struct pp_stlink_version version, struct pp_probe_info *info)
{
    snprintf(info->name, sizeof info->name, "ST-Link V%uJ%u", version.major, version.release);
    info->block_reads = pp_stlink_level(version) >= PP_STLINK_REPEATED_READS;
    if (!info->block_reads)
        snprintf(info->advice, sizeof info->advice,
                 "firmware V%uJ%u reads one word at a time; %s or later makes polling many times faster",
                 version.major, version.release, version.major >= 3 ? "V3J2" : "V2J32");
}

void pp_stlink_note_voltage(const uint8_t reply[PP_STLINK_VOLTAGE_BYTES], struct pp_probe_info *info)
{
    enum {
        FULL_SCALE_MILLIVOLTS = 2400
    };
    uint32_t reference = pp_get_le32(reply);
    info->knows_voltage = reference;
    if (reference)
        info->target_millivolts =
            (uint32_t)((uint64_t)FULL_SCALE_MILLIVOLTS * pp_get_le32(reply + 4) / reference);
}

enum pp_outcome pp_stlink_outcome(uint8_t status)
{
    switch (status) {
    case PP_STLINK_OK:
    case 0x0D: /* A write was made, but reads back otherwise, as many registers do. */
        return PP_OUTCOME_OK;
    case 0x10: /* WAIT from the access port, and from the debug port; an overrun. */
    case 0x14:
    case 0x1A:
        return PP_OUTCOME_WAIT;
    case 0x11: /* FAULT from each; a sticky error; a plain failure. */
    case 0x15:
    case 0x19:
    case 0x81:
    case 0x01: /* Firmwares also report a bus fault as an unknown error, or as bad write data. */
    case 0x18:
    case PP_STLINK_BAD_PORT:
        return PP_OUTCOME_FAULT;
    case 0x13: /* Bad parity from each. */
    case 0x17:
        return PP_OUTCOME_GARBLED;
    default:
        return PP_OUTCOME_SILENT;
    }
}
