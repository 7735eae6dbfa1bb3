/* clock_meter.h: the core clock, from a cycle counter that runs steadily and the host's clock.
 *
 * The counter is read at some moment within a round trip, so two readings bound the rate from both sides. A
 * slow or stalled host therefore only widens the bounds, and is never taken for a change of clock. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_cycle_reading {
    uint64_t before_ns, after_ns;
    uint64_t cycles;
};

struct pp_clock_estimate {
    double hz;          /* 0 if unknown. */
    double uncertainty; /* Either way, as a fraction. */
};

/* Start with one that is all zeros. */
struct pp_clock_meter {
    struct pp_clock_estimate estimate;
    struct pp_cycle_reading first, recent[8];
    size_t count; /* Readings since the first. */
};

/* Returns false, and leaves the meter as it was, if the reading contradicts the estimate. */
bool pp_clock_meter_add(struct pp_clock_meter *meter, struct pp_cycle_reading reading);

/* The counter has paused or jumped: keeps the estimate, and compares nothing across this moment. */
void pp_clock_meter_break(struct pp_clock_meter *meter);
