/* jtagc.h: the chip's JTAG controller, clock by clock, and its hand-over of the port to a core's OnCE. */
#pragma once
#include "sim/chip/tap.h"
#include "sim/e200/once.h"

struct mpc;

struct jtagc {
    enum tap_state state;
    unsigned instruction;
    struct z7 *owner; /* or NULL while the controller has the port */
    bool paused;      /* This data scan has been through Pause-DR. */
    struct scan scan;
    uint64_t tms_history; /* the newest on top */
};

void jtagc_reset(struct mpc *chip);
bool jtagc_tdo(const struct mpc *chip);
void jtagc_clock(struct mpc *chip, bool tms, bool tdi);
