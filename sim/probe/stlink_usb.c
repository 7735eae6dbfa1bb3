/* An ST-Link on USB: a command is one packet, and its data follows on the command or reply endpoint. */
#include <string.h>

#include "sim/probe/usb_probe.h"

enum {
    PID_V2 = 0x3748,
    IDLE_CLOCKS = 4
};

struct stlink_usb {
    struct usb_probe probe;
    struct stlink stlink;
    uint8_t command[STLINK_COMMAND_BYTES];
    struct stlink_data_phase phase;
    size_t received; /* of phase.out_bytes */
};

static void abandon(struct usb_probe *probe)
{
    struct stlink_usb *usb = (struct stlink_usb *)probe;
    usb->received = usb->phase.out_bytes = 0;
}

static void begin_command(struct stlink_usb *usb, const uint8_t *packet, size_t size)
{
    memset(usb->command, 0, sizeof usb->command);
    memcpy(usb->command, packet, smaller(size, sizeof usb->command));
    usb->phase = stlink_data_phase(&usb->stlink, usb->command);
    memset(usb->probe.reply, 0, smaller(usb->phase.in_bytes + 64, PROBE_MAX_REPLY));
    if (size > sizeof usb->command || usb->phase.in_bytes + usb->phase.out_bytes > STLINK_MAX_DATA)
        audit_hazard(&usb->probe.board->chip, HAZARD_PACKET_SIZE);
}

static size_t take_packet(struct usb_probe *probe, const uint8_t *packet, size_t size)
{
    struct stlink_usb *usb = (struct stlink_usb *)probe;
    if (size == 0)
        return 0;
    if (usb->phase.out_bytes) {
        memcpy(probe->reply + usb->received, packet, size);
        usb->received += size;
    } else {
        begin_command(usb, packet, size);
    }
    if (usb->received < usb->phase.out_bytes)
        return 0;
    abandon(probe);
    stlink_command(&usb->stlink, usb->command, probe->reply);
    return usb->phase.in_bytes;
}

static size_t stream(struct usb_probe *probe, uint8_t *packet, size_t capacity)
{
    return sim_board_swo_read(probe->board, packet, capacity);
}

static struct usb_probe *make(const struct probe_kind *kind, struct sim_board *board,
                              struct stlink_version version)
{
    struct stlink_usb *usb = sim_allocate(1, sizeof *usb);
    usb->probe.kind = kind;
    usb->probe.board = usb->stlink.board = board;
    usb->stlink.version = version;
    usb->stlink.product_id = kind->product_id;
    usb->stlink.in_boot_loader = kind->product_id == PID_V2;
    board->master.idle_clocks = IDLE_CLOCKS;
    sim_board_set_wire_hz(board, board->master.hz);
    return &usb->probe;
}

const struct probe_firmware stlink_firmware = {
    make,           take_packet,      stream,
    abandon,        .subclass = 0xFF, .stale_reply = {0x80, 0, 0, 0, 0x34, 0x12, 0, 8},
    .stale_size = 8};
