#include "probe/jlink/jlink.h"

#include <inttypes.h>
#include <libjaylink/libjaylink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "probe/adi/swd_shifter.h"
#include "probe/traffic.h"
#include "probe/usb/usb.h"
#include "protocols/bits.h"

enum {
    COMMAND_GET_VERSION = 0x01,
    SHIFT_OVERHEAD_BYTES = 16,
    USUAL_MEMORY_BYTES = 2048, /* For a model that does not say. */
    USUAL_FASTEST_HZ = 12000000,
    MOST_SWO_BYTES = 65536,
    FASTEST_KHZ = JAYLINK_SPEED_ADAPTIVE_CLOCKING - 1,
};

struct jlink {
    struct pp_adapter adapter;
    struct pp_usb_probe probe;
    struct jaylink_context *context;
    struct jaylink_device_handle *handle;
    uint8_t capabilities[JAYLINK_DEV_EXT_CAPS_SIZE];
    enum jaylink_jtag_version jtag_version;
    struct jaylink_connection connection;
    bool registered, unplugged;
    struct jaylink_speed speeds;
    struct jaylink_swo_speed swo_speeds;
    struct pp_swd_shifter shifter;
    struct pp_swd_engine swd;
    uint8_t swo_bytes[MOST_SWO_BYTES];
};

static struct jlink *jlink_of(struct pp_adapter *adapter)
{
    return (struct jlink *)adapter;
}

static bool can(const struct jlink *jlink, enum jaylink_device_capability capability)
{
    return jaylink_has_cap(jlink->capabilities, capability);
}

/* Turns a result of libjaylink's into ours. The library waits for the rest of a short reply, so that ends as
 * a time-out. */
static bool check(struct jlink *jlink, int result, pp_error *err)
{
    if (result == JAYLINK_OK)
        return true;
    pp_traffic_note(jlink->probe.traffic, "jaylink: %s", jaylink_strerror_name(result));
    if (result == JAYLINK_ERR || result == JAYLINK_ERR_IO) {
        jlink->unplugged = true;
        return pp_usb_fail(&jlink->probe, LIBUSB_ERROR_NO_DEVICE, err);
    }
    if (result == JAYLINK_ERR_PROTO)
        return pp_usb_fail_malformed(&jlink->probe, err);
    pp_fail(err, PP_E_PROBE, "the %s at USB %s %s%s", jlink->probe.product, jlink->probe.path,
            result == JAYLINK_ERR_TIMEOUT ? "sent a short reply, or none" : "reported a failure: ",
            result == JAYLINK_ERR_TIMEOUT ? "" : jaylink_strerror(result));
    return pp_hint(err, "plug it in again; if that keeps happening, update its firmware");
}

static bool free_memory(struct jlink *jlink, uint32_t *bytes, pp_error *err)
{
    *bytes = USUAL_MEMORY_BYTES;
    return !can(jlink, JAYLINK_DEV_CAP_GET_FREE_MEMORY) ||
           check(jlink, jaylink_get_free_memory(jlink->handle, bytes), err);
}

/* A shift needs room for both of its bit streams, in the memory that SWO leaves. */
static bool size_shifts(struct jlink *jlink, pp_error *err)
{
    uint32_t bytes;
    if (!free_memory(jlink, &bytes, err))
        return false;
    if (bytes < SHIFT_OVERHEAD_BYTES + 2 * PP_SWD_WAKE_BYTES)
        return check(jlink, JAYLINK_ERR_DEV_NO_MEMORY, err);
    jlink->shifter.most_bytes = PP_MIN((bytes - SHIFT_OVERHEAD_BYTES) / 2, PP_SWD_BATCH_BYTES);
    return true;
}

static bool shift_swd(void *context, const uint8_t *driven, const uint8_t *out, uint8_t *in, size_t bits,
                      pp_error *err)
{
    struct jlink *jlink = context;
    size_t size = pp_bits_bytes(bits);
    pp_traffic_bytes(jlink->probe.traffic, "jaylink_swd_io >", out, size, 64);
    if (!check(jlink, jaylink_swd_io(jlink->handle, driven, out, in, (uint16_t)bits), err))
        return false;
    pp_traffic_bytes(jlink->probe.traffic, "jaylink_swd_io <", in, size,
                     jlink->shifter.brings_data ? 0 : size);
    return true;
}

