#include "probe/stlink/stlink.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/stlink/commands.h"

enum {
    DFU = 0xF3,
    DFU_LEAVE = 0x07,
    SWIM = 0xF4,
    SWIM_LEAVE = 0x01,
    GET_MODE = 0xF5,

    START_TRACE = 0x40,
    STOP_TRACE = 0x41,
    COUNT_TRACE = 0x42,
    SET_CLOCK_V2 = 0x43,
    SET_CLOCK_V3 = 0x61,
    LIST_CLOCKS_V3 = 0x62,
};

enum mode {
    MODE_DFU,
    MODE_MASS_STORAGE,
    MODE_DEBUG,
    MODE_SWIM,
};

enum {
    PRODUCT_V1 = 0x3744,
    PRODUCT_V3_LOADER = 0x374D,
    PRODUCT_V3PWR_LOADER = 0x3755,
    TRACE_BUFFER_BYTES = 4096,
    FASTEST_BAUD_V2 = 2250000,
    FASTEST_BAUD_V3 = 24000000,
    OLD_FIRMWARE_HZ = 1800000,
    MOST_CLOCKS = 10,
};

struct clock {
    uint32_t khz;
    uint16_t divider; /* V2 only. */
};

struct stlink {
    struct pp_adapter adapter;
    struct pp_stlink_commands commands;
    bool v3;
    struct clock clocks[MOST_CLOCKS];
    size_t clock_count;
    uint32_t baud;
    unsigned trace_entry; /* The entry into debug mode in which the capture was started. */
};

static struct stlink *stlink_of(struct pp_adapter *adapter)
{
    return (struct stlink *)adapter;
}

static bool ask(struct stlink *stlink, uint8_t first, uint8_t second, uint8_t *reply, size_t size,
                pp_error *err)
{
    const uint8_t command[PP_STLINK_COMMAND_BYTES] = {first, second};
    return pp_stlink_command(&stlink->commands, command, reply, size, err);
}

static bool set_clock(struct pp_adapter *adapter, uint32_t *hz, pp_error *err)
{
    struct stlink *stlink = stlink_of(adapter);
    if (!stlink->clock_count) {
        *hz = OLD_FIRMWARE_HZ;
        return true;
    }
    const struct clock *clock = stlink->clocks;
    while (clock + 1 < stlink->clocks + stlink->clock_count && clock->khz > *hz / 1000)
        clock++;
    uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, stlink->v3 ? SET_CLOCK_V3 : SET_CLOCK_V2};
    uint8_t reply[8];
    if (stlink->v3)
        pp_put_le32(command + 4, clock->khz);
    else
        pp_put_le16(command + 2, clock->divider);
    *hz = clock->khz * 1000;
    return pp_stlink_command(&stlink->commands, command, reply, stlink->v3 ? 8 : 2, err);
}

static bool swo_stop(struct pp_adapter *adapter, pp_error *err)
{
    uint8_t reply[2];
    return ask(stlink_of(adapter), PP_STLINK_DEBUG, STOP_TRACE, reply, sizeof reply, err);
}

static bool swo_start(struct pp_adapter *adapter, uint32_t *baud, pp_error *err)
{
    struct stlink *stlink = stlink_of(adapter);
    struct pp_usb *usb = &stlink->commands.usb;
    uint32_t fastest = stlink->v3 ? FASTEST_BAUD_V3 : FASTEST_BAUD_V2;
    if (*baud > fastest)
        return pp_fail(err, PP_E_UNSUPPORTED, "this ST-Link captures SWO at %" PRIu32 " baud at most",
                       fastest);
    uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, START_TRACE};
    uint8_t reply[2];
    pp_put_le16(command + 2, TRACE_BUFFER_BYTES);
    pp_put_le32(command + 4, *baud);
    /* A killed run may have left a capture running, and its bytes waiting. */
    if (!swo_stop(adapter, err))
        return false;
    pp_usb_discard(usb, usb->probe.interface.trace, 2);
    if (!pp_stlink_command(&stlink->commands, command, reply, sizeof reply, err))
        return false;
    stlink->baud = *baud;
    stlink->trace_entry = stlink->commands.entries;
    return reply[0] == PP_STLINK_OK ||
           pp_fail(err, PP_E_UNSUPPORTED, "the ST-Link refuses to capture SWO at %" PRIu32 " baud", *baud);
}

/* The firmware has no overrun flag, so a full buffer stands for one. */
static bool swo_read(struct pp_adapter *adapter, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct stlink *stlink = stlink_of(adapter);
    struct pp_usb *usb = &stlink->commands.usb;
    if (stlink->trace_entry != stlink->commands.entries && stlink->commands.in_debug_mode) {
        /* Reconnecting has left debug mode, which may have ended the capture. */
        pp_error cause;
        *overran = true;
        return swo_start(adapter, &stlink->baud, &cause) || cause.code == PP_E_UNSUPPORTED ||
               pp_pass_on(err, &cause);
    }
    uint8_t reply[2];
    uint8_t trace[TRACE_BUFFER_BYTES];
    if (!ask(stlink, PP_STLINK_DEBUG, COUNT_TRACE, reply, sizeof reply, err))
        return false;
    size_t size = PP_MIN(pp_get_le16(reply), sizeof trace);
    *overran |= size >= sizeof trace - 1;
    if (size && !pp_usb_read_some(usb, usb->probe.interface.trace, trace, &size, err))
        return false;
    pp_buffer_append(bytes, trace, size);
    return true;
}

static void close_stlink(struct pp_adapter *adapter)
{
    struct stlink *stlink = stlink_of(adapter);
    if (!adapter->stays_in_swd)
        pp_stlink_leave_debug_mode(&stlink->commands, NULL);
    pp_usb_close(&stlink->commands.usb);
    free(stlink);
}

