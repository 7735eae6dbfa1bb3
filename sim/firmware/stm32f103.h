/* stm32f103.h: the few registers that these programs use (RM0008). */
#pragma once
#include <stdint.h>

#define CORE_HZ (CORE_MHZ * 1000000U)
#define REGISTER(address) (*(volatile uint32_t *)(address))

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

#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define NVIC_ISER0 REGISTER(0xE000E100)
#define NVIC_PRIORITY(irq) (*(volatile uint8_t *)(0xE000E400 + (irq)))
#define SYSTICK_PRIORITY (*(volatile uint8_t *)0xE000ED23)

/* Keeps a function whole and under its own name. */
#define OUT_OF_LINE __attribute__((noipa))
#define IN_RAM __attribute__((section(".ramfunc"), noipa, long_call))

void SVC_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);
void TIM2_IRQHandler(void);
void TIM3_IRQHandler(void);

static inline void wait_for_interrupt(void)
{
    __asm__ volatile("wfi" ::: "memory");
}

static inline void start_systick(uint32_t period_cycles)
{
    SYSTICK_PRIORITY = 0xF0;
    SYST_RVR = period_cycles - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}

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

static inline uint32_t xorshift(uint32_t x)
{
    x ^= x << 13;
    x ^= x >> 17;
    return x ^ x << 5;
}
