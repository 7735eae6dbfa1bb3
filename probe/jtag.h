/* jtag.h: whole JTAG scans, on a probe that was opened with `jtag_only`. The chain has one TAP. */
#pragma once
#include "probe/probe.h"

enum {
    PP_JTAG_MOST_WORDS = 6,
};

/* Each begins and ends in Run-Test/Idle. Only PP_JTAG_DR_PAUSED passes through a Pause state. */
enum pp_jtag_move {
    PP_JTAG_IR,
    PP_JTAG_DR,
    PP_JTAG_DR_PAUSED,
    PP_JTAG_IDLE,  /* For `bits` clocks. One is enough to leave Test-Logic-Reset. */
    PP_JTAG_RESET, /* Through Test-Logic-Reset, from any state. */
};

struct pp_jtag_scan {
    enum pp_jtag_move move;
    unsigned bits;
    uint32_t words[PP_JTAG_MOST_WORDS]; /* What goes in, first word first; then what came out. */
};

/* Whether this is a server that makes the scans itself. It does not tell what an IR scan captured, takes only
 * the IR length that it was configured with, and has reset the TAP on starting. */
static inline bool pp_jtag_is_served(const struct pp_probe *probe)
{
    return !probe->ops->jtag_shift;
}

/* Makes the scans in one request. */
bool pp_jtag_run(struct pp_probe *probe, struct pp_jtag_scan *scans, size_t count, pp_error *err);
