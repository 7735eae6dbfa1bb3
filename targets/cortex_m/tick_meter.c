#include "targets/cortex_m/tick_meter.h"

#include <math.h>

#define SLOWEST_TICK_HZ 0.5
#define FASTEST_TICK_HZ 2500.0 /* The host cannot time a read well enough for more. */
#define SEARCH_STEP 0.002
#define LONGEST_SPAN_S 10.0 /* The search takes time in proportion. */

/* Chance gives unrelated readings this much at one frequency in a hundred million. */
#define LEAST_COHERENCE 0.45

static double seconds_at(const struct pp_tick_meter *meter, size_t index)
{
    return (double)(meter->readings[index].time_ns - meter->readings[0].time_ns) / 1e9;
}

/* 1 if a counter that reloads at `tick_hz` explains every reading, and near 0 if it explains none. */
static double coherence(const struct pp_tick_meter *meter, double counts_per_tick, double tick_hz)
{
    double across = 0;
    double along = 0;
    for (size_t i = 0; i < meter->count; i++) {
        double turns = meter->readings[i].value / counts_per_tick + tick_hz * seconds_at(meter, i);
        float angle = (float)(2 * M_PI * (turns - floor(turns)));
        across += sinf(angle);
        along += cosf(angle);
    }
    return hypot(across, along) / (double)meter->count;
}

static double find_rate(const struct pp_tick_meter *meter, double counts_per_tick)
{
    double span_s = seconds_at(meter, meter->count - 1);
    if (span_s <= 0 || span_s > LONGEST_SPAN_S)
        return 0;
    /* A counter that stands still lines up at 0 Hz, and at the rate of the host's own ticks. */
    double best = fmax(LEAST_COHERENCE, coherence(meter, counts_per_tick, 0));
    double best_hz = 0;
    double tick_hz = SLOWEST_TICK_HZ;
    while (tick_hz < FASTEST_TICK_HZ) {
        double fit = coherence(meter, counts_per_tick, tick_hz);
        if (fit > best) {
            best = fit;
            best_hz = tick_hz;
        }
        tick_hz += fmin(tick_hz * SEARCH_STEP, 0.25 / span_s);
    }
    return best_hz * counts_per_tick;
}

bool pp_tick_meter_wants_readings(const struct pp_tick_meter *meter)
{
    return meter->counts_per_s <= 0;
}

double pp_tick_meter_candidate_hz(const struct pp_tick_meter *meter, unsigned index)
{
    return index == 0 ? meter->counts_per_s : index == 1 ? 8 * meter->counts_per_s : 0;
}

void pp_tick_meter_add(struct pp_tick_meter *meter, struct pp_tick_reading reading, uint32_t reload)
{
    if (!pp_tick_meter_wants_readings(meter))
        return;
    meter->readings[meter->count++] = reading;
    if (meter->count < PP_TICK_READINGS)
        return;
    meter->counts_per_s = reload ? find_rate(meter, reload + 1.0) : 0;
    meter->count = 0;
}
