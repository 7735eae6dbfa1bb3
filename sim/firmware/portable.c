/* A steady load for any Cortex-M: jobs that come at random, a tick at 1 kHz, and some sleep. */
#include "work.h"

WORKER(OUT_OF_LINE, decode_frame, 40)
WORKER(OUT_OF_LINE, update_model, 30)
WORKER(OUT_OF_LINE, scan_inputs, 20)
WORKER(OUT_OF_LINE, log_event, 4)
WORKER(IN_RAM, mix_in_ram, 16)

static volatile uint32_t ticks;

#ifdef TWO_CORES
#include "chips/rp2.h"

WORKER(OUT_OF_LINE, render_audio, 60)
WORKER(OUT_OF_LINE, draw_screen, 30)
WORKER(OUT_OF_LINE, poll_radio, 8)

/* It has no tick, and never sleeps. */
static void core1_main(void)
{
    for (uint32_t random = 7;;) {
        random = xorshift(random);
        render_audio(random);
        draw_screen(random >> 8);
        poll_radio(random >> 16);
    }
}
#endif

void SysTick_Handler(void)
{
    ticks += churn(ticks + 1, 60) != 0;
}

int main(void)
{
    static uint32_t (*const jobs[8])(uint32_t) = {decode_frame, decode_frame, decode_frame, update_model,
                                                  update_model, scan_inputs,  mix_in_ram,   log_event};
#ifdef TWO_CORES
    launch_core1(core1_main);
#endif
    start_systick(CORE_HZ / 1000);
    for (uint32_t random = 1;;) {
        random = xorshift(random);
        jobs[random >> 29](random);
        if ((random >> 8 & 0xFFFF) < 12000 / CORE_MHZ)
            wait_for_interrupt();
    }
}
