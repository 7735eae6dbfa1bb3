/* An engine controller's jobs, each slow in its own way. */
#include "e200.h"

enum {
    MAP_CELLS = 8192, /* eight times the data cache */
    KNOCK_TAPS = 16,
    CYLINDERS = 6
};

static uint32_t fuel_map[MAP_CELLS];
static int32_t knock_window[KNOCK_TAPS];
static volatile uint32_t pulse_widths[CYLINDERS];

static inline uint32_t next_random(uint32_t x)
{
    x ^= x << 13;
    x ^= x >> 17;
    return x ^ x << 5;
}

/* Divides. */
KEEP uint32_t read_sensors(uint32_t seed)
{
    for (uint32_t channel = 3; channel < 19; channel++)
        seed = next_random(seed) + seed / (channel + (seed & 7));
    return seed | 1;
}

/* Walks the map by columns, so that every cell is in another line. */
KEEP uint32_t lookup_fuel_map(uint32_t seed, uint32_t cells)
{
    uint32_t at = seed, sum = 0;
    for (uint32_t i = 0; i < cells; i++) {
        at = (at + 136) % MAP_CELLS;
        sum += fuel_map[at];
        if (i % 4 == 0)
            fuel_map[at] = sum + i; /* the learnt trim */
    }
    return sum;
}

/* Multiplies, on data that stays in the cache. */
KEEP uint32_t filter_knock(uint32_t seed, uint32_t samples)
{
    static const int32_t taps[KNOCK_TAPS] = {3,   -7,  12,  -25, 44,  -81, 160, 512,
                                             512, 160, -81, 44,  -25, 12,  -7,  3};
    uint32_t energy = 0;
    for (uint32_t i = 0; i < samples; i++) {
        int32_t sum = 0;
        seed = next_random(seed);
        knock_window[i % KNOCK_TAPS] = (int16_t)seed;
#pragma GCC unroll 16
        for (uint32_t tap = 0; tap < KNOCK_TAPS; tap++)
            sum += taps[tap] * knock_window[tap];
        energy += (uint32_t)sum / (i + 1);
    }
    return energy;
}

KEEP static uint32_t handle_torque_request(uint32_t frame)
{
    return frame >> 8 & 0x3FF;
}

KEEP static uint32_t handle_gear_change(uint32_t frame)
{
    return frame >> 20 & 7;
}

/* Branches that cannot be predicted. */
KEEP uint32_t decode_can_frames(uint32_t seed, uint32_t frames)
{
    uint32_t demand = 0;
    for (uint32_t i = 0; i < frames; i++) {
        seed = next_random(seed);
        if (seed & 0x100)
            demand += handle_torque_request(seed);
        else if (seed & 0x2000)
            demand ^= handle_gear_change(seed);
    }
    return demand;
}

/* A row of checks, longer than the instruction cache. */
KEEP uint32_t run_diagnostics(uint32_t seed)
{
#pragma GCC unroll 160
    for (uint32_t check = 0; check < 160; check++) {
        seed = next_random(seed) + check;
        if (__builtin_expect(seed == 0, 0))
            break;
    }
    return seed;
}

KEEP void injection_begin(void)
{
}

KEEP void injection_end(void)
{
}

KEEP static uint32_t compute_pulse_width(uint32_t air, uint32_t cylinder)
{
    return (air % 4096 * 147 + cylinder * 31) / (10 + cylinder + air % 4);
}

/* From injection_begin to injection_end, every pass has the same instructions. */
KEEP uint32_t schedule_injection(uint32_t seed)
{
    injection_begin();
    for (uint32_t cylinder = 0; cylinder < CYLINDERS; cylinder++)
        pulse_widths[cylinder] = compute_pulse_width(seed + cylinder, cylinder);
    injection_end();
    return pulse_widths[0];
}
