/* capture_state.h: what capture.c, capture_sampling.c and capture_recovery.c share. */
#pragma once
#include "base/os/clock.h"
#include "targets/cortex_m/capture.h"
#include "targets/cortex_m/disruptions.h"
#include "targets/cortex_m/features.h"
#include "targets/cortex_m/swo_pilot.h"

#define GAP_INTERVAL (15 * PP_MS)
#define CLOCK_KNOWN 0.01

/* How much must be set up again when the gap is over. */
enum pp_damage {
    PP_DAMAGE_NONE,
    PP_DAMAGE_PAUSED, /* Nothing, but there may be new firmware. */
    PP_DAMAGE_SET_UP_LOST,
};

struct pp_capture {
    struct pp_run_context run;
    struct pp_capture *next;
    enum pp_method method;
    struct pp_poller poller;
    struct pp_clock_watch clock;
    struct pp_swo_pilot swo;
    struct pp_flash_check flash;
    struct pp_disruptions disruptions;
    enum pp_damage damage;
    bool prepared, follows;
    struct pp_features features;
    uint64_t next_review_ns;
    unsigned reviews, looks;
    unsigned tamperings, clock_changes; /* Since the last reset. */
    bool told_of_power, told_of_swo;
};

struct pp_look {
    uint64_t before_ns, after_ns;
    uint32_t cycle_count;
    bool trace_enabled;  /* If not, the DWT reads as anything. */
    enum pp_gap trouble; /* 0 if the core has run undisturbed since the last look. */
};

bool pp_capture_look(struct pp_capture *capture, struct pp_look *look, pp_error *err);

/* Opens a gap, and notes what must be set up again after it. */
void pp_capture_disrupt(struct pp_capture *capture, enum pp_gap cause);

/* Sets `*changed` to a register that no longer holds what we wrote, or to 0. */
bool pp_capture_find_tampering(struct pp_capture *capture, uint32_t *changed, pp_error *err);

bool pp_capture_tune_wire(struct pp_capture *capture, pp_error *err);

/* One step: the first while there is no damage, and the second while there is, as at the start. */
bool pp_capture_sample(struct pp_capture *capture, pp_error *err);
bool pp_capture_recover(struct pp_capture *capture, pp_error *err);
