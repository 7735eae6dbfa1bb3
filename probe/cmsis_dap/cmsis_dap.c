#include "probe/cmsis_dap/cmsis_dap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/os/clock.h"
#include "probe/cmsis_dap/commands.h"
#include "probe/traffic.h"

#define STATUS_INTERVAL (20 * PP_MS)

enum {
    DAP_INFO = 0x00,
    DAP_CONNECT = 0x02,
    DAP_DISCONNECT = 0x03,
    DAP_TRANSFER_CONFIGURE = 0x04,
    DAP_SWD_CONFIGURE = 0x13,
    DAP_SWO_TRANSPORT = 0x17,
    DAP_SWO_MODE = 0x18,
    DAP_SWO_BAUDRATE = 0x19,
    DAP_SWO_CONTROL = 0x1A,
    DAP_SWO_STATUS = 0x1B,
    DAP_SWO_DATA = 0x1C,

    INFO_CAPABILITIES = 0xF0,
    INFO_SWO_BUFFER_BYTES = 0xFD,
    INFO_PACKET_COUNT = 0xFE,
    INFO_PACKET_BYTES = 0xFF,

    HAS_SWD = 1 << 0,
    HAS_JTAG = 1 << 1,
    HAS_SWO_UART = 1 << 2,
    HAS_SWO_ENDPOINT = 1 << 6,

    PORT_SWD = 1,
    PORT_JTAG = 2,
    SWO_BY_COMMAND = 1,
    SWO_BY_ENDPOINT = 2,
    SWO_OFF = 0,
    SWO_UART = 1,
    SWO_LOST_BYTES = 1 << 6 | 1 << 7, /* A stream error, or an overrun. */
    SWO_DATA_HEADER = 4,

    LEAST_PACKET_BYTES = 64,
    LEAST_SWO_BUFFER_BYTES = 256,
    MOST_SWO_BUFFER_BYTES = 1 << 20,
    WAIT_RETRIES = 128,
};

struct cmsis_dap {
    struct pp_adapter adapter;
    struct pp_dap dap;
    struct pp_swd_engine swd;
    uint32_t capabilities;
    bool connected, streams;
    uint64_t next_status_ns, swo_read_ns;
    uint32_t baud;
};

static struct cmsis_dap *cmsis_dap_of(struct pp_adapter *adapter)
{
    return (struct cmsis_dap *)adapter;
}

static bool order(struct cmsis_dap *probe, uint8_t code, uint8_t argument, pp_error *err)
{
    return pp_dap_order(&probe->dap, (const uint8_t[]){code, argument}, 2, err);
}

/* A probe may refuse a clock that it cannot reach. */
static bool set_clock(struct pp_adapter *adapter, uint32_t *hz, pp_error *err)
{
    enum {
        SLOWEST_REFUSAL_HZ = 1000000
    };
    for (pp_error cause;; *hz = *hz / 3 * 2) {
        if (pp_dap_set_clock(&cmsis_dap_of(adapter)->dap, *hz, &cause))
            return true;
        if (cause.code != PP_E_UNSUPPORTED)
            return pp_pass_on(err, &cause);
        if (*hz <= SLOWEST_REFUSAL_HZ) {
            pp_fail(err, PP_E_PROBE, "the probe refuses a wire clock of %" PRIu32 " Hz", *hz);
            return pp_hint(err, "give another with --speed");
        }
    }
}

static bool swo_stop(struct pp_adapter *adapter, pp_error *err)
{
    struct cmsis_dap *probe = cmsis_dap_of(adapter);
    struct pp_dap *dap = &probe->dap;
    /* Their status is of no interest: some firmwares refuse to stop what is not running. */
    bool ok = pp_dap_ask(dap, (const uint8_t[]){DAP_SWO_CONTROL, false}, 2, 2, err) &&
              pp_dap_ask(dap, (const uint8_t[]){DAP_SWO_MODE, SWO_OFF}, 2, 2, err);
    if (probe->streams)
        dap->transport->ops->stop_stream(dap->transport);
    return ok;
}

static bool swo_start(struct pp_adapter *adapter, uint32_t *baud, pp_error *err)
{
    struct cmsis_dap *probe = cmsis_dap_of(adapter);
    struct pp_dap *dap = &probe->dap;
    uint8_t command[5] = {DAP_SWO_BAUDRATE};
    pp_put_le32(command + 1, *baud);
    /* The probe takes no settings during a capture, which a killed run may have left going. */
    if (!swo_stop(adapter, err) ||
        !order(probe, DAP_SWO_TRANSPORT, probe->streams ? SWO_BY_ENDPOINT : SWO_BY_COMMAND, err) ||
        !order(probe, DAP_SWO_MODE, SWO_UART, err) || !pp_dap_ask(dap, command, sizeof command, 5, err))
        return false;
    probe->baud = pp_get_le32(dap->reply + 1);
    if (!probe->baud)
        return pp_fail(err, PP_E_UNSUPPORTED, "the probe refuses to capture SWO at %" PRIu32 " baud", *baud);
    *baud = probe->baud;
    probe->swo_read_ns = pp_now_ns();
    return (!probe->streams || dap->transport->ops->start_stream(dap->transport, err)) &&
           order(probe, DAP_SWO_CONTROL, true, err);
}

