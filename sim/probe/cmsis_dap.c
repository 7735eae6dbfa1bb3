#include "sim/probe/cmsis_dap.h"

#include <string.h>

enum {
    INFO_VERSION = 0x04,
    INFO_CAPABILITIES = 0xF0,
    INFO_SWO_BUFFER = 0xFD,
    INFO_PACKET_COUNT = 0xFE,
    INFO_PACKET_SIZE = 0xFF,
    HAS_SWD = BIT(0),
    HAS_JTAG = BIT(1),
    HAS_SWO_UART = BIT(2),
    HAS_SWO_ENDPOINT = BIT(6),
    PIN_NTRST = BIT(5),
    PIN_NRESET = BIT(7),
    SWO_BY_COMMAND = 1,
    SWO_BY_ENDPOINT = 2,
    SWO_UART = 1,
    SWO_OVERRUN = BIT(7),
    SWO_FLUSH_NS = 50000000,
    TRANSFER_ABORT = 0x07,
    FIRST_SWO_COMMAND = 0x17,
    LAST_SWO_COMMAND = 0x1C,
    FIRST_WIRE_HZ = 1000000,
};

uint32_t cmsis_dap_take(struct cmsis_dap *dap, unsigned size)
{
    dap->broken |= size > dap->request_left;
    if (dap->broken)
        return 0;
    dap->request += size;
    dap->request_left -= size;
    return load_le(dap->request - size, size);
}

void cmsis_dap_give(struct cmsis_dap *dap, unsigned size, uint32_t value)
{
    dap->broken |= dap->reply_size + size > probe_packet_bytes(dap->probe.kind);
    if (dap->broken)
        return;
    store_le(dap->probe.reply + dap->reply_size, size, value);
    dap->reply_size += size;
}

static void give_status(struct cmsis_dap *dap, bool ok)
{
    cmsis_dap_give(dap, 1, ok ? DAP_OK : DAP_ERROR);
}

static bool has_swo(const struct cmsis_dap *dap)
{
    return dap->probe.kind->most_baud && !dap->probe.board->faults[FAULT_NO_SWO_PROBE];
}

static void give_sized(struct cmsis_dap *dap, unsigned size, uint32_t value)
{
    cmsis_dap_give(dap, 1, size);
    cmsis_dap_give(dap, size, value);
}

static void info(struct cmsis_dap *dap)
{
    const struct probe_kind *kind = dap->probe.kind;
    const char *version = kind->hid ? "1.3.0" : "2.1.0";
    unsigned swo = has_swo(dap) ? HAS_SWO_UART | (kind->swo_endpoint ? HAS_SWO_ENDPOINT : 0U) : 0;
    switch (cmsis_dap_take(dap, 1)) {
    case INFO_VERSION:
        cmsis_dap_give(dap, 1, (uint32_t)strlen(version) + 1);
        for (size_t i = 0; i <= strlen(version); i++)
            cmsis_dap_give(dap, 1, (uint8_t)version[i]);
        break;
    case INFO_CAPABILITIES:
        give_sized(dap, kind->high_speed ? 2 : 1, HAS_SWD | (kind->has_jtag ? HAS_JTAG : 0U) | swo);
        break;
    case INFO_SWO_BUFFER:
        give_sized(dap, swo ? 4 : 0, kind->memory_bytes);
        break;
    case INFO_PACKET_COUNT:
        give_sized(dap, 1, kind->packet_count);
        break;
    case INFO_PACKET_SIZE:
        give_sized(dap, 2, probe_packet_bytes(kind));
        break;
    default:
        give_sized(dap, 0, 0);
    }
}

static void set_led(struct cmsis_dap *dap)
{
    give_status(dap, (cmsis_dap_take(dap, 2) & 0xFF) < 2);
}

static void connect_port(struct cmsis_dap *dap)
{
    uint32_t port = cmsis_dap_take(dap, 1);
    bool jtag = port == DAP_PORT_JTAG && dap->probe.kind->has_jtag;
    dap->port = jtag ? DAP_PORT_JTAG : port <= DAP_PORT_SWD ? DAP_PORT_SWD : DAP_PORT_OFF;
    cmsis_dap_give(dap, 1, dap->port);
}

