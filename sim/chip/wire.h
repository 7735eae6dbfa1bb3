/* wire.h: the debug pins, one clock at a time: SWD's packets, and the sequences that switch between JTAG,
 * SWD and the dormant state (ADIv5.2, B4 and B5). */
#pragma once
#include "sim/chip/dap.h"
#include "sim/chip/face.h"
#include "sim/chip/tap.h"

/* What the probe does with SWDIO. The line has a pull-up. */
enum drive {
    DRIVE_LOW,
    DRIVE_HIGH,
    DRIVE_OFF
};

struct wire {
    struct dap *daps; /* one for each debug port */
    uint32_t hz;
    bool tdi;
    bool swdio; /* what the chip puts out after the last rising edge */
    bool tdo;   /* as it was before that edge */

    uint64_t clocks; /* that the chip's time has still to catch up with */
    unsigned power_on;
    bool connected;
    enum wire_mode mode;
    uint64_t history[2]; /* the last 128 bits, the newest on top of [0] */
    uint64_t ones, since_line_reset, since_alert;
    struct tap_chain taps;

    enum {
        SWD_LOCKED_OUT,
        SWD_AFTER_RESET,
        SWD_IDLE,
        SWD_REQUEST,
        SWD_ANSWER,
        SWD_WRITE_DATA
    } phase;
    struct dap *selected; /* or NULL */
    bool first_request, selecting, write_follows, write_accepted, write_due;
    unsigned request, count;
    uint64_t shifter;
};

/* Let the time of the clocks so far pass, and notice a power cycle. Call it before and after a burst. */
void wire_settle(struct wire *wire);
void wire_reset_taps(struct wire *wire);
void wire_clock(struct wire *wire, enum drive drive);

/* Up to 64 clocks, lowest bit first. The probe samples before each rising edge. */
void wire_write(struct wire *wire, uint64_t bits, unsigned count);
uint64_t wire_read(struct wire *wire, unsigned count);
