/* once.h: a core's OnCE controller, scan by scan. jtagc.h clocks it. */
#pragma once
#include "sim/e200/halt.h"

enum {
    ONCE_COMMAND_BITS = 10
};

/* What lies between TDI and TDO. */
struct scan {
    uint32_t words[CPUSCR_WORDS];
    unsigned length, shifted;
};

struct once {
    unsigned command;
    unsigned step_clocks;             /* until an injected instruction is over */
    unsigned fifo_reads, dbcnt_reads; /* since it was frozen */
    struct scan part;                 /* of CPUSCR, if it is being moved in several scans */
};

void once_reset(struct z7 *core);
uint32_t once_status(const struct z7 *core);
void once_command(struct z7 *core, unsigned command, unsigned bits_shifted);
void once_capture(struct z7 *core, struct scan *scan);
void once_update(struct z7 *core, const struct scan *scan);
