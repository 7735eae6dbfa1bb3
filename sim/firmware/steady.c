/* A steady load with no period: the jobs, their lengths and the interrupts all come at random. */
#include "work.h"

#ifndef DECODE_ROUNDS
#define DECODE_ROUNDS 30
#endif

WORKER(OUT_OF_LINE, decode_frame, DECODE_ROUNDS)
WORKER(OUT_OF_LINE, update_model, 22)
WORKER(OUT_OF_LINE, scan_inputs, 12)
WORKER(OUT_OF_LINE, pack_message, 14)
WORKER(OUT_OF_LINE, check_limits, 8)
WORKER(OUT_OF_LINE, log_event, 3)
WORKER(OUT_OF_LINE, trim_cache, 1)
WORKER(IN_RAM, mix_in_ram, 16)

static uint32_t slow_random = 0x2545F491, fast_random = 0x9E3779B9;
static volatile uint32_t result;

void TIM2_IRQHandler(void)
{
    TIM_SR(2) = 0;
    slow_random = xorshift(slow_random);
    TIM_ARR(2) = 8000 + slow_random % 32768;
    result = churn(slow_random, 32 + (slow_random >> 26));
}

/* More urgent than TIM2, so it nests. */
void TIM3_IRQHandler(void)
{
    TIM_SR(3) = 0;
    fast_random = xorshift(fast_random);
    TIM_ARR(3) = 3000 + fast_random % 16384;
    result = churn(fast_random, 4 + (fast_random >> 28));
}

int main(void)
{
    static uint32_t (*const jobs[16])(uint32_t) = {
        decode_frame, decode_frame, decode_frame, update_model, update_model, update_model,
        scan_inputs,  scan_inputs,  scan_inputs,  mix_in_ram,   mix_in_ram,   pack_message,
        check_limits, log_event,    log_event,    trim_cache,
    };
    start_timer(2, 20000, 8);
    start_timer(3, 9000, 4);
    for (uint32_t random = 1;;) {
        random = xorshift(random);
        jobs[random >> 28](random);
        if ((random >> 8 & 0xFF) < 4)
            wait_for_interrupt();
    }
}
