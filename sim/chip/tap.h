/* tap.h: an STM32's two JTAG TAPs, with IDCODE and BYPASS only (IEEE 1149.1; RM0008, 31.5).
 * TDI enters the boundary scan TAP, and TDO leaves the debug port's. */
#pragma once
#include "sim/support.h"

enum {
    TAP_COUNT = 2
};

struct tap_chain {
    const uint32_t *idcodes;
    unsigned state;
    struct {
        uint32_t instruction, shifter;
        unsigned length;
    } taps[TAP_COUNT];
};

void tap_reset(struct tap_chain *chain, const uint32_t *idcodes);
/* One rising edge. Returns TDO as it was before the edge. */
bool tap_clock(struct tap_chain *chain, bool tms, bool tdi);
