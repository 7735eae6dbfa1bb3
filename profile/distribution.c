#include "profile/distribution.h"

#include <math.h>

#include "base/array.h"

enum {
    STEPS = 1 << PP_DISTRIBUTION_STEP_BITS,
    LAST_BIN = PP_DISTRIBUTION_BINS - 1,
};

static size_t bin_of(uint64_t value)
{
    unsigned shift = 63U - (unsigned)__builtin_clzll(value | STEPS) - PP_DISTRIBUTION_STEP_BITS;
    return (size_t)PP_MIN((uint64_t)shift * STEPS + (value >> shift), LAST_BIN);
}

uint64_t pp_distribution_bin_top(const struct pp_distribution *distribution, size_t bin)
{
    size_t shift = bin < STEPS ? 0 : bin / STEPS - 1;
    uint64_t top = ((uint64_t)(bin - shift * STEPS + 1) << shift) - 1;
    return bin == LAST_BIN ? distribution->most : PP_MIN(top, distribution->most);
}

void pp_distribution_add(struct pp_distribution *distribution, uint64_t value)
{
    distribution->least = distribution->count++ ? PP_MIN(distribution->least, value) : value;
    distribution->most = PP_MAX(distribution->most, value);
    distribution->sum += value;
    distribution->bins[bin_of(value)]++;
}

uint64_t pp_distribution_percentile(const struct pp_distribution *distribution, double fraction)
{
    uint64_t rank = (uint64_t)ceil(fraction * (double)distribution->count), seen = 0;
    for (size_t bin = bin_of(distribution->least); bin < LAST_BIN; bin++) {
        seen += distribution->bins[bin];
        if (seen >= rank)
            return pp_distribution_bin_top(distribution, bin);
    }
    return distribution->most;
}
