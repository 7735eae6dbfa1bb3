#include "targets/cortex_m/clock_meter.h"

#include <math.h>

#include "base/array.h"

#define DRIFT 0.015 /* An RC oscillator wanders by about 1%, which is no change of clock. */

struct bounds {
    double least_hz, most_hz, middle_hz;
};

static struct bounds rate_between(const struct pp_cycle_reading *early, const struct pp_cycle_reading *late)
{
    double cycle_ns = (double)(late->cycles - early->cycles) * 1e9;
    double longest_ns = (double)(late->after_ns - early->before_ns);
    double shortest_ns = (double)(late->before_ns - early->after_ns);
    if (late->before_ns <= early->after_ns)
        return (struct bounds){0, INFINITY, 0};
    return (struct bounds){cycle_ns / longest_ns, cycle_ns / shortest_ns,
                           2 * cycle_ns / (longest_ns + shortest_ns)};
}

static bool contradicts(struct pp_clock_estimate estimate, struct bounds bounds)
{
    double margin = estimate.uncertainty + DRIFT;
    return estimate.hz > 0 &&
           (bounds.least_hz > estimate.hz * (1 + margin) || bounds.most_hz < estimate.hz * (1 - margin));
}

static void refine(struct pp_clock_estimate *estimate, struct bounds bounds)
{
    if (bounds.middle_hz <= 0)
        return;
    double uncertainty = bounds.most_hz / bounds.middle_hz - 1;
    if (estimate->hz <= 0 || uncertainty < estimate->uncertainty)
        *estimate = (struct pp_clock_estimate){bounds.middle_hz, uncertainty};
}

bool pp_clock_meter_add(struct pp_clock_meter *meter, struct pp_cycle_reading reading)
{
    if (meter->count == 0)
        meter->first = reading;
    struct pp_clock_estimate refined = meter->estimate;
    size_t recent_count = PP_MIN(meter->count, PP_COUNT(meter->recent));
    for (size_t i = 0; i <= recent_count; i++) {
        struct bounds bounds = rate_between(i < recent_count ? &meter->recent[i] : &meter->first, &reading);
        if (contradicts(meter->estimate, bounds))
            return false;
        refine(&refined, bounds);
    }
    meter->estimate = refined;

    /* Every long measurement starts from the first reading, so a sharper early one takes its place. */
    bool sharper =
        2 * (reading.after_ns - reading.before_ns) < meter->first.after_ns - meter->first.before_ns;
    if (sharper && meter->count < PP_COUNT(meter->recent))
        meter->first = reading;
    meter->recent[meter->count++ % PP_COUNT(meter->recent)] = reading;
    return true;
}

void pp_clock_meter_break(struct pp_clock_meter *meter)
{
    meter->count = 0;
}
