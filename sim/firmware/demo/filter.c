/* Signal processing. */
#include "demo.h"

static const int16_t low_pass[FIR_TAPS] = {
    -21,  -60,  -84,  -52,  78,   273,   387,  221,  -301, -974, -1305, -731, 1017, 3642, 6306, 7987,
    7987, 6306, 3642, 1017, -731, -1305, -974, -301, 221,  387,  273,   78,   -52,  -84,  -60,  -21,
};

int32_t fir_filter(const int16_t *samples)
{
    int32_t sum = 0;
#pragma GCC unroll 4
    for (int tap = 0; tap < FIR_TAPS; tap++)
        sum += samples[tap] * low_pass[tap];
    return clamp(sum >> 15, INT16_MAX);
}

/* The power at one frequency; `coefficient` is 2 cos(w) in Q15. */
uint32_t goertzel_power(const int16_t *samples, int32_t coefficient)
{
    int32_t last = 0, before = 0;
#pragma GCC unroll 2
    for (int i = 0; i < HISTORY_LENGTH; i++) {
        int32_t next = samples[i] + q15_multiply(coefficient, last) - before;
        before = last;
        last = next;
    }
    last >>= 8;
    before >>= 8;
    return (uint32_t)(last * last + before * before - q15_multiply(coefficient, last) * before);
}

uint32_t square_root(uint32_t value)
{
    uint32_t root = 0;
    for (uint32_t bit = 1U << 15; bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= value)
            root |= bit;
    return root;
}
