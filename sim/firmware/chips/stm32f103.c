#include "stm32f103.h"

/* 8 MHz is the internal oscillator, 64 MHz half of it times 16, and 72 MHz the crystal times 9. */
void start_clock(void)
{
    enum {
        HSEON = 1 << 16,
        HSERDY = 1 << 17,
        PLLON = 1 << 24,
        PLLRDY = 1 << 25
    };
    enum {
        SELECT_PLL = 2,
        USING_PLL = 8,
        APB1_HALF = 4 << 8,
        PLL_FROM_HSE = 1 << 16
    };
    if (CORE_MHZ == 8)
        return;
    FLASH_ACR = 0x12; /* prefetch, and two wait states */
    if (CORE_MHZ == 72) {
        RCC_CR |= HSEON;
        while (!(RCC_CR & HSERDY)) {
        }
    }
    RCC_CFGR = APB1_HALF | (CORE_MHZ == 72 ? PLL_FROM_HSE | (9 - 2) << 18 : (16 - 2) << 18);
    RCC_CR |= PLLON;
    while (!(RCC_CR & PLLRDY)) {
    }
    RCC_CFGR |= SELECT_PLL;
    while (!(RCC_CFGR & USING_PLL)) {
    }
}
