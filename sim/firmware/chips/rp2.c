#include "chips/rp2.h"

#if __ARM_ARCH == 6
#define BY_CHIP(rp2040, rp2350) (rp2040)
#else
#define BY_CHIP(rp2040, rp2350) (rp2350)
#endif

#define CLK_SYS_CTRL REGISTER(BY_CHIP(0x4000803C, 0x4001003C))
#define RESETS(offset) REGISTER(BY_CHIP(0x4000C000, 0x40020000) + (offset))
#define XOSC(offset) REGISTER(BY_CHIP(0x40024000, 0x40048000) + (offset))
#define PLL_SYS(offset) REGISTER(BY_CHIP(0x40028000, 0x40050000) + (offset))
#define RESET_PLL_SYS BY_CHIP(1U << 12, 1U << 14)
#define FIFO_ST REGISTER(0xD0000050)
#define FIFO_WR REGISTER(0xD0000054)
#define FIFO_RD REGISTER(0xD0000058)
#define VTOR REGISTER(0xE000ED08)

static void await(const volatile uint32_t *status, uint32_t bit)
{
    while (!(*status & bit)) {
    }
}

/* 12 MHz x 120 / 6 / 5 */
void start_clock(void)
{
    XOSC(0) = 0xFABAA0;
    await(&XOSC(4), 1U << 31);
    RESETS(0) &= ~RESET_PLL_SYS;
    await(&RESETS(8), RESET_PLL_SYS);
    PLL_SYS(0) = 1;
    PLL_SYS(8) = 120;
    PLL_SYS(12) = 6 << 16 | 5 << 12;
    PLL_SYS(4) = 0;
    await(&PLL_SYS(0), 1U << 31);
    CLK_SYS_CTRL = 1;
}

static int is_echoed(uint32_t word)
{
    await(&FIFO_ST, 2);
    FIFO_WR = word;
    __asm__ volatile("sev");
    await(&FIFO_ST, 1);
    return FIFO_RD == word;
}

void launch_core1(void (*entry)(void))
{
    static uint64_t stack[256];
    while (!(is_echoed(0) && is_echoed(0) && is_echoed(1) && is_echoed(VTOR) &&
             is_echoed((uint32_t)(stack + 256)) && is_echoed((uint32_t)entry))) {
    }
}
