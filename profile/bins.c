#include "profile/bins.h"

#include <math.h>

#include "profile/interval.h"

static void merge_neighbours(struct pp_bins *bins)
{
    for (size_t i = 0; i < PP_BINS; i++)
        bins->sums[i] = i < PP_BINS / 2 ? bins->sums[2 * i] + bins->sums[2 * i + 1] : 0;
    bins->width_bits++;
}

void pp_bins_add(struct pp_bins *bins, uint64_t position, double amount)
{
    while (position >> bins->width_bits >= PP_BINS)
        merge_neighbours(bins);
    bins->sums[position >> bins->width_bits] += amount;
}

struct pp_bins pp_bins_of_time(uint64_t end)
{
    struct pp_bins bins = {0};
    pp_bins_add(&bins, end, 0);
    double width = ldexp(1, (int)bins.width_bits);
    for (size_t i = 0; i < PP_BINS; i++)
        bins.sums[i] = fmin(fmax((double)end - (double)i * width, 0), width);
    return bins;
}

struct pp_measure pp_bins_ratio(struct pp_bins parts, struct pp_bins wholes)
{
    while (parts.width_bits != wholes.width_bits)
        merge_neighbours(parts.width_bits < wholes.width_bits ? &parts : &wholes);
    double part = 0, whole = 0, residuals[PP_BINS];
    for (size_t i = 0; i < PP_BINS; i++) {
        part += parts.sums[i];
        whole += wholes.sums[i];
    }
    struct pp_measure ratio = {.value = whole > 0 ? part / whole : 0};
    for (size_t i = 0; i < PP_BINS; i++)
        residuals[i] = parts.sums[i] - ratio.value * wholes.sums[i];
    double freedom, variance = pp_ratio_variance(residuals, wholes.sums, PP_BINS, &freedom);
    bool has_spread = freedom >= PP_LEAST_FREEDOM;
    ratio.freedom = has_spread ? freedom : 0;
    ratio.below = ratio.above =
        has_spread ? pp_student_from_normal(PP_Z_95, freedom) * sqrt(variance) : INFINITY;
    return ratio;
}
