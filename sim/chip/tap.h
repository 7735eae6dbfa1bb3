/* tap.h: an STM32's two JTAG TAPs, with IDCODE and BYPASS only (IEEE 1149.1; RM0008, 31.5).
 * TDI enters the boundary scan TAP, and TDO leaves the debug port's. */
#pragma once
#include "sim/support.h"

enum {
    TAP_COUNT = 2
};

enum tap_state {
    TAP_RESET,
    TAP_IDLE,
    TAP_SELECT_DR,
    TAP_CAPTURE_DR,
    TAP_SHIFT_DR,
    TAP_EXIT1_DR,
    TAP_PAUSE_DR,
    TAP_EXIT2_DR,
    TAP_UPDATE_DR,
    TAP_SELECT_IR,
    TAP_CAPTURE_IR,
    TAP_SHIFT_IR,
    TAP_EXIT1_IR,
    TAP_PAUSE_IR,
    TAP_EXIT2_IR,
    TAP_UPDATE_IR
};

struct tap_chain {
    const uint32_t *idcodes;
    enum tap_state state;
    struct {
        uint32_t instruction, shifter;
        unsigned length;
    } taps[TAP_COUNT];
};

/* The controller that every TAP has. */
enum tap_state tap_next_state(enum tap_state state, bool tms);

void tap_reset(struct tap_chain *chain, const uint32_t *idcodes);
/* One rising edge. Returns TDO as it was before the edge. */
bool tap_clock(struct tap_chain *chain, bool tms, bool tdi);
