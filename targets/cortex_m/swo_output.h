/* swo_output.h: programming the path from the DWT, through the ITM and the TPIU, to the probe.
 * Each step fails with PP_E_UNSUPPORTED, and the reason, if this chip or probe cannot do it. */
#pragma once
#include "targets/cortex_m/core.h"

struct pp_swo_link {
    uint32_t baud; /* The receiver's. */
    uint32_t divider;
    bool framed;       /* The TPIU's formatter is on, and not ours to turn off. */
    bool borrowed_pin; /* The pin did not carry SWO before. */
    bool capturing;    /* The probe's receiver is running. */
};

/* Sets everything up but the samples themselves. `baud` is exact if the user asked for it, else an upper
 * limit. */
bool pp_swo_output_open(struct pp_core *core, uint32_t trace_hz, uint32_t baud, bool exact,
                        struct pp_swo_link *link, pp_error *err);

/* The same for a receiver that is not the probe. */
bool pp_swo_output_broadcast(struct pp_core *core, uint32_t divider, bool manchester, pp_error *err);

/* Turns on local timestamps, which count core cycles. Sets `*took` if the ITM has them. */
bool pp_swo_output_stamp(struct pp_core *core, bool *took, pp_error *err);

/* With a period of 0 only sync packets are sent. */
bool pp_swo_output_sample(struct pp_core *core, uint32_t period_cycles, pp_error *err);

/* Fails if the firmware has set the SWO pin up for something else. */
bool pp_swo_output_check_pin(struct pp_core *core, pp_error *err);
