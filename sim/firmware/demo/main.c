/* The background work, whose load rises and falls with the motor's speed. */
#include "demo.h"

enum {
    SAMPLE_HZ = 4000,
    CONTROL_HZ = 2000,
    CYCLE_MS = 12000,
    TOP_SPEED = 12000
};

volatile struct motor motor;
static volatile uint32_t milliseconds;

void SysTick_Handler(void)
{
    uint32_t phase = ++milliseconds % CYCLE_MS;
    uint32_t ramp = phase < CYCLE_MS / 2 ? phase : CYCLE_MS - phase;
    motor.target_speed = (int32_t)(ramp * TOP_SPEED / (CYCLE_MS / 2));
}

OUT_OF_LINE static int32_t smooth_current(void)
{
    int32_t sum = 0;
    for (int start = 0; start < 32; start++)
        sum += fir_filter(&current_history[start * 4]);
    return sum / 32;
}

/* A faster motor has more harmonics to watch. */
OUT_OF_LINE static void analyse_vibration(uint32_t *levels)
{
    int32_t bands = clamp(motor.speed * (BANDS + 1) / TOP_SPEED, BANDS);
    for (int32_t band = 0; band < bands; band++)
        levels[band] = square_root(goertzel_power(current_history, 62000 - 4500 * band));
}

int main(void)
{
    static uint32_t levels[BANDS];
    start_systick(CORE_HZ / 1000);
    start_timer(2, CORE_HZ / CONTROL_HZ + 7, 8);
    start_timer(3, CORE_HZ / SAMPLE_HZ - 11, 2);
    for (uint32_t done = 0;;) {
        while (milliseconds == done)
            wait_for_interrupt();
        done = milliseconds;
        int32_t smoothed = smooth_current();
        analyse_vibration(levels);
        send_telemetry(levels, smoothed);
    }
}
