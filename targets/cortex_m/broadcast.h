/* broadcast.h: SWO for a receiver that probeprof does not hear, such as a logic analyser. */
#pragma once
#include "symbols/symbols.h"
#include "targets/cortex_m/core.h"
#include "targets/feature_request.h"

struct pp_broadcast_request {
    bool manchester;
    uint32_t clock_hz, baud, samples_per_s; /* 0 for each: measured or chosen. `baud` is an upper limit. */
    struct pp_feature_request features;
    struct pp_symbols *symbols; /* May be NULL. */
    bool (*interrupted)(void);
};

struct pp_broadcast {
    uint32_t clock_hz;
    double clock_uncertainty; /* As a fraction; 0 if the clock was given. */
    double baud;              /* Bits a second. */
    uint32_t period_cycles;   /* 0 if the link has no room for samples beside the exceptions. */
};

/* Measures the clock and starts the trace. Warnings go to the core's notes. Detaching the core then leaves
 * the trace on, and its journal on disk for the next run to undo. */
bool pp_broadcast_start(struct pp_core *core, const struct pp_broadcast_request *request,
                        struct pp_broadcast *broadcast, pp_error *err);

/* Whether the DWT sends PC samples, whoever asked for them. */
bool pp_broadcast_is_on(struct pp_core *core, bool *is_on, pp_error *err);
