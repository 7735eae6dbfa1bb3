#include "sim/chip/wire.h"

#include "sim/chip/chip.h"

#define ALERT_LOW UINT64_C(0x86852D956209F392)
#define ALERT_HIGH UINT64_C(0x19BC0EA2E3DDAFE9)
#define JTAG_TO_DORMANT (UINT64_C(0x33BBBBBA) << 5 | 0x1F) /* with the five high clocks before it */
#define LONG_AGO (UINT64_C(1) << 32)

enum {
    LINE_RESET_CLOCKS = 50,
    JTAG_TO_SWD = 0xE79E,
    SWD_TO_JTAG = 0xE73C,
    SWD_TO_DORMANT = 0xE3BC,
    ACTIVATE_SWD = 0x1A,
    ACTIVATE_JTAG = 0x0A,
    ACTIVATION_CLOCKS = 4 + 8,
    ACK_BITS = 3,
    DATA_BITS = 33,
    TURNAROUNDS = 2,
    RESCUE_INSTANCE = 0xF,
};

static const struct face *face_of(const struct wire *wire)
{
    return wire->daps[0].chip->face;
}

void wire_reset_taps(struct wire *wire)
{
    struct guest *guest = wire->daps[0].chip->guest;
    if (guest)
        guest->kind->reset_tap(guest);
    else
        tap_reset(&wire->taps, face_of(wire)->tap_idcodes);
}

static bool clock_jtag(struct wire *wire, bool tms)
{
    struct guest *guest = wire->daps[0].chip->guest;
    if (!guest)
        return tap_clock(&wire->taps, tms, wire->tdi);
    bool tdo = guest->kind->tdo(guest);
    guest->kind->clock(guest, tms, wire->tdi);
    return tdo;
}

static void enter_mode(struct wire *wire, enum wire_mode mode)
{
    wire->mode = mode;
    wire->phase = SWD_LOCKED_OUT;
    wire->write_due = false;
    wire->since_line_reset = wire->since_alert = LONG_AGO;
    wire_reset_taps(wire);
}

void wire_settle(struct wire *wire)
{
    struct chip *chip = wire->daps[0].chip;
    chip_advance(chip, chip->now_ns + (double)wire->clocks * 1e9 / wire->hz);
    wire->clocks = 0;
    wire->connected = chip->powered && !chip->faults[FAULT_NO_TARGET];
    if (wire->power_on != chip->power_ons)
        enter_mode(wire, chip->face->mode_at_power_on);
    wire->power_on = chip->power_ons;
}

static void reset_line(struct wire *wire)
{
    wire->phase = SWD_AFTER_RESET;
    wire->count = 0;
    wire->first_request = true;
    /* Several ports would answer at once, which is as good as none. */
    wire->selected = face_of(wire)->multidrop ? NULL : wire->daps;
    for (unsigned core = 0; core < face_debug_ports(face_of(wire)); core++)
        dap_line_reset(&wire->daps[core]);
}

static void select_target(struct wire *wire, uint32_t value)
{
    const struct face *face = face_of(wire);
    uint32_t instance = value >> 28;
    bool matches = (value ^ face->target_id) << 4 == 0;
    if (matches && face->multidrop && instance == RESCUE_INSTANCE)
        audit_hazard(wire->daps[0].chip, HAZARD_RESCUE_PORT);
    wire->selected = matches && instance < face_debug_ports(face) ? &wire->daps[instance] : NULL;
}

static void finish_write(struct wire *wire)
{
    uint32_t data = (uint32_t)wire->shifter;
    bool intact = !__builtin_parityll(wire->shifter);
    wire->write_due = false;
    if (wire->selecting) {
        select_target(wire, intact ? data : 0);
    } else if (wire->write_accepted) {
        if (intact && !dap_damages_data(wire->selected, false, wire->hz))
            dap_complete(wire->selected, wire->request, &data);
        else
            dap_reject_data(wire->selected);
        dap_audit(wire->selected);
    }
}

static uint64_t read_data(struct wire *wire)
{
    uint32_t data = 0;
    dap_complete(wire->selected, wire->request, &data);
    uint64_t bits = data | (uint64_t)__builtin_parity(data) << 32;
    return dap_damages_data(wire->selected, true, wire->hz) ? bits ^ BIT(9) : bits;
}

static enum ack acknowledge(struct wire *wire)
{
    wire_settle(wire);
    if (!wire->selected || wire->phase != SWD_REQUEST)
        return ACK_NONE;
    enum ack ack = dap_acknowledge(wire->selected, wire->request);
    dap_audit(wire->selected);
    return ack;
}

