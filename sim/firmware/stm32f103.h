/* stm32f103.h: the few registers that these programs use (RM0008). */
#pragma once
#include "cortex_m.h"

#define RCC_CR REGISTER(0x40021000)
#define RCC_CFGR REGISTER(0x40021004)
#define RCC_APB2ENR REGISTER(0x40021018)
#define RCC_APB1ENR REGISTER(0x4002101C)
#define FLASH_ACR REGISTER(0x40022000)
#define AFIO_MAPR REGISTER(0x40010004)
#define GPIOB_CRL REGISTER(0x40010C00)
#define GPIOB_ODR REGISTER(0x40010C0C)

/* n is 2, 3 or 4. */
#define TIM_REGISTER(n, offset) REGISTER(0x40000000 + 0x400 * ((n)-2) + (offset))
#define TIM_CR1(n) TIM_REGISTER(n, 0x00)
#define TIM_DIER(n) TIM_REGISTER(n, 0x0C)
#define TIM_SR(n) TIM_REGISTER(n, 0x10)
#define TIM_ARR(n) TIM_REGISTER(n, 0x2C)

void TIM2_IRQHandler(void);
void TIM3_IRQHandler(void);

/* A lower `priority`, from 0 to 15, is more urgent. */
static inline void start_timer(unsigned n, uint32_t period_cycles, uint8_t priority)
{
    unsigned irq = 26 + n;
    RCC_APB1ENR |= 1U << (n - 2);
    TIM_ARR(n) = period_cycles - 1;
    TIM_DIER(n) = 1;
    NVIC_PRIORITY(irq) = priority << 4;
    NVIC_ISER0 = 1U << irq;
    TIM_CR1(n) = 1;
}
