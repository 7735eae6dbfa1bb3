/* A J-Link's USB protocol (SEGGER's RM08001, and what libjaylink sends). Commands are a stream of bytes. */
#include <stdio.h>
#include <string.h>

#include "sim/probe/usb_probe.h"

enum {
    INTERFACE_JTAG,
    INTERFACE_SWD,
    INTERFACE_ASK_SELECTED = 0xFE,
    INTERFACE_ASK_AVAILABLE = 0xFF
};
enum {
    SHIFT_OLD = 0xCE,
    SHIFT = 0xCF,
    SWO = 0xEB,
    SHIFT_HEADER_BYTES = 4,
    SHIFT_OVERHEAD_BYTES = 16,
    STATUS_NO_MEMORY = 6,
    LONGEST_COMMAND = SHIFT_HEADER_BYTES + 2 * 8192,
    FIRST_WIRE_HZ = 100000,
};
enum {
    SWO_START = 0x64,
    SWO_STOP = 0x65,
    SWO_READ = 0x66,
    SWO_SPEEDS = 0x6E,
    PARAMETER_MODE = 1,
    PARAMETER_BAUD,
    PARAMETER_READ_SIZE,
    PARAMETER_BUFFER_SIZE,
    SWO_MOST_DIVIDER = 65535,
};
enum {
    REGISTER = 0x64,
    CONNECTION_SLOTS = 4,
    CONNECTION_BYTES = 16,
    REGISTER_REPLY_BYTES = 0x4C
};

#define SWO_FAILED UINT32_MAX

struct jlink {
    struct usb_probe probe;
    enum {
        TRST_AS_FOUND,
        TRST_LOW,
        TRST_HIGH
    } trst;
    uint8_t command[LONGEST_COMMAND];
    size_t received, reply_size;
    unsigned interface;
    uint16_t last_handle;
};

/* Zeroed room at the end of the reply. */
static uint8_t *reserve(struct jlink *jlink, size_t size)
{
    jlink->reply_size += size;
    return memset(jlink->probe.reply + jlink->reply_size - size, 0, size);
}

static void give(struct jlink *jlink, unsigned size, uint32_t value)
{
    store_le(reserve(jlink, size), size, value);
}

static uint32_t free_memory(const struct jlink *jlink)
{
    const struct receiver *receiver = &jlink->probe.board->receiver;
    return jlink->probe.kind->memory_bytes - (receiver->capturing ? receiver->capacity : 0);
}

static void give_version(struct jlink *jlink)
{
    enum {
        TEXT_BYTES = 0x70
    };
    give(jlink, 2, TEXT_BYTES);
    snprintf((char *)reserve(jlink, TEXT_BYTES), TEXT_BYTES, "J-Link %s compiled Jan  1 2020 00:00:00",
             jlink->probe.kind->high_speed ? "V10" : "ARM V7");
}

static void give_hardware_version(struct jlink *jlink)
{
    give(jlink, 4, jlink->probe.kind->high_speed ? 101000 : 70000);
}

static void give_capabilities(struct jlink *jlink)
{
    /* Hardware version, speeds, free memory and the choice of interface; SWO; registering and more bits. */
    uint32_t swo = jlink->probe.board->faults[FAULT_NO_SWO_PROBE] ? 0 : BIT(23);
    uint32_t later = jlink->probe.kind->high_speed ? BIT(27) | BIT(31) : 0;
    give(jlink, 4, BIT(0) | BIT(1) | BIT(9) | BIT(11) | BIT(17) | swo | later);
}

static void give_all_capabilities(struct jlink *jlink)
{
    give_capabilities(jlink);
    reserve(jlink, 28);
}

static void give_free_memory(struct jlink *jlink)
{
    give(jlink, 4, free_memory(jlink));
}

static void give_pins(struct jlink *jlink)
{
    give(jlink, 2, board_millivolts(jlink->probe.board));
    give(jlink, 4, 0x01010100); /* TCK, TDI, TDO and TMS */
    give(jlink, 1, !jlink->probe.board->chip.reset_held);
    give(jlink, 1, 1);
}

static void give_speeds(struct jlink *jlink)
{
    const struct probe_kind *kind = jlink->probe.kind;
    give(jlink, 4, kind->wire_base_hz);
    give(jlink, 2, kind->wire_base_hz / kind->most_wire_hz);
}

static void set_speed(struct jlink *jlink)
{
    uint32_t khz = load_le(jlink->command + 1, 2);
    if (khz)
        probe_set_wire_hz(&jlink->probe, khz * 1000);
}

