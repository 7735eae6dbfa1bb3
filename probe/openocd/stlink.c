#include "probe/openocd/stlink.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/os/clock.h"
#include "protocols/tcl_rpc.h"

enum {
    GET_VERSION = 0xF1,
    GET_VERSION_V3 = 0xFB,
    GET_VOLTAGE = 0xF7,
    DEBUG_COMMAND = 0xF2,
    READ_WITHOUT_INCREMENT = 0x54,
    GET_LAST_STATUS = 0x3E,
    STATUS_OK = 0x80,
    STATUS_AP_WAIT = 0x10,
    STATUS_DP_WAIT = 0x14,
    STATUS_SIZE = 12,
    MOST_TRIES = 8,
};

/* Reads one little-endian word from a list of bytes. */
static const char *take_word(const char *list, uint32_t *word)
{
    uint32_t bytes[4];
    list = list ? pp_tcl_numbers(list, bytes, 4) : NULL;
    if (list)
        *word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24;
    return list;
}

static bool query(struct pp_rpc *rpc, unsigned command, uint32_t *bytes, size_t size)
{
    const char *reply = pp_rpc_call(rpc, NULL, "st-link cmd %zu %u", size, command);
    return reply && pp_tcl_numbers(reply, bytes, size);
}

static void read_voltage(struct pp_rpc *rpc, struct pp_probe_info *info)
{
    uint32_t reference;
    uint32_t measured;
    const char *reply = pp_rpc_call(rpc, NULL, "st-link cmd 8 %u", GET_VOLTAGE);
    if (take_word(take_word(reply, &reference), &measured) && reference) {
        info->target_millivolts = (uint32_t)(UINT64_C(2400) * measured / reference);
        info->knows_voltage = true;
    }
}

void pp_openocd_stlink_describe(struct pp_rpc *rpc, struct pp_probe_info *info)
{
    uint32_t reply[12];
    if (!query(rpc, GET_VERSION, reply, 6))
        return;
    uint32_t hardware = reply[0] >> 4;
    uint32_t firmware = (reply[0] & 0xF) << 2 | reply[1] >> 6;
    if (hardware >= 3) {
        if (!query(rpc, GET_VERSION_V3, reply, 12))
            return;
        hardware = reply[0];
        firmware = reply[2];
    }
    snprintf(info->name, sizeof info->name, "ST-Link V%" PRIu32 "J%" PRIu32, hardware, firmware);
    info->block_reads = hardware > 3 || (hardware == 3 && firmware >= 2) || (hardware == 2 && firmware >= 32);
    if (!info->block_reads)
        snprintf(
            info->advice, sizeof info->advice,
            "this ST-Link's firmware reads one word at a time; updating it makes polling many times faster");
    if (hardware >= 3 || (hardware == 2 && firmware >= 13))
        read_voltage(rpc, info);
}

static bool try_read(struct pp_rpc *rpc, uint8_t access_port, uint32_t address, uint32_t *words, size_t count,
                     uint32_t *status, pp_error *err)
{
    /* The data carries no status, so the status is always asked for. */
    size_t size = 4 * count;
    const char *reply = pp_rpc_call(
        rpc, err,
        "set data [st-link cmd %zu %u %u %u %u %u %u %zu %zu %u]; append data { } [st-link cmd %u %u %u]",
        size, DEBUG_COMMAND, READ_WITHOUT_INCREMENT, address & 0xFF, address >> 8 & 0xFF,
        address >> 16 & 0xFF, address >> 24, size & 0xFF, size >> 8, access_port, STATUS_SIZE, DEBUG_COMMAND,
        GET_LAST_STATUS);
    if (!reply)
        return false;
    for (size_t i = 0; i < count; i++)
        reply = take_word(reply, &words[i]);
    if (!reply || !pp_tcl_numbers(reply, status, 1))
        return pp_fail(err, PP_E_TARGET, "the ST-Link's reply to a read of 0x%08" PRIx32 " is too short",
                       address);
    return true;
}

bool pp_openocd_stlink_read_repeated(struct pp_rpc *rpc, uint8_t access_port, uint32_t address,
                                     uint32_t *words, size_t count, pp_error *err)
{
    uint32_t status = STATUS_AP_WAIT;
    for (unsigned tries = 0; tries < MOST_TRIES && (status == STATUS_AP_WAIT || status == STATUS_DP_WAIT);
         tries++)
        if ((tries && !pp_rpc_wait(rpc, PP_MS << tries >> 1, err)) ||
            !try_read(rpc, access_port, address, words, count, &status, err))
            return false;
    if (status != STATUS_OK)
        return pp_fail(err, PP_E_TARGET,
                       "the ST-Link could not read 0x%08" PRIx32 " (status 0x%02" PRIx32 ")", address,
                       status);
    return true;
}