/* The endpoint carries no flags, so those are asked for now and then. */
static bool read_swo_stream(struct cmsis_dap *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct pp_dap *dap = &probe->dap;
    if (pp_now_ns() >= probe->next_status_ns) {
        if (!pp_dap_ask(dap, (const uint8_t[]){DAP_SWO_STATUS}, 1, 2, err))
            return false;
        *overran |= (dap->reply[1] & SWO_LOST_BYTES) != 0;
        probe->next_status_ns = pp_now_ns() + STATUS_INTERVAL;
    }
    return dap->transport->ops->read_stream(dap->transport, bytes, err);
}

/* A reply of any length must end properly, so it stays within one USB packet where it could span several. */
static size_t swo_bytes_per_packet(const struct pp_dap *dap)
{
    size_t room = pp_dap_room(dap);
    if (room < dap->transport->packet_bytes)
        room = dap->transport->probe.interface.packet_bytes - 1U;
    return room - SWO_DATA_HEADER;
}

/* Keeps asking, with several packets in flight, until one comes back part empty. */
static bool read_swo_packets(struct cmsis_dap *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct pp_dap *dap = &probe->dap;
    size_t most = swo_bytes_per_packet(dap);
    uint8_t command[3] = {DAP_SWO_DATA};
    pp_put_le16(command + 1, (uint16_t)most);
    double expected = (double)(pp_now_ns() - probe->swo_read_ns) / PP_SECOND * probe->baud / 10;
    size_t allowed = 4 * probe->adapter.info.swo_buffer_bytes / most + 1;
    size_t wanted = (size_t)PP_MIN(expected / (double)most + 2, (double)dap->most_in_flight);
    for (size_t sent = 0, received = 0; received < wanted; received++) {
        for (; sent < wanted && sent - received < dap->most_in_flight; sent++)
            if (!pp_dap_send(dap, command, sizeof command, err))
                return false;
        if (!pp_dap_receive(dap, DAP_SWO_DATA, SWO_DATA_HEADER, err))
            return false;
        size_t size = pp_get_le16(dap->reply + 2);
        if (size > most || SWO_DATA_HEADER + size > dap->reply_size)
            return pp_dap_fail_malformed(dap, err);
        *overran |= (dap->reply[1] & SWO_LOST_BYTES) != 0;
        pp_buffer_append(bytes, dap->reply + SWO_DATA_HEADER, size);
        if (size < most)
            allowed = wanted = sent;
        else if (wanted < allowed)
            wanted++;
    }
    probe->swo_read_ns = pp_now_ns();
    return true;
}

static bool swo_read(struct pp_adapter *adapter, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct cmsis_dap *probe = cmsis_dap_of(adapter);
    if (probe->streams)
        return read_swo_stream(probe, bytes, overran, err);
    if (read_swo_packets(probe, bytes, overran, err))
        return true;
    *overran = true;
    return pp_dap_stop_queueing(&probe->dap) && read_swo_packets(probe, bytes, overran, err);
}

static bool shift_jtag(struct pp_adapter *adapter, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err)
{
    return pp_dap_jtag_shift(&cmsis_dap_of(adapter)->dap, tms, tdi, tdo, bits, err);
}

static void close_cmsis_dap(struct pp_adapter *adapter)
{
    struct cmsis_dap *probe = cmsis_dap_of(adapter);
    if (probe->connected)
        pp_dap_order(&probe->dap, (const uint8_t[]){DAP_DISCONNECT}, 1, NULL);
    probe->dap.transport->ops->close(probe->dap.transport);
    free(probe);
}

/* A number that the probe does not have is 0. */
static bool ask_number(struct pp_dap *dap, uint8_t id, uint32_t *number, pp_error *err)
{
    *number = 0;
    if (!pp_dap_ask(dap, (const uint8_t[]){DAP_INFO, id}, 2, 2, err))
        return false;
    unsigned size = dap->reply[1];
    if (size > 4 || 2 + size > dap->reply_size)
        return pp_dap_fail_malformed(dap, err);
    for (unsigned i = 0; i < size; i++)
        *number |= (uint32_t)dap->reply[2 + i] << 8 * i;
    pp_traffic_bytes(dap->transport->probe.traffic, "dap < info", dap->reply + 2, size, size);
    return true;
}

/* Raspberry Pi's firmware 1 claims two packets, but joins them in one stream of bytes. */
static bool joins_packets(const struct pp_usb_probe *usb)
{
    return usb->vendor_id == 0x2E8A && usb->product_id == 0x000C && usb->release < 0x0200;
}