static void select_interface(struct jlink *jlink)
{
    uint8_t choice = jlink->command[1];
    give(jlink, 4,
         choice == INTERFACE_ASK_AVAILABLE ? BIT(INTERFACE_JTAG) | BIT(INTERFACE_SWD) : jlink->interface);
    if (choice <= INTERFACE_SWD)
        jlink->interface = choice;
}

static void register_connection(struct jlink *jlink)
{
    uint8_t *reply = reserve(jlink, REGISTER_REPLY_BYTES), *first = reply + 8;
    store_le(reply + 2, 2, CONNECTION_SLOTS);
    store_le(reply + 4, 2, CONNECTION_BYTES);
    store_le(reply + 6, 2, 4);
    if (jlink->command[1] != REGISTER)
        return;
    jlink->last_handle = (uint16_t)(jlink->last_handle % UINT16_MAX + 1);
    store_le(reply, 2, jlink->last_handle);
    memcpy(first, jlink->command + 2, 10);
    store_le(first + 10, 2, jlink->last_handle);
}

static void assert_reset(struct jlink *jlink)
{
    board_drive_reset(jlink->probe.board, true);
}

static void release_reset(struct jlink *jlink)
{
    board_drive_reset(jlink->probe.board, false);
}

static void reset_taps(struct jlink *jlink)
{
    jlink->trst = TRST_LOW;
    wire_reset_taps(&jlink->probe.board->wire);
}

static void release_taps(struct jlink *jlink)
{
    jlink->trst = TRST_HIGH;
}

static bool holds_taps(const struct jlink *jlink)
{
    return jlink->trst == TRST_LOW ||
           (jlink->trst == TRST_AS_FOUND && jlink->probe.board->faults[FAULT_LEFTOVER_STATE]);
}

static size_t shift_bytes(const struct jlink *jlink)
{
    return (load_le(jlink->command + 2, 2) + 7) / 8;
}

/* For SWD the two arrays are direction and data, and input is sampled after the edge: one clock early. */
static bool clock_once(struct jlink *jlink, bool first, bool second)
{
    struct wire *wire = &jlink->probe.board->wire;
    if (jlink->interface == INTERFACE_SWD) {
        wire_clock(wire, !first ? DRIVE_OFF : second ? DRIVE_HIGH : DRIVE_LOW);
        return first ? second : wire->swdio;
    }
    wire->tdi = second;
    wire_clock(wire, first ? DRIVE_HIGH : DRIVE_LOW);
    if (holds_taps(jlink))
        wire_reset_taps(wire);
    return wire->tdo;
}

static void shift(struct jlink *jlink)
{
    size_t bytes = shift_bytes(jlink), bits = load_le(jlink->command + 2, 2);
    const uint8_t *first = jlink->command + SHIFT_HEADER_BYTES, *second = first + bytes;
    uint8_t *input = reserve(jlink, bytes);
    bool fits = 2 * bytes + SHIFT_OVERHEAD_BYTES <= free_memory(jlink);
    wire_settle(&jlink->probe.board->wire);
    for (size_t i = 0; fits && i < bits; i++)
        input[i / 8] |=
            (uint8_t)(clock_once(jlink, first[i / 8] >> i % 8 & 1, second[i / 8] >> i % 8 & 1) << i % 8);
    wire_settle(&jlink->probe.board->wire);
    if (jlink->command[0] == SHIFT)
        give(jlink, 1, fits ? 0 : STATUS_NO_MEMORY);
}

/* Each parameter is its length, its number and its value. A length of 0 ends the list. */
static uint32_t swo_parameter(const struct jlink *jlink, uint8_t number)
{
    for (const uint8_t *at = jlink->command + 2; at < jlink->command + jlink->received && *at; at += 2 + *at)
        if (at[0] == 4 && at[1] == number)
            return load_le(at + 2, 4);
    return 0;
}

static bool start_swo(struct jlink *jlink)
{
    struct sim_board *board = jlink->probe.board;
    uint32_t baud = swo_parameter(jlink, PARAMETER_BAUD), size = swo_parameter(jlink, PARAMETER_BUFFER_SIZE);
    if (board->receiver.capturing || board->faults[FAULT_NO_SWO_PROBE] ||
        swo_parameter(jlink, PARAMETER_MODE) || !baud || baud > jlink->probe.kind->most_baud || !size ||
        size > free_memory(jlink))
        return false;
    receiver_start(&board->receiver, probe_nearest_baud(jlink->probe.kind, baud), size);
    return true;
}

