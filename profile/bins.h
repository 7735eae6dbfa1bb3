/* bins.h: a sum over a run, kept in 32 to 64 equal parts, whose spread says how well a rate or mean is known.
 * Start with one that is all zeros. */
#pragma once
#include <stdint.h>

#include "profile/measure.h"

enum {
    PP_BINS = 64
};

struct pp_bins {
    double sums[PP_BINS];
    unsigned width_bits;
};

/* `position` is the time since the run began, in any unit. */
void pp_bins_add(struct pp_bins *bins, uint64_t position, double amount);

/* The time itself, up to `end`. */
struct pp_bins pp_bins_of_time(uint64_t end);

/* The sum of `parts` over that of `wholes`. */
struct pp_measure pp_bins_ratio(struct pp_bins parts, struct pp_bins wholes);
