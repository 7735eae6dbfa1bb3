#include "probe/openocd/stlink.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/os/clock.h"
#include "probe/stlink/protocol.h"
#include "protocols/tcl_rpc.h"

enum {
    MOST_TRIES = 8
};

/* Returns the rest of the list; NULL if it is too short, or NULL itself. */
static const char *take_bytes(const char *list, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; list && i < size; i++) {
        uint32_t number = 0;
        list = pp_tcl_numbers(list, &number, 1);
        bytes[i] = (uint8_t)number;
    }
    return list;
}

static bool query(struct pp_rpc *rpc, unsigned command, uint8_t *reply, size_t size)
{
    return take_bytes(pp_rpc_call(rpc, NULL, "st-link cmd %zu %u", size, command), reply, size);
}

void pp_openocd_stlink_describe(struct pp_rpc *rpc, struct pp_probe_info *info)
{
    uint8_t reply[PP_STLINK_VERSION_V3_BYTES];
    if (!query(rpc, PP_STLINK_GET_VERSION, reply, PP_STLINK_VERSION_BYTES))
        return;
    struct pp_stlink_version version = pp_stlink_version(reply);
    if (version.major >= 3) {
        if (!query(rpc, PP_STLINK_GET_VERSION_V3, reply, PP_STLINK_VERSION_V3_BYTES))
            return;
        version = pp_stlink_version_v3(reply);
    }
    pp_stlink_describe(version, info);
    if (pp_stlink_level(version) >= PP_STLINK_TRACE_AND_VOLTAGE &&
        query(rpc, PP_STLINK_GET_VOLTAGE, reply, PP_STLINK_VOLTAGE_BYTES))
        pp_stlink_note_voltage(reply, info);
}

static bool try_read(struct pp_rpc *rpc, uint8_t access_port, uint32_t address, uint32_t *words, size_t count,
                     uint8_t *status, pp_error *err)
{
    /* The data carries no status, so the status is always asked for. */
    size_t size = 4 * count;
    const char *reply = pp_rpc_call(
        rpc, err,
        "set data [st-link cmd %zu %u %u %u %u %u %u %zu %zu %u]; append data { } [st-link cmd %u %u %u]",
        size, PP_STLINK_DEBUG, PP_STLINK_READ_REPEATEDLY, address & 0xFF, address >> 8 & 0xFF,
        address >> 16 & 0xFF, address >> 24, size & 0xFF, size >> 8, access_port, PP_STLINK_LONG_STATUS_BYTES,
        PP_STLINK_DEBUG, PP_STLINK_GET_LONG_STATUS);
    if (!reply)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[4] = {0};
        reply = take_bytes(reply, bytes, sizeof bytes);
        words[i] = pp_get_le32(bytes);
    }
    return take_bytes(reply, status, 1) ||
           pp_fail(err, PP_E_TARGET, "the ST-Link's reply to a read of 0x%08" PRIx32 " is too short",
                   address);
}

bool pp_openocd_stlink_read_repeated(struct pp_rpc *rpc, uint8_t access_port, uint32_t address,
                                     uint32_t *words, size_t count, pp_error *err)
{
    uint8_t status = 0;
    enum pp_outcome outcome = PP_OUTCOME_WAIT;
    for (unsigned tries = 0; tries < MOST_TRIES && outcome == PP_OUTCOME_WAIT; tries++) {
        if ((tries && !pp_rpc_wait(rpc, PP_MS << tries >> 1, err)) ||
            !try_read(rpc, access_port, address, words, count, &status, err))
            return false;
        outcome = pp_stlink_outcome(status);
    }
    return outcome == PP_OUTCOME_OK ||
           pp_fail(err, PP_E_TARGET, "the ST-Link could not read 0x%08" PRIx32 " (status 0x%02x)", address,
                   status);
}
