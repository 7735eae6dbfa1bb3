/* swd_shifter.h: SWD transfers on a probe that only shifts prepared bits, and so cannot react to WAIT.
 *
 * With overrun detection on, the debug port refuses everything after a WAIT until ABORT is written. The
 * shifter writes it and takes up where the WAIT fell. */
#pragma once
#include "probe/adi/swd_engine.h"

struct pp_swd_shifter {
    void *context;
    /* A bit of `driven` is 1 where the probe drives the line. */
    bool (*shift)(void *context, const uint8_t *driven, const uint8_t *out, uint8_t *in, size_t bits,
                  pp_error *err);
    size_t most_bytes; /* In one shift: from PP_SWD_WAKE_BYTES to PP_SWD_BATCH_BYTES. */

    size_t wary_for;  /* Transfers for which another WAIT is expected. */
    bool brings_data; /* The shift under way reads an access port, so `in` may hold the firmware. */
    struct pp_swd_batch batch;
    uint8_t in[PP_SWD_BATCH_BYTES];
    uint8_t roles[PP_SWD_BATCH_BYTES * 8 / PP_SWD_TRANSFER_BITS];
};

/* Sets up an engine that works through the shifter, whose first three members the caller fills in. */
void pp_swd_shifter_drive(struct pp_swd_shifter *shifter, struct pp_swd_engine *swd);
