#include "sim/chip/tap.h"

enum state {
    RESET,
    IDLE,
    SELECT_DR,
    CAPTURE_DR,
    SHIFT_DR,
    EXIT1_DR,
    PAUSE_DR,
    EXIT2_DR,
    UPDATE_DR,
    SELECT_IR,
    CAPTURE_IR,
    SHIFT_IR,
    EXIT1_IR,
    PAUSE_IR,
    EXIT2_IR,
    UPDATE_IR
};

static const uint8_t next_states[][2] = {
    [RESET] = {IDLE, RESET},
    [IDLE] = {IDLE, SELECT_DR},
    [SELECT_DR] = {CAPTURE_DR, SELECT_IR},
    [CAPTURE_DR] = {SHIFT_DR, EXIT1_DR},
    [SHIFT_DR] = {SHIFT_DR, EXIT1_DR},
    [EXIT1_DR] = {PAUSE_DR, UPDATE_DR},
    [PAUSE_DR] = {PAUSE_DR, EXIT2_DR},
    [EXIT2_DR] = {SHIFT_DR, UPDATE_DR},
    [UPDATE_DR] = {IDLE, SELECT_DR},
    [SELECT_IR] = {CAPTURE_IR, RESET},
    [CAPTURE_IR] = {SHIFT_IR, EXIT1_IR},
    [SHIFT_IR] = {SHIFT_IR, EXIT1_IR},
    [EXIT1_IR] = {PAUSE_IR, UPDATE_IR},
    [PAUSE_IR] = {PAUSE_IR, EXIT2_IR},
    [EXIT2_IR] = {SHIFT_IR, UPDATE_IR},
    [UPDATE_IR] = {IDLE, SELECT_DR},
};

static const struct {
    unsigned instruction_bits, idcode_instruction;
} tap_kinds[TAP_COUNT] = {{4, 0xE}, {5, 0x01}};

void tap_reset(struct tap_chain *chain, const uint32_t *idcodes)
{
    *chain = (struct tap_chain){.idcodes = idcodes, .state = RESET};
}

static bool clock_one(struct tap_chain *chain, unsigned index, bool tdi)
{
    uint32_t *instruction = &chain->taps[index].instruction, *shifter = &chain->taps[index].shifter;
    unsigned *length = &chain->taps[index].length;
    bool identifies = *instruction == tap_kinds[index].idcode_instruction, tdo = true;
    if (chain->state == RESET) {
        *instruction = tap_kinds[index].idcode_instruction;
    } else if (chain->state == UPDATE_IR) {
        *instruction = *shifter;
    } else if (chain->state == CAPTURE_IR) {
        *shifter = 1;
        *length = tap_kinds[index].instruction_bits;
    } else if (chain->state == CAPTURE_DR) {
        *shifter = identifies ? chain->idcodes[index] : 0;
        *length = identifies ? 32 : 1;
    } else if (chain->state == SHIFT_DR || chain->state == SHIFT_IR) {
        tdo = *shifter & 1;
        *shifter = *shifter >> 1 | (uint32_t)tdi << (*length - 1);
    }
    return tdo;
}

bool tap_clock(struct tap_chain *chain, bool tms, bool tdi)
{
    bool tdo = clock_one(chain, 0, clock_one(chain, 1, tdi));
    chain->state = next_states[chain->state][tms];
    return tdo;
}
