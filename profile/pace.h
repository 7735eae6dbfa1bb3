/* pace.h: how much time one SWO sample stands for, as the period and the clock change.
 * The first samples weigh exactly 1, and so do all the others while nothing changes. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/event.h"

struct pp_pace {
    bool swo_running;
    uint32_t period_cycles; /* The latest that was not 0. */
    uint32_t clock_hz;
    double clock_error; /* As a fraction. */
    unsigned open_gap;
    bool gap_since_clock; /* Only then can a new clock be a real change, and not a better measurement. */

    bool has_samples, clock_changed;
    uint32_t first_period_cycles, first_clock_hz;
};

/* Takes a CLOCK, PERIOD, GAP_BEGIN or GAP_END event. */
void pp_pace_take(struct pp_pace *pace, const struct pp_event *event);

/* The same state, for a count that starts now. */
struct pp_pace pp_pace_restarted(const struct pp_pace *pace);

double pp_pace_weight(const struct pp_pace *pace);

/* The weight of a second; 0 if unknown. */
double pp_pace_weight_per_s(const struct pp_pace *pace);
