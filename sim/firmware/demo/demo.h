/* demo.h: a motor drive. It samples a current, regulates a speed, watches for vibration and reports. */
#pragma once
#include "stm32f103.h"

enum {
    HISTORY_LENGTH = 256,
    FIR_TAPS = 32,
    FRAME_BYTES = 96,
    BANDS = 12
};

struct motor {
    int32_t target_speed, speed, current, drive;
};

extern volatile struct motor motor;
extern int16_t current_history[HISTORY_LENGTH];

static inline int32_t clamp(int32_t value, int32_t limit)
{
    if (value > limit)
        return limit;
    return value < -limit ? -limit : value;
}

static inline int32_t q15_multiply(int32_t a, int32_t b)
{
    return (int32_t)((int64_t)a * b >> 15);
}

int32_t fir_filter(const int16_t *samples);
uint32_t goertzel_power(const int16_t *samples, int32_t coefficient);
uint32_t square_root(uint32_t value);
void send_telemetry(const uint32_t *levels, int32_t smoothed);
