/* comparators.h: data trace by the DWT's comparators (Armv7-M ARM, C1.8.2; Armv8-M ARM, B14.2). */
#pragma once
#include "targets/cortex_m/core.h"

enum {
    PP_TRACING_COMPARATORS = 4 /* A packet cannot name a later one. */
};

struct pp_data_trace {
    uint32_t address, size; /* 1, 2 or 4 bytes, aligned. */
    bool reads, writes;
    bool with_pc;
};

/* Takes one that nobody uses, until SWO closes. PP_E_UNSUPPORTED, with nothing changed, if there is none. */
bool pp_comparator_take(struct pp_core *core, const struct pp_data_trace *trace, unsigned *comparator,
                        pp_error *err);
