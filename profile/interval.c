#include "profile/interval.h"

#include <math.h>

double pp_ratio_variance(const double *residuals, const double *wholes, size_t count, double *freedom)
{
    double whole = 0, whole_squares = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        whole += wholes[i];
        whole_squares += wholes[i] * wholes[i];
        squares += residuals[i] * residuals[i];
    }
    /* Stretches of unequal size count as fewer equal ones. */
    double stretches = whole > 0 ? whole * whole / whole_squares : 1;
    *freedom = stretches - 1;
    return *freedom > 0 ? squares / (whole * whole) * stretches / *freedom : 0;
}

struct pp_spread pp_spread_of(const struct pp_series *series)
{
    double part = 0, whole = 0;
    for (size_t i = 0; i < series->count; i++) {
        part += series->part[i];
        whole += series->whole[i];
    }
    struct pp_spread spread = {.dispersion = 1, .samples = series->samples};
    if (whole <= 0 || series->samples <= 0)
        return spread;
    spread.share = fmin(part / whole, 1);

    double residuals[PP_MAX_STRETCHES + 1] = {0};
    for (size_t i = 0; i < series->count; i++)
        residuals[i] = series->part[i] - spread.share * series->whole[i];
    double variance = pp_ratio_variance(residuals, series->whole, series->count, &spread.freedom);
    double binomial_variance = spread.share * (1 - spread.share) / series->samples;
    if (spread.freedom >= 0.5 && binomial_variance > 0)
        spread.dispersion = variance / binomial_variance;
    else
        spread.freedom = 0;
    return spread;
}

/* Wallace's approximation links t and the normal deviate by this factor. */
static double wallace_factor(double freedom)
{
    return (8 * freedom + 1) / (8 * freedom + 3);
}

double pp_normal_from_student(double t, double freedom)
{
    return freedom > 0 ? wallace_factor(freedom) * sqrt(freedom * log1p(t * t / freedom)) : 0;
}

double pp_student_from_normal(double deviate, double freedom)
{
    double scaled = deviate / wallace_factor(freedom);
    return sqrt(freedom * expm1(scaled * scaled / freedom));
}

double pp_effective_samples(const struct pp_spread *spread)
{
    if (spread->freedom <= 0)
        return spread->samples;
    double t = pp_student_from_normal(PP_Z_95, fmax(spread->freedom, PP_LEAST_FREEDOM));
    return spread->samples / fmax(1, spread->dispersion * t * t / (PP_Z_95 * PP_Z_95));
}

struct pp_share pp_binomial_interval(double share, double samples)
{
    share = fmin(fmax(share, 0), 1);
    if (samples <= 0)
        return (struct pp_share){share, 0, 1};
    double pull = PP_Z_95 * PP_Z_95 / samples;
    double centre = (share + pull / 2) / (1 + pull);
    double half_width = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (struct pp_share){
        .value = share,
        .low = share > 0 ? fmin(fmax(centre - half_width, 0), share) : 0,
        .high = fmax(fmin(centre + half_width, 1), share),
    };
}

struct pp_share pp_widened(struct pp_share share, double below, double above)
{
    return (struct pp_share){share.value, fmax(share.low - below, 0), fmin(share.high + above, 1)};
}

/* Wilson and Hilferty's cube root. */
double pp_normal_from_chi_squared(double chi_squared, double freedom)
{
    double variance = 2 / (9 * freedom);
    return (cbrt(chi_squared / freedom) - 1 + variance) / sqrt(variance);
}

double pp_two_sided_chance(double deviate)
{
    return erfc(fmax(deviate, 0) / M_SQRT2);
}

static double deviance_term(double seen, double expected)
{
    return seen > 0 && expected > 0 ? 2 * seen * log(seen / expected) : 0;
}

double pp_split_deviance(double a, double b, double a_fraction)
{
    return fmax(deviance_term(a, (a + b) * a_fraction) + deviance_term(b, (a + b) * (1 - a_fraction)), 0);
}
