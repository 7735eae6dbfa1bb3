/* Samples the motor's current. */
#include "demo.h"

enum {
    OVERSAMPLING = 16
};

int16_t current_history[HISTORY_LENGTH];

OUT_OF_LINE static int32_t read_current(void)
{
    static uint32_t noise = 1;
    int32_t sum = 0;
    for (int i = 0; i < OVERSAMPLING; i++) {
        noise = xorshift(noise);
        sum += motor.current + (int32_t)(noise >> 24) - 128;
    }
    return sum / OVERSAMPLING;
}

void TIM3_IRQHandler(void)
{
    static uint32_t next;
    TIM_SR(3) = 0;
    current_history[next++ % HISTORY_LENGTH] = (int16_t)clamp(read_current(), INT16_MAX);
}