static bool learn_limits(struct cmsis_dap *probe, pp_error *err)
{
    struct pp_dap *dap = &probe->dap;
    uint32_t packet_bytes;
    uint32_t packet_count;
    dap->transport->ops->flush(dap->transport);
    if (!ask_number(dap, INFO_PACKET_BYTES, &packet_bytes, err))
        return false;
    dap->transport->packet_bytes = PP_MIN(PP_MAX(packet_bytes, LEAST_PACKET_BYTES), PP_DAP_MOST_PACKET_BYTES);
    if (!ask_number(dap, INFO_PACKET_COUNT, &packet_count, err))
        return false;
    dap->most_in_flight = PP_MIN(PP_MAX(packet_count, 1), PP_DAP_MOST_IN_FLIGHT);
    if (joins_packets(&dap->transport->probe) && pp_dap_stop_queueing(dap))
        snprintf(probe->adapter.info.advice, sizeof probe->adapter.info.advice,
                 "this debugprobe firmware takes one packet at a time; version 2 takes several");
    return ask_number(dap, INFO_CAPABILITIES, &probe->capabilities, err);
}

static bool connect_port(struct cmsis_dap *probe, bool jtag, pp_error *err)
{
    static const uint8_t transfer_settings[] = {DAP_TRANSFER_CONFIGURE, 0, WAIT_RETRIES, 0, 0, 0};
    uint8_t port = jtag ? PORT_JTAG : PORT_SWD;
    bool has_port = probe->capabilities & (jtag ? HAS_JTAG : HAS_SWD);
    if (has_port && !pp_dap_ask(&probe->dap, (const uint8_t[]){DAP_CONNECT, port}, 2, 2, err))
        return false;
    probe->connected = has_port && probe->dap.reply[1] == port;
    if (!probe->connected)
        return pp_fail(err, PP_E_UNSUPPORTED, "the %s has no %s", probe->dap.transport->probe.product,
                       jtag ? "JTAG" : "SWD");
    return jtag || (pp_dap_order(&probe->dap, transfer_settings, sizeof transfer_settings, err) &&
                    order(probe, DAP_SWD_CONFIGURE, 0, err));
}

/* By command, SWO shares the packets with polling, and may have about half of them. */
static uint32_t usual_baud(const struct cmsis_dap *probe)
{
    const struct pp_usb_probe *usb = &probe->dap.transport->probe;
    size_t packets_per_s =
        (usb->high_speed ? 8000 : 1000) * (usb->interface.hid ? 1 : probe->dap.most_in_flight);
    size_t carried = packets_per_s * swo_bytes_per_packet(&probe->dap) * 10 / 2;
    uint32_t baud = PP_USUAL_SWO_BAUD;
    while (!probe->streams && baud > carried)
        baud /= 2;
    return baud;
}

static bool describe_swo(struct cmsis_dap *probe, pp_error *err)
{
    struct pp_probe_info *info = &probe->adapter.info;
    uint32_t bytes;
    if (!(probe->capabilities & HAS_SWO_UART)) {
        snprintf(info->swo_obstacle, sizeof info->swo_obstacle, "this CMSIS-DAP probe cannot capture SWO");
        return true;
    }
    if (!ask_number(&probe->dap, INFO_SWO_BUFFER_BYTES, &bytes, err))
        return false;
    const struct pp_usb_interface *interface = &probe->dap.transport->probe.interface;
    probe->streams = probe->capabilities & HAS_SWO_ENDPOINT && interface->trace && !interface->hid;
    info->swo_buffer_bytes = probe->streams
                                 ? PP_DAP_STREAM_BYTES
                                 : PP_MIN(PP_MAX(bytes, LEAST_SWO_BUFFER_BYTES), MOST_SWO_BUFFER_BYTES);
    info->swo_usual_baud = usual_baud(probe);
    return true;
}

struct pp_adapter *pp_cmsis_dap_over(struct pp_dap_transport *transport, bool jtag_only, pp_error *err)
{
    static const struct pp_adapter_ops operations = {close_cmsis_dap, set_clock, swo_start,
                                                     swo_stop,        swo_read,  shift_jtag};
    struct cmsis_dap *probe = calloc(1, sizeof *probe);
    if (!probe) {
        transport->ops->close(transport);
        pp_fail_memory(err);
        return NULL;
    }
    probe->dap.transport = transport;
    pp_swd_engine_init(&probe->swd, pp_dap_swd_link(&probe->dap));
    probe->adapter = (struct pp_adapter){
        .ops = &operations, .engine = jtag_only ? NULL : &probe->swd.engine, .info.block_reads = true};
    snprintf(probe->adapter.info.name, sizeof probe->adapter.info.name, "%s (%s)", transport->probe.product,
             transport->probe.interface.hid ? "CMSIS-DAP v1" : "CMSIS-DAP v2");
    if (learn_limits(probe, err) && connect_port(probe, jtag_only, err) &&
        (jtag_only || describe_swo(probe, err)))
        return &probe->adapter;
    close_cmsis_dap(&probe->adapter);
    return NULL;
}

struct pp_adapter *pp_cmsis_dap_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err)
{
    struct pp_dap_transport *transport =
        probe->interface.hid ? pp_dap_hid_open(probe, err) : pp_dap_bulk_open(probe, err);
    return transport ? pp_cmsis_dap_over(transport, jtag_only, err) : NULL;
}
