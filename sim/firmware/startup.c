/* The vector table, and what runs before main(). The interrupts are named as on an STM32. */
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

static void copy_words(uint32_t *to, const uint32_t *end, const uint32_t *from)
{
    while (to < end)
        *to++ = *from++;
}

void Reset_Handler(void)
{
#ifdef __ARM_FP
    REGISTER(0xE000ED88) |= 0xF << 20; /* CPACR */
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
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