static void disconnect_port(struct cmsis_dap *dap)
{
    dap->port = DAP_PORT_OFF;
    give_status(dap, true);
}

static void configure_transfers(struct cmsis_dap *dap)
{
    dap->idle_clocks = cmsis_dap_take(dap, 1);
    dap->wait_retries = cmsis_dap_take(dap, 2);
    dap->match_retries = cmsis_dap_take(dap, 2);
    give_status(dap, true);
}

static void configure_swd(struct cmsis_dap *dap)
{
    uint32_t settings = cmsis_dap_take(dap, 1);
    dap->turnaround = (settings & 3) + 1;
    dap->always_data_phase = settings & 4;
    give_status(dap, true);
}

static void delay(struct cmsis_dap *dap)
{
    struct sim_board *board = dap->probe.board;
    sim_board_advance(board, sim_board_now_ns(board) + UINT64_C(1000) * cmsis_dap_take(dap, 2));
    give_status(dap, true);
}

static void reset_target(struct cmsis_dap *dap)
{
    board_drive_reset(dap->probe.board, true);
    board_drive_reset(dap->probe.board, false);
    give_status(dap, true);
    cmsis_dap_give(dap, 1, 1);
}

static void drive_pins(struct cmsis_dap *dap)
{
    uint32_t levels = cmsis_dap_take(dap, 1), driven = cmsis_dap_take(dap, 1);
    cmsis_dap_take(dap, 4);
    if (driven & PIN_NRESET && !dap->broken)
        board_drive_reset(dap->probe.board, !(levels & PIN_NRESET));
    cmsis_dap_give(dap, 1, 0x0F | PIN_NTRST | (dap->probe.board->chip.reset_held ? 0 : PIN_NRESET));
}

static void set_clock(struct cmsis_dap *dap)
{
    uint32_t hz = cmsis_dap_take(dap, 4);
    if (hz)
        probe_set_wire_hz(&dap->probe, hz);
    give_status(dap, hz);
}

static void swo_transport(struct cmsis_dap *dap)
{
    uint32_t transport = cmsis_dap_take(dap, 1);
    bool ok = !dap->probe.board->receiver.capturing &&
              transport <= (dap->probe.kind->swo_endpoint ? SWO_BY_ENDPOINT : SWO_BY_COMMAND);
    dap->swo_transport = ok ? transport : dap->swo_transport;
    give_status(dap, ok);
}

static void swo_mode(struct cmsis_dap *dap)
{
    uint32_t mode = cmsis_dap_take(dap, 1);
    sim_board_swo_stop(dap->probe.board);
    dap->swo_mode = mode == SWO_UART ? mode : 0;
    dap->swo_baud = 0;
    give_status(dap, mode <= SWO_UART);
}

static void swo_baudrate(struct cmsis_dap *dap)
{
    uint32_t baud = cmsis_dap_take(dap, 4);
    struct receiver *receiver = &dap->probe.board->receiver;
    dap->swo_baud = baud && dap->swo_mode ? probe_nearest_baud(dap->probe.kind, baud) : 0;
    receiver->capturing &= dap->swo_baud != 0;
    if (receiver->capturing)
        receiver_start(receiver, dap->swo_baud, dap->probe.kind->memory_bytes);
    cmsis_dap_give(dap, 4, dap->swo_baud);
}

static void swo_control(struct cmsis_dap *dap)
{
    struct sim_board *board = dap->probe.board;
    bool start = cmsis_dap_take(dap, 1) & 1;
    if (!start) {
        sim_board_swo_stop(board);
    } else if (!board->receiver.capturing && dap->swo_baud) {
        receiver_start(&board->receiver, dap->swo_baud, dap->probe.kind->memory_bytes);
        dap->swo_streamed_ns = board->chip.now_ns;
    }
    give_status(dap, start == board->receiver.capturing);
}

static void give_swo_flags(struct cmsis_dap *dap)
{
    struct receiver *receiver = &dap->probe.board->receiver;
    cmsis_dap_give(dap, 1, receiver->capturing | (receiver->overran ? SWO_OVERRUN : 0U));
    receiver->overran = false;
}

