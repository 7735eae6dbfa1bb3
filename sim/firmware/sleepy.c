/* Asleep for 99% of the time, and woken WAKE_HZ times a second. */
#include "work.h"

enum {
    AWAKE_CYCLES = CORE_HZ / WAKE_HZ / 100,
    OVERHEAD_CYCLES = 70,
    ROUND_CYCLES = 18
};
enum {
    ROUNDS = (AWAKE_CYCLES - OVERHEAD_CYCLES) / ROUND_CYCLES
};

static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}

OUT_OF_LINE static uint32_t take_reading(uint32_t x)
{
    return churn(x, ROUNDS - ROUNDS / 3);
}

OUT_OF_LINE static uint32_t send_reading(uint32_t x)
{
    return churn(x, ROUNDS / 3);
}

int main(void)
{
    start_systick(CORE_HZ / WAKE_HZ);
    for (uint32_t reading = 1;;) {
        wait_for_interrupt();
        reading = send_reading(take_reading(reading));
    }
}
