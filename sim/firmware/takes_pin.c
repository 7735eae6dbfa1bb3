/* Uses PB3, the SWO pin, as an output. */
#include "work.h"

WORKER(OUT_OF_LINE, compute, 60)
WORKER(OUT_OF_LINE, verify, 15)

void SysTick_Handler(void)
{
    GPIOB_ODR ^= 1U << 3;
}

int main(void)
{
    RCC_APB2ENR |= 1U << 0 | 1U << 3;                     /* AFIO and GPIOB */
    AFIO_MAPR = 2U << 24;                                 /* SWD without JTAG, which frees PB3 */
    GPIOB_CRL = (GPIOB_CRL & ~(0xFU << 12)) | 0x2U << 12; /* push-pull */
    start_systick(CORE_HZ / 10);
    for (uint32_t random = 1;;) {
        random = xorshift(random);
        verify(compute(random));
    }
}
