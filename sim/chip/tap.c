#include "sim/chip/tap.h"

static const uint8_t next_states[][2] = {
    [TAP_RESET] = {TAP_IDLE, TAP_RESET},
    [TAP_IDLE] = {TAP_IDLE, TAP_SELECT_DR},
    [TAP_SELECT_DR] = {TAP_CAPTURE_DR, TAP_SELECT_IR},
    [TAP_CAPTURE_DR] = {TAP_SHIFT_DR, TAP_EXIT1_DR},
    [TAP_SHIFT_DR] = {TAP_SHIFT_DR, TAP_EXIT1_DR},
    [TAP_EXIT1_DR] = {TAP_PAUSE_DR, TAP_UPDATE_DR},
    [TAP_PAUSE_DR] = {TAP_PAUSE_DR, TAP_EXIT2_DR},
    [TAP_EXIT2_DR] = {TAP_SHIFT_DR, TAP_UPDATE_DR},
    [TAP_UPDATE_DR] = {TAP_IDLE, TAP_SELECT_DR},
    [TAP_SELECT_IR] = {TAP_CAPTURE_IR, TAP_RESET},
    [TAP_CAPTURE_IR] = {TAP_SHIFT_IR, TAP_EXIT1_IR},
    [TAP_SHIFT_IR] = {TAP_SHIFT_IR, TAP_EXIT1_IR},
    [TAP_EXIT1_IR] = {TAP_PAUSE_IR, TAP_UPDATE_IR},
    [TAP_PAUSE_IR] = {TAP_PAUSE_IR, TAP_EXIT2_IR},
    [TAP_EXIT2_IR] = {TAP_SHIFT_IR, TAP_UPDATE_IR},
    [TAP_UPDATE_IR] = {TAP_IDLE, TAP_SELECT_DR},
};

static const struct {
    unsigned instruction_bits, idcode_instruction;
} tap_kinds[TAP_COUNT] = {{4, 0xE}, {5, 0x01}};

enum tap_state tap_next_state(enum tap_state state, bool tms)
{
    return next_states[state][tms];
}

void tap_reset(struct tap_chain *chain, const uint32_t *idcodes)
{
    *chain = (struct tap_chain){.idcodes = idcodes, .state = TAP_RESET};
}

static bool clock_one(struct tap_chain *chain, unsigned index, bool tdi)
{
    uint32_t *instruction = &chain->taps[index].instruction, *shifter = &chain->taps[index].shifter;
    unsigned *length = &chain->taps[index].length;
    bool identifies = *instruction == tap_kinds[index].idcode_instruction, tdo = true;
    if (chain->state == TAP_RESET) {
        *instruction = tap_kinds[index].idcode_instruction;
    } else if (chain->state == TAP_UPDATE_IR) {
        *instruction = *shifter;
    } else if (chain->state == TAP_CAPTURE_IR) {
        *shifter = 1;
        *length = tap_kinds[index].instruction_bits;
    } else if (chain->state == TAP_CAPTURE_DR) {
        *shifter = identifies ? chain->idcodes[index] : 0;
        *length = identifies ? 32 : 1;
    } else if (chain->state == TAP_SHIFT_DR || chain->state == TAP_SHIFT_IR) {
        tdo = *shifter & 1;
        *shifter = *shifter >> 1 | (uint32_t)tdi << (*length - 1);
    }
    return tdo;
}

bool tap_clock(struct tap_chain *chain, bool tms, bool tdi)
{
    bool tdo = clock_one(chain, 0, clock_one(chain, 1, tdi));
    chain->state = tap_next_state(chain->state, tms);
    return tdo;
}
