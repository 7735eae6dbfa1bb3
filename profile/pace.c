#include "profile/pace.h"

#include <math.h>

/* Two measurements of one clock can differ by this much, beyond their stated errors. */
static const double SAME_CLOCK_TOLERANCE = 0.02;

static void take_clock(struct pp_pace *pace, uint32_t clock_hz, double error)
{
    if (pace->gap_since_clock && pace->has_samples && pace->clock_hz) {
        double change = fabs((double)clock_hz / pace->clock_hz - 1);
        pace->clock_changed |= change > SAME_CLOCK_TOLERANCE + error + pace->clock_error;
    }
    pace->gap_since_clock = pace->open_gap != 0;
    pace->clock_hz = clock_hz;
    pace->clock_error = error;
    if (!pace->clock_changed)
        pace->first_clock_hz = clock_hz;
}

static void take_period(struct pp_pace *pace, uint32_t period_cycles)
{
    pace->swo_running = period_cycles != 0;
    if (!pace->swo_running)
        return;
    pace->period_cycles = period_cycles;
    if (!pace->has_samples || !pace->first_period_cycles)
        pace->first_period_cycles = period_cycles;
}

void pp_pace_take(struct pp_pace *pace, const struct pp_event *event)
{
    if (event->kind == PP_EVENT_CLOCK && event->value) {
        take_clock(pace, event->value, event->detail / 1e4);
    } else if (event->kind == PP_EVENT_CLOCK && !pace->has_samples) {
        pace->clock_hz = pace->first_clock_hz = 0;
    } else if (event->kind == PP_EVENT_PERIOD) {
        take_period(pace, event->value);
    } else if (event->kind == PP_EVENT_GAP_BEGIN) {
        pace->open_gap = event->detail ? event->detail : PP_GAP_NOT_RECORDED;
        pace->gap_since_clock = true;
    } else if (event->kind == PP_EVENT_GAP_END) {
        pace->open_gap = 0;
    }
}

struct pp_pace pp_pace_restarted(const struct pp_pace *pace)
{
    struct pp_pace restarted = *pace;
    restarted.has_samples = false;
    restarted.clock_changed = false;
    restarted.first_period_cycles = pace->period_cycles;
    restarted.first_clock_hz = pace->clock_hz;
    return restarted;
}

double pp_pace_weight(const struct pp_pace *pace)
{
    double weight = pace->first_period_cycles ? (double)pace->period_cycles / pace->first_period_cycles : 1;
    return pace->clock_changed ? weight * pace->first_clock_hz / pace->clock_hz : weight;
}

double pp_pace_weight_per_s(const struct pp_pace *pace)
{
    return pace->first_period_cycles ? (double)pace->first_clock_hz / pace->first_period_cycles : 0;
}