static void read_swo(struct jlink *jlink)
{
    struct sim_board *board = jlink->probe.board;
    size_t size = smaller(swo_parameter(jlink, PARAMETER_READ_SIZE), board_swo_waiting(board));
    give(jlink, 4, board->receiver.overran);
    give(jlink, 4, (uint32_t)size);
    board->receiver.overran = false;
    sim_board_swo_read(board, reserve(jlink, size), size);
}

static void run_swo(struct jlink *jlink)
{
    const struct probe_kind *kind = jlink->probe.kind;
    const uint32_t speeds[] = {
        28, 0, kind->swo_base_hz, kind->swo_base_hz / kind->most_baud, SWO_MOST_DIVIDER, 0, 0};
    switch (jlink->command[1]) {
    case SWO_START:
        give(jlink, 4, start_swo(jlink) ? 0 : SWO_FAILED);
        break;
    case SWO_STOP:
        sim_board_swo_stop(jlink->probe.board);
        give(jlink, 4, 0);
        break;
    case SWO_READ:
        read_swo(jlink);
        break;
    case SWO_SPEEDS:
        for (size_t i = 0; i < COUNT_OF(speeds); i++)
            give(jlink, 4, speeds[i]);
        break;
    default:
        give(jlink, 4, SWO_FAILED);
    }
}

static const struct command {
    uint8_t least_bytes;
    bool later_models;
    void (*run)(struct jlink *jlink);
} commands[256] = {
    [0x01] = {1, false, give_version},
    [0x05] = {3, false, set_speed},
    [0x07] = {1, false, give_pins},
    [0x08] = {2, false, NULL}, /* the supply pin, which is not wired */
    [0x09] = {14, true, register_connection},
    [0xC0] = {1, false, give_speeds},
    [0xC7] = {2, false, select_interface},
    [SHIFT_OLD] = {SHIFT_HEADER_BYTES, false, shift},
    [SHIFT] = {SHIFT_HEADER_BYTES, false, shift},
    [0xD4] = {1, false, give_free_memory},
    [0xDC] = {1, false, assert_reset},
    [0xDD] = {1, false, release_reset},
    [0xDE] = {1, false, reset_taps},
    [0xDF] = {1, false, release_taps},
    [0xE8] = {1, false, give_capabilities},
    [SWO] = {3, false, run_swo},
    [0xED] = {1, true, give_all_capabilities},
    [0xF0] = {1, false, give_hardware_version},
};

/* The length of the command, as far as the bytes so far tell. */
static size_t command_bytes(const struct jlink *jlink)
{
    const struct command *command = &commands[jlink->command[0]];
    if (jlink->received < command->least_bytes)
        return command->least_bytes;
    if (command->run == shift)
        return SHIFT_HEADER_BYTES + 2 * shift_bytes(jlink);
    if (command->run != run_swo)
        return command->least_bytes;
    size_t at = 2;
    while (at < jlink->received && jlink->command[at])
        at += 2U + jlink->command[at];
    return at + 1;
}

static void run_command(struct jlink *jlink)
{
    const struct command *command = &commands[jlink->command[0]];
    if (!command->least_bytes || (command->later_models && !jlink->probe.kind->high_speed))
        audit_hazard(&jlink->probe.board->chip, HAZARD_UNKNOWN_COMMAND);
    else if (command->run && jlink->reply_size < PROBE_MAX_REPLY / 4)
        command->run(jlink);
}

static size_t take_packet(struct usb_probe *probe, const uint8_t *packet, size_t size)
{
    struct jlink *jlink = (struct jlink *)probe;
    jlink->reply_size = 0;
    for (size_t i = 0; i < size; i++) {
        jlink->command[jlink->received++] = packet[i];
        bool whole = jlink->received >= command_bytes(jlink);
        if (whole)
            run_command(jlink);
        if (whole || jlink->received == LONGEST_COMMAND)
            jlink->received = 0;
    }
    return jlink->reply_size;
}

static void abandon(struct usb_probe *probe)
{
    ((struct jlink *)probe)->received = 0;
}

static struct usb_probe *make(const struct probe_kind *kind, struct sim_board *board,
                              struct stlink_version version)
{
    (void)version;
    struct jlink *jlink = sim_allocate(1, sizeof *jlink);
    jlink->probe.kind = kind;
    jlink->probe.board = board;
    probe_set_wire_hz(&jlink->probe, FIRST_WIRE_HZ);
    return &jlink->probe;
}

const struct probe_firmware jlink_firmware = {make,
                                              take_packet,
                                              .abandon = abandon,
                                              .subclass = 0xFF,
                                              .ends_replies = true,
                                              .stale_reply = {0xFF, 0x01, 0xA2, 0x91, 0x00, 0x40, 0x00},
                                              .stale_size = 7};