static bool shift_jtag(struct pp_adapter *adapter, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err)
{
    struct jlink *jlink = jlink_of(adapter);
    for (size_t at = 0; 8 * at < bits; at += jlink->shifter.most_bytes) {
        uint16_t count = (uint16_t)PP_MIN(bits - 8 * at, 8 * jlink->shifter.most_bytes);
        if (!check(jlink,
                   jaylink_jtag_io(jlink->handle, tms + at, tdi + at, tdo + at, count, jlink->jtag_version),
                   err))
            return false;
    }
    return true;
}

/* The probe divides its base clock by a whole number, and rounds down. */
static bool set_clock(struct pp_adapter *adapter, uint32_t *hz, pp_error *err)
{
    struct jlink *jlink = jlink_of(adapter);
    uint32_t khz = PP_MIN(*hz, jlink->speeds.freq / jlink->speeds.div) / 1000;
    khz = PP_MIN(PP_MAX(khz, 1), FASTEST_KHZ);
    *hz = khz * 1000;
    pp_traffic_note(jlink->probe.traffic, "jaylink_set_speed > %" PRIu32, khz);
    return check(jlink, jaylink_set_speed(jlink->handle, (uint16_t)khz), err);
}

static bool swo_stop(struct pp_adapter *adapter, pp_error *err)
{
    struct jlink *jlink = jlink_of(adapter);
    int result = jaylink_swo_stop(jlink->handle);
    return (result == JAYLINK_ERR_DEV || check(jlink, result, err)) && size_shifts(jlink, err);
}

static bool size_swo_buffer(struct jlink *jlink, pp_error *err)
{
    uint32_t bytes;
    if (!free_memory(jlink, &bytes, err))
        return false;
    jlink->adapter.info.swo_buffer_bytes = PP_MIN(bytes / 2, MOST_SWO_BYTES) & ~0xFFU;
    return true;
}

static bool swo_start(struct pp_adapter *adapter, uint32_t *baud, pp_error *err)
{
    struct jlink *jlink = jlink_of(adapter);
    const struct jaylink_swo_speed *speeds = &jlink->swo_speeds;
    uint32_t divider = (uint32_t)(((uint64_t)speeds->freq + *baud / 2) / *baud);
    divider = PP_MAX(PP_MAX(divider, speeds->min_div), 1);
    *baud = PP_MAX(speeds->freq / (speeds->max_div ? PP_MIN(divider, speeds->max_div) : divider), 1);
    int result =
        jaylink_swo_start(jlink->handle, JAYLINK_SWO_MODE_UART, *baud, adapter->info.swo_buffer_bytes);
    if (result == JAYLINK_ERR_DEV)
        return pp_fail(err, PP_E_UNSUPPORTED, "the J-Link refuses to capture SWO at %" PRIu32 " baud", *baud);
    return check(jlink, result, err) && size_shifts(jlink, err);
}

/* With a status other than 0 the library fails, but has delivered the bytes. */
static bool swo_read(struct pp_adapter *adapter, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct jlink *jlink = jlink_of(adapter);
    uint32_t size = adapter->info.swo_buffer_bytes;
    int result = jaylink_swo_read(jlink->handle, jlink->swo_bytes, &size);
    if (result != JAYLINK_ERR_DEV && !check(jlink, result, err))
        return false;
    *overran |= result == JAYLINK_ERR_DEV || size >= adapter->info.swo_buffer_bytes;
    pp_buffer_append(bytes, jlink->swo_bytes, size);
    return true;
}

static void close_jlink(struct pp_adapter *adapter)
{
    struct jlink *jlink = jlink_of(adapter);
    struct jaylink_connection others[JAYLINK_MAX_CONNECTIONS];
    size_t count;
    if (jlink->registered && !jlink->unplugged)
        jaylink_unregister(jlink->handle, &jlink->connection, others, &count);
    if (jlink->handle)
        jaylink_close(jlink->handle);
    if (jlink->context)
        jaylink_exit(jlink->context);
    free(jlink);
}

/* A killed run can leave the probe with a reply to send, or waiting for the rest of a shift. Requests for the
 * version end either: as bits on the wire, their ones are too far apart to make an SWD request. */
