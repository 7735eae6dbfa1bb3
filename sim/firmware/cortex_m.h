/* cortex_m.h: what these programs use of any Cortex-M. */
#pragma once
#include <stdint.h>

#define CORE_HZ (CORE_MHZ * 1000000U)
#define REGISTER(address) (*(volatile uint32_t *)(address))

#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define NVIC_ISER0 REGISTER(0xE000E100)
#define NVIC_PRIORITY(irq) (*(volatile uint8_t *)(0xE000E400 + (irq)))
#define SHPR3 REGISTER(0xE000ED20)
#define SYSTICK_PRIORITY (*(volatile uint8_t *)0xE000ED23) /* not on Armv6-M */

/* Keeps a function whole and under its own name. */
#define OUT_OF_LINE __attribute__((noipa))
#define IN_RAM __attribute__((section(".ramfunc"), noipa, long_call))

void start_clock(void);
void SVC_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);

static inline void wait_for_interrupt(void)
{
    __asm__ volatile("wfi" ::: "memory");
}

static inline void start_systick(uint32_t period_cycles)
{
    SHPR3 |= 0xF0U << 24;
    SYST_RVR = period_cycles - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}

static inline uint32_t xorshift(uint32_t x)
{
    x ^= x << 13;
    x ^= x >> 17;
    return x ^ x << 5;
}
