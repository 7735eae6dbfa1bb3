#include "sim/e200/jtagc.h"

#include "sim/e200/mpc.h"

enum {
    IR_BITS = 5,
    IR_CAPTURE = 0x15,

    OPCODE_IDCODE = 0x01,
    OPCODE_EXTEST = 0x04,
    OPCODE_HIGHZ = 0x09,
    OPCODE_CLAMP = 0x0C,
    OPCODE_ONCE_CORE0 = 0x11,
    OPCODE_ONCE_CORE1 = 0x19,
    OPCODE_BYPASS = 0x1F
};

static bool is_attached(const struct z7 *core)
{
    return core->halted || debug_is_external(&core->debug) || core->debug.registers[SELECT_OCR];
}

void jtagc_reset(struct mpc *chip)
{
    chip->jtagc = (struct jtagc){
        .state = TAP_RESET, .instruction = OPCODE_IDCODE, .tms_history = chip->jtagc.tms_history};
    for (unsigned i = 0; i < chip->model->core_count; i++) {
        if (is_attached(&chip->cores[i]))
            guest_hazard(&chip->guest, "Test-Logic-Reset while attached");
        once_reset(&chip->cores[i]);
    }
}

static void reset_chip(struct mpc *chip, const char *hazard)
{
    guest_hazard(&chip->guest, hazard);
    sim_board_reset(chip->guest.board);
}

static void obey(struct mpc *chip, unsigned opcode)
{
    chip->jtagc.instruction = opcode;
    if (opcode == OPCODE_ONCE_CORE0)
        chip->jtagc.owner = &chip->cores[0];
    else if (opcode == OPCODE_ONCE_CORE1 && chip->model->core_count > 1)
        chip->jtagc.owner = &chip->cores[1];
    else if (opcode == OPCODE_EXTEST)
        reset_chip(chip, "JTAGC decoded EXTEST");
    else if (opcode == OPCODE_HIGHZ)
        reset_chip(chip, "JTAGC decoded HIGHZ");
    else if (opcode == OPCODE_CLAMP)
        reset_chip(chip, "JTAGC decoded CLAMP");
    else if (opcode == 0x05 || opcode == 0x06 || opcode == 0x0A)
        guest_hazard(&chip->guest, "JTAGC decoded a factory code");
    else if (opcode != OPCODE_IDCODE && opcode != OPCODE_BYPASS)
        guest_hazard(&chip->guest, "JTAGC decoded an opcode that selects no core");
}

/* NULL while the controller has the port, or censorship holds the cores in reset. */
static struct z7 *listening_core(const struct mpc *chip)
{
    return chip->faults[MPC_FAULT_CENSORED] ? NULL : chip->jtagc.owner;
}

bool jtagc_tdo(const struct mpc *chip)
{
    const struct jtagc *jtagc = &chip->jtagc;
    if (jtagc->state != TAP_SHIFT_DR && jtagc->state != TAP_SHIFT_IR)
        return true;
    return jtagc->scan.words[0] & 1 && jtagc->owner == listening_core(chip);
}

static void shift(struct scan *scan, bool tdi)
{
    unsigned last = (scan->length - 1) / 32;
    for (unsigned i = 0; i < last; i++)
        scan->words[i] = scan->words[i] >> 1 | scan->words[i + 1] << 31;
    scan->words[last] = scan->words[last] >> 1 | (uint32_t)tdi << (scan->length - 1) % 32;
    scan->shifted++;
}

static void capture(struct mpc *chip, bool instruction)
{
    struct jtagc *jtagc = &chip->jtagc;
    struct z7 *core = listening_core(chip);
    jtagc->paused = false;
    if (instruction)
        jtagc->scan = core ? (struct scan){{once_status(core)}, ONCE_COMMAND_BITS, 0}
                           : (struct scan){{IR_CAPTURE}, IR_BITS, 0};
    else if (core)
        once_capture(core, &jtagc->scan);
    else if (jtagc->instruction == OPCODE_IDCODE)
        jtagc->scan = (struct scan){{chip->model->idcode}, 32, 0};
    else
        jtagc->scan = (struct scan){.length = 1};
}

static void update(struct mpc *chip, bool instruction)
{
    struct jtagc *jtagc = &chip->jtagc;
    struct z7 *core = listening_core(chip);
    if (core && instruction)
        once_command(core, jtagc->scan.words[0], jtagc->scan.shifted);
    else if (core)
        once_update(core, &jtagc->scan);
    else if (instruction && !jtagc->owner)
        obey(chip, jtagc->scan.words[0]);
    if (!instruction && jtagc->paused)
        jtagc->owner = NULL;
}

/* The switches to SWD, to JTAG and to the dormant state, and the end of the selection alert (ADIv5.2, B5),
 * each with as much before it as tells it from a scan. */
static void watch_for_swj(struct mpc *chip, bool tms)
{
    static const struct {
        uint64_t pattern;
        unsigned bits;
    } sequences[] = {{0xE79EFFFFFFFF, 48},
                     {0xE73CFFFFFFFF, 48},
                     {0xE3BCFFFFFFFF, 48},
                     {UINT64_C(0x33BBBBBA) << 5 | 0x1F, 36},
                     {0x19BC0EA2E3DDAFE9, 64}};
    uint64_t history = chip->jtagc.tms_history = chip->jtagc.tms_history >> 1 | (uint64_t)tms << 63;
    for (size_t i = 0; i < COUNT_OF(sequences); i++)
        if (history >> (64 - sequences[i].bits) == sequences[i].pattern)
            guest_hazard(&chip->guest, "SWD or SWJ sequence sent");
}

void jtagc_clock(struct mpc *chip, bool tms, bool tdi)
{
    struct jtagc *jtagc = &chip->jtagc;
    watch_for_swj(chip, tms);
    if (jtagc->owner && jtagc->owner->once.step_clocks)
        jtagc->owner->once.step_clocks--;
    if (jtagc->state == TAP_SHIFT_DR || jtagc->state == TAP_SHIFT_IR) {
        shift(&jtagc->scan, tdi);
    } else if (jtagc->state == TAP_CAPTURE_DR || jtagc->state == TAP_CAPTURE_IR) {
        guest_settle(&chip->guest);
        capture(chip, jtagc->state == TAP_CAPTURE_IR);
    }
    enum tap_state from = jtagc->state;
    jtagc->state = tap_next_state(from, tms);
    jtagc->paused |= jtagc->state == TAP_PAUSE_DR;
    if (jtagc->state == TAP_RESET && from != TAP_RESET) {
        jtagc_reset(chip);
    } else if (jtagc->state == TAP_UPDATE_DR || jtagc->state == TAP_UPDATE_IR) {
        guest_settle(&chip->guest);
        update(chip, jtagc->state == TAP_UPDATE_IR);
    }
}