/* Leaves in `shifter` what the chip will put out, from the turnaround to the end of the next. */
static void answer_request(struct wire *wire)
{
    unsigned bits = (unsigned)wire->shifter;
    bool well_formed = (bits & 0xC0) == 0x80 && !__builtin_parity(bits & 0x3E);
    wire->request = bits >> 1 & 0xF;
    wire->selecting =
        well_formed && wire->first_request && wire->request == DP_TARGETSEL && face_of(wire)->target_id;
    wire->first_request = false;
    enum ack ack = well_formed && !wire->selecting ? acknowledge(wire) : ACK_NONE;
    if (ack == ACK_NONE && !wire->selecting) {
        wire->phase = SWD_LOCKED_OUT;
        return;
    }
    bool reads = wire->request & SWD_READ;
    bool has_data = wire->selecting || ack == ACK_OK || dap_detects_overruns(wire->selected);
    wire->phase = SWD_ANSWER;
    wire->write_follows = has_data && !reads;
    wire->write_accepted = ack == ACK_OK;
    wire->count = ACK_BITS + TURNAROUNDS + (has_data && reads ? DATA_BITS : 0);
    uint64_t data = reads && ack == ACK_OK ? read_data(wire) | UINT64_MAX << DATA_BITS : UINT64_MAX;
    wire->shifter = data << ACK_BITS | ack;
}

static void clock_swd(struct wire *wire, bool level)
{
    if (wire->write_due) /* A write needs a clock after its last bit. */
        finish_write(wire);
    switch (wire->phase) {
    case SWD_AFTER_RESET:
        wire->phase = level ? SWD_LOCKED_OUT : ++wire->count == 2 ? SWD_IDLE : SWD_AFTER_RESET;
        break;
    case SWD_IDLE:
        wire->phase = level ? SWD_REQUEST : SWD_IDLE;
        wire->shifter = wire->count = 1;
        break;
    case SWD_REQUEST:
        wire->shifter |= (uint64_t)level << wire->count;
        if (++wire->count == 8)
            answer_request(wire);
        break;
    case SWD_ANSWER:
        wire->swdio = wire->shifter & 1;
        wire->shifter >>= 1;
        if (--wire->count == 0) {
            wire->phase = wire->write_follows ? SWD_WRITE_DATA : SWD_IDLE;
            wire->shifter = 0;
        }
        break;
    case SWD_WRITE_DATA:
        wire->shifter |= (uint64_t)level << wire->count;
        wire->write_due = ++wire->count == DATA_BITS;
        wire->phase = wire->write_due ? SWD_IDLE : SWD_WRITE_DATA;
        break;
    default:
        break;
    }
}

static void watch_for_alert(struct wire *wire)
{
    wire->since_alert =
        wire->history[0] == ALERT_HIGH && wire->history[1] == ALERT_LOW ? 0 : wire->since_alert + 1;
    if (wire->since_alert != ACTIVATION_CLOCKS)
        return;
    uint64_t code = wire->history[0] >> 56;
    if (code == ACTIVATE_SWD)
        enter_mode(wire, WIRE_SWD);
    else if (code == ACTIVATE_JTAG && face_of(wire)->tap_idcodes[0])
        enter_mode(wire, WIRE_JTAG);
}

static void obey_switch(struct wire *wire, uint64_t code)
{
    const struct face *face = face_of(wire);
    if (wire->mode == WIRE_JTAG && code == JTAG_TO_SWD)
        enter_mode(wire, WIRE_SWD);
    else if (wire->mode == WIRE_SWD && code == SWD_TO_JTAG && face->tap_idcodes[0])
        enter_mode(wire, WIRE_JTAG);
    else if (wire->mode == WIRE_SWD && code == SWD_TO_DORMANT && face->target_id)
        enter_mode(wire, WIRE_DORMANT);
}

void wire_clock(struct wire *wire, enum drive drive)
{
    bool level = drive == DRIVE_OFF ? wire->swdio : drive == DRIVE_HIGH;
    wire->clocks++;
    wire->swdio = wire->tdo = true;
    if (!wire->connected)
        return;
    wire->history[1] = wire->history[1] >> 1 | wire->history[0] << 63;
    wire->history[0] = wire->history[0] >> 1 | (uint64_t)level << 63;
    wire->ones = level && !(drive == DRIVE_OFF && wire->phase == SWD_ANSWER) ? wire->ones + 1 : 0;
    wire->since_line_reset = wire->ones >= LINE_RESET_CLOCKS ? 0 : wire->since_line_reset + 1;
    if (wire->mode == WIRE_DORMANT) {
        watch_for_alert(wire);
    } else if (wire->mode == WIRE_JTAG) {
        wire->tdo = clock_jtag(wire, level);
        if (wire->history[0] >> 28 == JTAG_TO_DORMANT && face_of(wire)->target_id)
            enter_mode(wire, WIRE_DORMANT);
    } else if (wire->since_line_reset == 0) {
        reset_line(wire);
    } else {
        clock_swd(wire, level);
    }
    if (wire->since_line_reset == 16 && chip_has_swd(wire->daps[0].chip))
        obey_switch(wire, wire->history[0] >> 48);
}

void wire_write(struct wire *wire, uint64_t bits, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        wire_clock(wire, bits >> i & 1 ? DRIVE_HIGH : DRIVE_LOW);
}

uint64_t wire_read(struct wire *wire, unsigned count)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < count; i++) {
        bits |= (uint64_t)wire->swdio << i;
        wire_clock(wire, DRIVE_OFF);
    }
    return bits;
}
