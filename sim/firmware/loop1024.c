/* A main loop of exactly 1024 cycles on the virtual board, the same as the DWT's longer tap. */
#include "stm32f103.h"

/* The return takes 3 of the cycles. */
#define STAGE(name, cycles)                                     \
    __attribute__((naked, used)) static void name(void)         \
    {                                                           \
        __asm__(".rept " #cycles " - 3\n nop\n .endr\n bx lr"); \
    }

STAGE(read_inputs, 150)
STAGE(estimate_state, 410)
STAGE(compute_output, 290)
STAGE(write_outputs, 116)
STAGE(kick_watchdog, 40)

/* Six branches of 3 cycles make up the rest. */
__attribute__((naked)) int main(void)
{
    __asm__("1: bl read_inputs\n bl estimate_state\n bl compute_output\n bl write_outputs\n bl "
            "kick_watchdog\n b 1b");
}