static void swo_status(struct cmsis_dap *dap)
{
    give_swo_flags(dap);
    cmsis_dap_give(dap, 4, (uint32_t)board_swo_waiting(dap->probe.board));
}

static void swo_data(struct cmsis_dap *dap)
{
    enum {
        HEADER_BYTES = 4
    };
    size_t size = smaller(cmsis_dap_take(dap, 2), probe_packet_bytes(dap->probe.kind) - HEADER_BYTES);
    size = sim_board_swo_read(dap->probe.board, dap->probe.reply + HEADER_BYTES,
                              dap->swo_transport == SWO_BY_COMMAND ? size : 0);
    give_swo_flags(dap);
    cmsis_dap_give(dap, 2, (uint32_t)size);
    dap->reply_size += size;
}

static void (*const commands[])(struct cmsis_dap *dap) = {
    [0x00] = info,
    [0x01] = set_led,
    [0x02] = connect_port,
    [0x03] = disconnect_port,
    [0x04] = configure_transfers,
    [0x05] = cmsis_dap_transfer,
    [0x06] = cmsis_dap_transfer_block,
    [0x08] = cmsis_dap_write_abort,
    [0x09] = delay,
    [0x0A] = reset_target,
    [0x10] = drive_pins,
    [0x11] = set_clock,
    [0x12] = cmsis_dap_swj_sequence,
    [0x13] = configure_swd,
    [0x14] = cmsis_dap_jtag_sequence,
    [0x17] = swo_transport,
    [0x18] = swo_mode,
    [0x19] = swo_baudrate,
    [0x1A] = swo_control,
    [0x1B] = swo_status,
    [0x1C] = swo_data,
    [0x1D] = cmsis_dap_swd_sequence,
};

static size_t take_packet(struct usb_probe *probe, const uint8_t *packet, size_t size)
{
    struct cmsis_dap *dap = (struct cmsis_dap *)probe;
    if (size == 0 || packet[0] == TRANSFER_ABORT)
        return 0;
    uint8_t code = packet[0];
    bool known = code < COUNT_OF(commands) && commands[code] &&
                 (has_swo(dap) || code < FIRST_SWO_COMMAND || code > LAST_SWO_COMMAND);
    dap->request = packet + 1;
    dap->request_left = size - 1;
    dap->reply_size = 1;
    dap->broken = false;
    wire_settle(dap->wire);
    if (known)
        commands[code](dap);
    wire_settle(dap->wire);
    if (dap->broken)
        audit_hazard(&probe->board->chip, HAZARD_PACKET_SIZE);
    probe->reply[0] = known && !dap->broken ? code : DAP_ERROR;
    /* A HID report is always whole, and its tail holds what earlier replies left there. */
    return probe->kind->hid ? probe_packet_bytes(probe->kind) : dap->broken ? 1 : dap->reply_size;
}

static size_t stream(struct usb_probe *probe, uint8_t *packet, size_t capacity)
{
    struct cmsis_dap *dap = (struct cmsis_dap *)probe;
    double now_ns = probe->board->chip.now_ns;
    bool due = board_swo_waiting(probe->board) >= capacity || now_ns - dap->swo_streamed_ns >= SWO_FLUSH_NS;
    if (dap->swo_transport != SWO_BY_ENDPOINT || !due)
        return 0;
    dap->swo_streamed_ns = now_ns;
    return sim_board_swo_read(probe->board, packet, capacity);
}

static struct usb_probe *make(const struct probe_kind *kind, struct sim_board *board,
                              struct stlink_version version)
{
    (void)version;
    struct cmsis_dap *dap = sim_allocate(1, sizeof *dap);
    dap->probe.kind = kind;
    dap->probe.board = board;
    dap->wire = &board->wire;
    dap->wait_retries = 100;
    dap->turnaround = 1;
    sim_board_set_wire_hz(board, FIRST_WIRE_HZ);
    return &dap->probe;
}

const struct probe_firmware cmsis_dap_firmware = {
    make, take_packet, stream, .stale_reply = {0x06, 2, 0, ACK_OK, 0x34, 0x12, 0, 8, 0x78, 0x16, 0, 8},
    .stale_size = 12};
