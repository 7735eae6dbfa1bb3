#include "targets/cortex_m/swo_plan.h"

#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "targets/cortex_m/registers.h"

enum {
    SAMPLE_BITS = 5 * 10, /* A header and four address bytes, each with a start and a stop bit. */
    SHORT_TAP = 64,
    LONG_TAP = 1024,
    MOST_TAPS = 16,
    LONGEST_PERIOD = LONG_TAP * MOST_TAPS,
};

#define USUAL_LOAD 0.9 /* The rest is for sync packets, the firmware's prints, and error in the clock. */

bool pp_swo_plan_baud(uint32_t trace_hz, uint32_t most_baud, uint32_t *divider, uint32_t *baud, pp_error *err)
{
    double exact = (double)trace_hz / most_baud;
    *divider = (uint32_t)fmax(round(exact), ceil(exact / 1.02));
    if (*divider == 0 || *divider > TPIU_ACPR_LARGEST_DIVIDER)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "a %" PRIu32 " Hz trace clock cannot be divided down to %" PRIu32 " baud", trace_hz,
                       most_baud);
    *baud = trace_hz / *divider;
    /* Receivers are best at round rates, and the difference is within the clock's error. */
    if (*baud >= most_baud * 0.99)
        *baud = most_baud;
    return true;
}

uint32_t pp_swo_period_at_least(uint64_t cycles)
{
    uint64_t tap = cycles <= SHORT_TAP * MOST_TAPS ? SHORT_TAP : LONG_TAP;
    return (uint32_t)PP_MIN(PP_MAX((cycles + tap - 1) / tap, 1) * tap, LONGEST_PERIOD);
}

uint32_t pp_swo_least_baud(uint32_t core_hz)
{
    return (uint32_t)ceil((double)core_hz * SAMPLE_BITS / LONGEST_PERIOD / USUAL_LOAD);
}

bool pp_swo_plan_period(uint32_t core_hz, uint32_t baud, uint32_t *period_cycles, pp_error *err)
{
    if (baud < pp_swo_least_baud(core_hz))
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "%" PRIu32 " baud is too slow for a %.4g MHz core, whose fewest samples need %" PRIu32,
                       baud, core_hz / 1e6, pp_swo_least_baud(core_hz));
    *period_cycles =
        pp_swo_period_at_least((uint64_t)ceil((double)core_hz * SAMPLE_BITS / baud / USUAL_LOAD));
    return true;
}

uint32_t pp_swo_period_for_rate(uint32_t core_hz, uint32_t samples_per_s)
{
    double wanted = (double)core_hz / samples_per_s;
    uint32_t best = SHORT_TAP;
    for (uint32_t period = SHORT_TAP; period < LONGEST_PERIOD;) {
        period = pp_swo_period_at_least(period + 1);
        if (fabs(log(period / wanted)) < fabs(log(best / wanted)))
            best = period;
    }
    return best;
}

uint32_t pp_swo_period_bits(uint32_t period_cycles)
{
    if (period_cycles <= SHORT_TAP * MOST_TAPS)
        return DWT_CTRL_POSTPRESET(period_cycles / SHORT_TAP);
    return DWT_CTRL_POSTPRESET(period_cycles / LONG_TAP) | DWT_CTRL_CYCTAP;
}

double pp_swo_link_load(uint32_t core_hz, uint32_t baud, uint32_t period_cycles)
{
    return (double)core_hz * SAMPLE_BITS / period_cycles / baud;
}