static bool refuse_model(const char *what, const char *hint, pp_error *err)
{
    pp_fail(err, PP_E_UNSUPPORTED, "this ST-Link %s", what);
    return pp_hint(err, "%s", hint);
}

static bool check_model(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err)
{
    if (probe->product_id == PRODUCT_V1)
        return refuse_model("is a V1, which probeprof cannot drive",
                            "go through OpenOCD, as in: -f interface/stlink.cfg -f target/stm32f1x.cfg", err);
    if (probe->product_id == PRODUCT_V3_LOADER || probe->product_id == PRODUCT_V3PWR_LOADER)
        return refuse_model("is waiting for a firmware update", "unplug it and plug it in again", err);
    return !jtag_only || refuse_model("has no raw JTAG", "use a J-Link or a CMSIS-DAP probe", err);
}

static bool read_version(struct stlink *stlink, pp_error *err)
{
    struct pp_stlink_commands *commands = &stlink->commands;
    uint8_t reply[PP_STLINK_VERSION_V3_BYTES];
    pp_usb_discard(&commands->usb, commands->usb.probe.interface.in, 20);
    if (!ask(stlink, PP_STLINK_GET_VERSION, 0, commands->version, sizeof commands->version, err) ||
        !pp_stlink_check_replies(commands, err))
        return false;
    struct pp_stlink_version version = pp_stlink_version(commands->version);
    stlink->v3 = version.major >= 3;
    if (stlink->v3) {
        if (!ask(stlink, PP_STLINK_GET_VERSION_V3, 0, reply, sizeof reply, err))
            return false;
        version = pp_stlink_version_v3(reply);
    }
    if (!stlink->v3 && !version.release)
        return refuse_model("has firmware for STM8 only", "install the STM32 firmware with ST's updater",
                            err);
    commands->level = pp_stlink_level(version);
    pp_stlink_describe(version, &stlink->adapter.info);
    return true;
}

static bool leave_mode(struct stlink *stlink, pp_error *err)
{
    uint8_t reply[2];
    if (!ask(stlink, GET_MODE, 0, reply, sizeof reply, err))
        return false;
    switch (reply[0]) {
    case MODE_DFU:
        return ask(stlink, DFU, DFU_LEAVE, NULL, 0, err);
    case MODE_DEBUG:
        return ask(stlink, PP_STLINK_DEBUG, PP_STLINK_LEAVE_DEBUG, NULL, 0, err);
    case MODE_SWIM:
        return ask(stlink, SWIM, SWIM_LEAVE, NULL, 0, err);
    default:
        return true;
    }
}

static bool read_voltage(struct stlink *stlink, pp_error *err)
{
    uint8_t reply[PP_STLINK_VOLTAGE_BYTES] = {0};
    if (stlink->commands.level >= PP_STLINK_TRACE_AND_VOLTAGE &&
        !ask(stlink, PP_STLINK_GET_VOLTAGE, 0, reply, sizeof reply, err))
        return false;
    pp_stlink_note_voltage(reply, &stlink->adapter.info);
    return true;
}

/* Fastest first. */
static bool list_clocks(struct stlink *stlink, pp_error *err)
{
    static const struct clock v2_clocks[MOST_CLOCKS] = {{4000, 0}, {1800, 1}, {1200, 2}, {950, 3}, {480, 7},
                                                        {240, 15}, {125, 31}, {100, 40}, {50, 79}, {25, 158}};
    uint8_t reply[12 + 4 * MOST_CLOCKS] = {0};
    if (stlink->v3 && !ask(stlink, PP_STLINK_DEBUG, LIST_CLOCKS_V3, reply, sizeof reply, err))
        return false;
    size_t count = stlink->v3 ? reply[8] : stlink->commands.level >= PP_STLINK_CLOCK ? MOST_CLOCKS : 0;
    for (size_t i = 0; i < PP_MIN(count, MOST_CLOCKS); i++) {
        struct clock clock =
            stlink->v3 ? (struct clock){.khz = pp_get_le32(reply + 12 + 4 * i)} : v2_clocks[i];
        if (clock.khz && clock.khz <= UINT32_MAX / 1000)
            stlink->clocks[stlink->clock_count++] = clock;
    }
    return true;
}

static void describe_swo(struct stlink *stlink)
{
    struct pp_probe_info *info = &stlink->adapter.info;
    if (stlink->commands.level >= PP_STLINK_TRACE_AND_VOLTAGE && stlink->commands.usb.probe.interface.trace) {
        info->swo_usual_baud = PP_USUAL_SWO_BAUD;
        info->swo_buffer_bytes = TRACE_BUFFER_BYTES;
    } else {
        snprintf(info->swo_obstacle, sizeof info->swo_obstacle, "this ST-Link's firmware cannot capture SWO");
    }
}

struct pp_adapter *pp_stlink_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err)
{
    static const struct pp_adapter_ops operations = {close_stlink, set_clock, swo_start,
                                                     swo_stop,     swo_read,  NULL};
    if (!check_model(probe, jtag_only, err))
        return NULL;
    struct stlink *stlink = calloc(1, sizeof *stlink);
    if (!stlink) {
        pp_fail_memory(err);
        return NULL;
    }
    stlink->adapter = (struct pp_adapter){.ops = &operations, .engine = &stlink->commands.engine};
    if (!pp_usb_open(&stlink->commands.usb, probe, err) || !read_version(stlink, err) ||
        !leave_mode(stlink, err) || !read_voltage(stlink, err) || !list_clocks(stlink, err)) {
        close_stlink(&stlink->adapter);
        return NULL;
    }
    pp_stlink_start_engine(&stlink->commands);
    describe_swo(stlink);
    return &stlink->adapter;
}