static void get_in_step(struct pp_usb *usb)
{
    enum {
        PATIENCE_MS = 20,
        FILLER_BYTES = 64
    };
    const struct pp_usb_interface *interface = &usb->probe.interface;
    uint8_t filler[FILLER_BYTES];
    memset(filler, COMMAND_GET_VERSION, sizeof filler);
    pp_usb_discard(usb, interface->in, PATIENCE_MS);
    for (size_t sent = 0; sent <= 2 * PP_SWD_BATCH_BYTES + FILLER_BYTES;) {
        size_t size = sent ? FILLER_BYTES : 1;
        uint8_t reply[1024];
        int got = 0;
        if (!pp_usb_write(usb, interface->out, filler, size, NULL))
            return;
        int result = libusb_bulk_transfer(usb->handle, interface->in, reply, sizeof reply, &got,
                                          sent ? 2 : 10 * PATIENCE_MS);
        if (got || result != LIBUSB_ERROR_TIMEOUT)
            break;
        sent += size;
    }
    pp_usb_discard(usb, interface->in, PATIENCE_MS);
}

/* libjaylink gives no reason when it cannot open a probe, so libusb is asked first. */
static bool prepare_device(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err)
{
    struct pp_usb usb;
    if (!pp_usb_open(&usb, probe, err))
        return false;
    /* No filler is harmless to a JTAG chain. */
    if (jtag_only)
        pp_usb_discard(&usb, probe->interface.in, 20);
    else
        get_in_step(&usb);
    pp_usb_close(&usb);
    return true;
}

static bool is_at(const struct jaylink_device *device, const char *path)
{
    uint8_t bus;
    uint8_t *ports;
    size_t count;
    char its_path[PP_USB_PATH_SIZE];
    if (jaylink_device_get_usb_bus_ports(device, &bus, &ports, &count) != JAYLINK_OK)
        return false;
    pp_usb_format_path(its_path, bus, ports, count);
    free(ports);
    return strcmp(its_path, path) == 0;
}

static bool open_device(struct jlink *jlink, pp_error *err)
{
    struct jaylink_device **devices;
    size_t count;
    if (!check(jlink, jaylink_init(&jlink->context), err) ||
        !check(jlink, jaylink_log_set_level(jlink->context, JAYLINK_LOG_LEVEL_NONE), err) ||
        !check(jlink, jaylink_discovery_scan(jlink->context, JAYLINK_HIF_USB), err) ||
        !check(jlink, jaylink_get_devices(jlink->context, &devices, &count), err))
        return false;
    int result = JAYLINK_ERR_NOT_AVAILABLE;
    for (size_t i = 0; i < count; i++)
        if (is_at(devices[i], jlink->probe.path))
            result = jaylink_open(devices[i], &jlink->handle);
    jaylink_free_devices(devices, true);
    if (result != JAYLINK_ERR_NOT_AVAILABLE)
        return check(jlink, result, err);
    pp_fail(err, PP_E_UNSUPPORTED, "libjaylink %s does not know the J-Link at USB %s, whose ID is %04x:%04x",
            jaylink_version_package_get_string(), jlink->probe.path, jlink->probe.vendor_id,
            jlink->probe.product_id);
    return pp_hint(err,
                   "install a newer libjaylink, or switch the probe to CMSIS-DAP with SEGGER's configurator");
}

static bool read_name(struct jlink *jlink, pp_error *err)
{
    struct pp_probe_info *info = &jlink->adapter.info;
    char *version = NULL;
    size_t length = 0;
    if (!check(jlink, jaylink_get_firmware_version(jlink->handle, &version, &length), err))
        return false;
    pp_traffic_text(jlink->probe.traffic, "jaylink_get_firmware_version <", version,
                    length ? strlen(version) : 0, length);
    char *date = length ? strstr(version, " compiled") : NULL;
    if (date)
        *date = '\0';
    pp_text_printable(info->name, sizeof info->name, length && version[0] ? version : "J-Link");
    if (length)
        free(version);
    return true;
}

/* Some models need these in the order in which OpenOCD asks. */
static bool introduce(struct jlink *jlink, pp_error *err)
{
    struct jaylink_device_handle *handle = jlink->handle;
    struct jaylink_hardware_version hardware = {0};
    struct jaylink_hardware_status status;
    struct jaylink_connection others[JAYLINK_MAX_CONNECTIONS];
    size_t count;
    if (!read_name(jlink, err) || !check(jlink, jaylink_get_caps(handle, jlink->capabilities), err) ||
        (can(jlink, JAYLINK_DEV_CAP_GET_EXT_CAPS) &&
         !check(jlink, jaylink_get_extended_caps(handle, jlink->capabilities), err)) ||
        (can(jlink, JAYLINK_DEV_CAP_GET_HW_VERSION) &&
         !check(jlink, jaylink_get_hardware_version(handle, &hardware), err)) ||
        !size_shifts(jlink, err) || !check(jlink, jaylink_get_hardware_status(handle, &status), err))
        return false;
    pp_traffic_bytes(jlink->probe.traffic, "jaylink_get_caps <", jlink->capabilities,
                     sizeof jlink->capabilities, SIZE_MAX);
    pp_traffic_note(jlink->probe.traffic, "jaylink_get_hardware_version < %u.%u.%u", hardware.major,
                    hardware.minor, hardware.revision);
    jlink->jtag_version = hardware.major >= 5 ? JAYLINK_JTAG_VERSION_3 : JAYLINK_JTAG_VERSION_2;
    jlink->adapter.info.knows_voltage = true;
    jlink->adapter.info.target_millivolts = status.target_voltage;
    if (!can(jlink, JAYLINK_DEV_CAP_REGISTER))
        return true;
    jlink->connection = (struct jaylink_connection){.hid = "0.0.0.0"};
    jlink->registered = check(jlink, jaylink_register(handle, &jlink->connection, others, &count), err);
    return jlink->registered;
}

