/* A handler of 100 cycles at 1 kHz over a busy loop. Its period is a multiple of the DWT's taps. */
#include "work.h"

/* Short instructions and short loops let the interrupt in with little jitter. */
#define SPINNER(name, least)                                                                      \
    OUT_OF_LINE static void name(uint32_t x)                                                      \
    {                                                                                             \
        uint32_t rounds = (least) + (x & 63);                                                     \
        __asm__ volatile("1: .rept 5\n nop\n .endr\n subs %0, #1\n bne 1b" : "+l"(rounds)::"cc"); \
    }

#ifndef POLL_ROUNDS
#define POLL_ROUNDS 25
#endif

SPINNER(crunch_numbers, 60)
SPINNER(poll_devices, POLL_ROUNDS)
SPINNER(tidy_up, 1)

/* 12 cycles of entry, 75 NOPs, 3 for the branch and 10 of return. */
__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__(".rept 75\n nop\n .endr\n bx lr");
}

int main(void)
{
    start_systick(CORE_HZ / 1000);
    for (uint32_t random = 1;;) {
        random = xorshift(random);
        crunch_numbers(random);
        poll_devices(random >> 8);
        tidy_up(random >> 16);
    }
}
