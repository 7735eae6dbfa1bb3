#include "profile/measure.h"

#include <math.h>

#include "profile/interval.h"

static const double FALSE_ALARM_CHANCE = 0.001;

/* Bonferroni's bound, which holds however the figures depend on each other. */
double pp_deviate_for(size_t figures)
{
    double chance = FALSE_ALARM_CHANCE / fmax((double)figures, 1), low = 0, high = 10;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        if (pp_two_sided_chance(middle) / 2 > chance)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* How much further than the 95% interval this one reaches. Student's t has long tails in a short run. */
static double stretch_factor(double deviate, double freedom)
{
    return freedom > 0 ? pp_student_from_normal(deviate, freedom) / pp_student_from_normal(PP_Z_95, freedom)
                       : deviate / PP_Z_95;
}

/* A small share's interval grows upwards faster than in proportion. So an end is taken for Wilson's, from
 * as many samples as would put it there. `reach` is negative for the lower end. */
static double stretched(const struct pp_measure *measure, double reach, double factor)
{
    double end = measure->value + reach, in_proportion = fabs(reach) * factor;
    if (!measure->is_share || !isfinite(reach) || reach == 0)
        return in_proportion;
    double room = reach < 0 ? measure->value : 1 - measure->value;
    double samples = PP_Z_95 * PP_Z_95 * end * (1 - end) / (reach * reach);
    struct pp_share wilson = pp_binomial_interval(measure->value, samples / (factor * factor));
    return fmin(fmax(in_proportion, reach < 0 ? wilson.value - wilson.low : wilson.high - wilson.value),
                room);
}

struct pp_range pp_measure_range(const struct pp_measure *measure, double deviate)
{
    double factor = stretch_factor(deviate, measure->freedom);
    double low = measure->value - stretched(measure, -measure->below, factor);
    return (struct pp_range){measure->value, isinf(low) ? low : fmax(low, 0),
                             measure->value + stretched(measure, measure->above, factor)};
}

/* Welch and Satterthwaite's approximation. */
static double joint_freedom(double reach_a, double freedom_a, double reach_b, double freedom_b)
{
    double a = reach_a * reach_a, b = reach_b * reach_b;
    double divisor = (freedom_a > 0 ? a * a / freedom_a : 0) + (freedom_b > 0 ? b * b / freedom_b : 0);
    return divisor > 0 && isfinite(divisor) ? (a + b) * (a + b) / divisor : 0;
}

/* Newcombe's way: a difference is overstated as far as one term may be lower and the other higher. */
static double joint_reach(const struct pp_measure *lower, const struct pp_measure *higher, double deviate)
{
    double freedom = joint_freedom(lower->below, lower->freedom, higher->above, higher->freedom);
    double factor = stretch_factor(deviate, freedom);
    return hypot(stretched(lower, -lower->below, factor), stretched(higher, higher->above, factor));
}

struct pp_range pp_measure_change(const struct pp_measure *before, const struct pp_measure *after,
                                  double deviate)
{
    double change = after->value - before->value;
    return (struct pp_range){change, change - joint_reach(after, before, deviate),
                             change + joint_reach(before, after, deviate)};
}