static bool select_interface(struct jlink *jlink, enum jaylink_target_interface interface, pp_error *err)
{
    uint32_t available = 1U << JAYLINK_TIF_JTAG;
    bool selects = can(jlink, JAYLINK_DEV_CAP_SELECT_TIF);
    if (selects && !check(jlink, jaylink_get_available_interfaces(jlink->handle, &available), err))
        return false;
    if (!(available & 1U << interface))
        return pp_fail(err, PP_E_UNSUPPORTED, "the %s has no %s", jlink->adapter.info.name,
                       interface == JAYLINK_TIF_SWD ? "SWD" : "JTAG");
    if ((selects && !check(jlink, jaylink_select_interface(jlink->handle, interface, NULL), err)) ||
        (can(jlink, JAYLINK_DEV_CAP_GET_SPEEDS) &&
         !check(jlink, jaylink_get_speeds(jlink->handle, &jlink->speeds), err)))
        return false;
    if (!jlink->speeds.freq || !jlink->speeds.div)
        jlink->speeds = (struct jaylink_speed){USUAL_FASTEST_HZ, 1};
    return true;
}

/* The probe keeps nTRST as the last program left it, and while that is low no TAP answers. */
static bool release_taps(struct jlink *jlink, pp_error *err)
{
    return check(jlink, jaylink_jtag_set_trst(jlink->handle), err);
}

/* A capture that an earlier program left running holds memory, so it is stopped first. */
static bool describe_swo(struct jlink *jlink, pp_error *err)
{
    struct pp_probe_info *info = &jlink->adapter.info;
    struct jaylink_swo_speed *speeds = &jlink->swo_speeds;
    if (can(jlink, JAYLINK_DEV_CAP_SWO)) {
        if (!swo_stop(&jlink->adapter, err) || !size_swo_buffer(jlink, err))
            return false;
        int result = jaylink_swo_get_speeds(jlink->handle, JAYLINK_SWO_MODE_UART, speeds);
        if (result != JAYLINK_ERR_DEV && !check(jlink, result, err))
            return false;
    }
    if (!speeds->freq || !info->swo_buffer_bytes) {
        snprintf(info->swo_obstacle, sizeof info->swo_obstacle, "this J-Link cannot capture SWO");
        return true;
    }
    uint32_t divider = (speeds->freq - 1) / PP_USUAL_SWO_BAUD + 1;
    info->swo_usual_baud = speeds->freq / PP_MAX(divider, speeds->min_div);
    return true;
}

struct pp_adapter *pp_jlink_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err)
{
    static const struct pp_adapter_ops operations = {close_jlink, set_clock, swo_start,
                                                     swo_stop,    swo_read,  shift_jtag};
    struct jlink *jlink = calloc(1, sizeof *jlink);
    if (!jlink) {
        pp_fail_memory(err);
        return NULL;
    }
    jlink->probe = *probe;
    jlink->adapter.ops = &operations;
    jlink->adapter.engine = jtag_only ? NULL : &jlink->swd.engine;
    jlink->adapter.info.block_reads = true;
    jlink->shifter.context = jlink;
    jlink->shifter.shift = shift_swd;
    pp_swd_shifter_drive(&jlink->shifter, &jlink->swd);
    if (prepare_device(probe, jtag_only, err) && open_device(jlink, err) && introduce(jlink, err) &&
        select_interface(jlink, jtag_only ? JAYLINK_TIF_JTAG : JAYLINK_TIF_SWD, err) &&
        (jtag_only ? release_taps(jlink, err) : describe_swo(jlink, err)))
        return &jlink->adapter;
    close_jlink(&jlink->adapter);
    return NULL;
}
