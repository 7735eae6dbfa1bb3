/* distribution.h: the extremes, mean and percentiles of any number of lengths, in fixed memory.
 * Start with one that is all zeros. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum {
    PP_DISTRIBUTION_STEP_BITS = 7, /* A percentile is exact below 256, and at most 1/128 high above. */
    PP_DISTRIBUTION_OCTAVES = 22,  /* Longer ones share the last bin. */
    PP_DISTRIBUTION_BINS = PP_DISTRIBUTION_OCTAVES << PP_DISTRIBUTION_STEP_BITS,
};

struct pp_distribution {
    uint64_t count, sum, least, most;
    uint64_t bins[PP_DISTRIBUTION_BINS];
};

void pp_distribution_add(struct pp_distribution *distribution, uint64_t value);

/* The greatest value that the bin can hold. */
uint64_t pp_distribution_bin_top(const struct pp_distribution *distribution, size_t bin);

/* The least value that `fraction` of them do not exceed; 0 if there are none. */
uint64_t pp_distribution_percentile(const struct pp_distribution *distribution, double fraction);
