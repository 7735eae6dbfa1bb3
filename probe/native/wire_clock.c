#include "probe/native/wire_clock.h"

#include "base/array.h"

enum {
    CORE_CYCLES_PER_CLOCK = 6,
    UNKNOWN_CORE_HZ = 24000000,
    FASTEST_HZ = 50000000,
    WINDOW_WORDS = 2000,
    MOST_ERRORS = 3,
    MOST_ERRORS_WHEN_SLOW = 40, /* Below the first clock, the wire's speed is seldom the cause. */
};

/* Probes divide round clocks, so a core measured at 71.9 MHz must get 12 MHz, and not a hair less. */
static uint32_t round_clock(uint32_t hz)
{
    uint32_t unit = 1;
    for (hz += hz / 50; hz / unit >= 100;)
        unit *= 10;
    return hz / unit * unit;
}

uint32_t pp_wire_clock_wish(struct pp_wire_clock *clock, uint32_t core_hz)
{
    uint32_t hz = round_clock((core_hz ? core_hz : UNKNOWN_CORE_HZ) / CORE_CYCLES_PER_CLOCK);
    hz = PP_MIN(PP_MAX(hz, PP_WIRE_LEAST_HZ), FASTEST_HZ);
    uint32_t former_hz = clock->wished_hz;
    if (clock->fixed || (hz > former_hz - former_hz / 10 && hz < former_hz + former_hz / 10))
        return 0;
    clock->wished_hz = hz;
    return clock->ceiling_hz ? PP_MIN(hz, clock->ceiling_hz) : hz;
}

uint32_t pp_wire_clock_back_off(struct pp_wire_clock *clock, uint32_t failed_hz)
{
    if (clock->fixed || failed_hz <= PP_WIRE_LEAST_HZ)
        return 0;
    uint32_t least_hz = failed_hz > PP_WIRE_FIRST_HZ ? PP_WIRE_FIRST_HZ : PP_WIRE_LEAST_HZ;
    clock->ceiling_hz = PP_MAX(failed_hz / 3 * 2, least_hz);
    clock->words = clock->errors = 0;
    return clock->ceiling_hz;
}

bool pp_wire_clock_count(struct pp_wire_clock *clock, size_t words, size_t errors)
{
    clock->words += words;
    clock->errors += errors;
    bool too_many = clock->errors > (clock->hz > PP_WIRE_FIRST_HZ ? MOST_ERRORS : MOST_ERRORS_WHEN_SLOW);
    if (too_many || clock->words >= WINDOW_WORDS)
        clock->words = clock->errors = 0;
    return too_many;
}
