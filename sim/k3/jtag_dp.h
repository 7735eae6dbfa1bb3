/* jtag_dp.h: the JTAG-DP, one clock at a time (ADIv5, B3). */
#pragma once
#include "sim/chip/tap.h"
#include "sim/guest.h"

struct jtag_dp {
    enum tap_state state;
    unsigned instruction, length;
    uint64_t shifter;
    uint32_t ctrl_stat, select, result;
    double busy_until_ns;
    uint32_t transfers_since_wait;
    bool stalled; /* by the fault swd-wait */
    bool waited;  /* This scan captured WAIT, so its request is dropped. */
};

bool jtag_dp_tdo(const struct guest *guest);
void jtag_dp_clock(struct guest *guest, bool tms, bool tdi);
void jtag_dp_reset_tap(struct guest *guest);
