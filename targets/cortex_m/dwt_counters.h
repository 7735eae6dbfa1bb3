/* dwt_counters.h: the DWT's five 8-bit counters. They wrap far too fast to be read, so the SWO packet that
 * each sends as it wraps is counted instead (Armv7-M ARM, C1.8 and D4.3). */
#pragma once
#include "targets/cortex_m/features.h"
#include "targets/cortex_m/swo_stream.h"
#include "targets/counters/engine.h"

enum {
    PP_DWT_COUNTERS = 5,
    PP_DWT_ALL = (1 << PP_DWT_COUNTERS) - 1, /* A set has a bit for each, as in their packet. */
    PP_DWT_STEP = 256,
};

/* Start with one that is all zeros, and call pp_dwt_counters_init. It must not move. */
struct pp_dwt_counters {
    struct pp_attachment *attachment;
    struct pp_run_context run;
    struct pp_features no_features;
    struct pp_swo_stream stream;
    uint32_t running;     /* The set that is counting. */
    uint64_t switched_ns; /* When they were last started or stopped. */
    uint64_t wraps[PP_DWT_COUNTERS];

    bool missed; /* Packets may have been lost since this was last cleared. */
    bool silent; /* Not even sync packets come. */
    uint64_t heard_bytes, unheard_cycles;
};

void pp_dwt_counters_init(struct pp_dwt_counters *dwt, struct pp_attachment *attachment,
                          struct pp_core *core);

/* Why they cannot be counted, as a clause; left empty if nothing is known against it. */
bool pp_dwt_counters_find_obstacle(struct pp_dwt_counters *dwt, char obstacle[PP_REASON_SIZE], pp_error *err);

/* Sets SWO up, and shows with some PC samples that it works, since silence could not be told from a count of
 * 0. PP_E_UNSUPPORTED, with the reason, if it does not. */
bool pp_dwt_counters_connect(struct pp_dwt_counters *dwt, pp_error *err);

/* Each sets `*cycles` to CYCCNT at that moment. Stopping also waits for the last packets. */
bool pp_dwt_counters_start(struct pp_dwt_counters *dwt, uint32_t set, uint32_t *cycles, pp_error *err);
bool pp_dwt_counters_stop(struct pp_dwt_counters *dwt, uint32_t *cycles, pp_error *err);

bool pp_dwt_counters_drain(struct pp_dwt_counters *dwt, pp_error *err);

/* After `cycles` more: sets `*trouble`, and its `cause`, if the link or the counters must be set up again. */
bool pp_dwt_counters_check(struct pp_dwt_counters *dwt, uint32_t cycles, enum pp_warning *trouble,
                           char cause[PP_REASON_SIZE], pp_error *err);

bool pp_dwt_counters_disconnect(struct pp_dwt_counters *dwt, pp_error *err);
void pp_dwt_counters_free(struct pp_dwt_counters *dwt);
