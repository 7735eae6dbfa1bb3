/* The vector table, and what runs before main(). */
#include "stm32f103.h"

extern uint32_t ramfunc_start[], ramfunc_end[], ramfunc_load[], data_start[], data_end[], data_load[];
extern uint32_t bss_start[], bss_end[], stack_top[];

int main(void);

void Default_Handler(void)
{
    for (;;) {
    }
}

void SVC_Handler(void) __attribute__((weak, alias("Default_Handler")));
void PendSV_Handler(void) __attribute__((weak, alias("Default_Handler")));
void SysTick_Handler(void) __attribute__((weak, alias("Default_Handler")));
void TIM2_IRQHandler(void) __attribute__((weak, alias("Default_Handler")));
void TIM3_IRQHandler(void) __attribute__((weak, alias("Default_Handler")));

/* 8 MHz is the internal oscillator, 64 MHz half of it times 16, and 72 MHz the crystal times 9. */
static void start_clock(void)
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

static void copy_words(uint32_t *to, const uint32_t *end, const uint32_t *from)
{
    while (to < end)
        *to++ = *from++;
}

void Reset_Handler(void)
{
    copy_words(ramfunc_start, ramfunc_end, ramfunc_load);
    copy_words(data_start, data_end, data_load);
    for (uint32_t *word = bss_start; word < bss_end; word++)
        *word = 0;
    start_clock();
    main();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[16 + 43])(void) = {
    [0] = (void (*)(void))stack_top, [1] = Reset_Handler,
    [2 ... 10] = Default_Handler,    [11] = SVC_Handler,
    [12 ... 13] = Default_Handler,   [14] = PendSV_Handler,
    [15] = SysTick_Handler,          [16 ... 43] = Default_Handler,
    [44] = TIM2_IRQHandler,          [45] = TIM3_IRQHandler,
    [46 ... 58] = Default_Handler,
};
