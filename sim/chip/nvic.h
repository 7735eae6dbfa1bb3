/* nvic.h: the interrupt controller, the system control block and SysTick (Armv7-M ARM, B3). */
#pragma once
#include "sim/chip/access.h"

enum {
    EXCEPTION_NMI = 2,
    EXCEPTION_HARD_FAULT = 3,
    EXCEPTION_SVCALL = 11,
    EXCEPTION_PENDSV = 14,
    EXCEPTION_SYSTICK = 15,
    EXCEPTION_IRQ0 = 16,
    EXCEPTION_COUNT = 64,
    PRIORITY_THREAD = 256,
    SCR_SLEEPONEXIT = BIT(1),
};

struct systick {
    uint32_t control, reload, stopped_value;
    uint64_t zero_cycle; /* when it next reaches 0, if it is enabled */
};

struct nvic {
    uint64_t enabled_irqs, pending, active; /* a bit for each exception number */
    uint8_t priority[EXCEPTION_COUNT];
    uint32_t current, vtor, prigroup, scr;
    struct systick systick;
};

static inline uint64_t exception_bit(unsigned exception)
{
    return UINT64_C(1) << exception;
}

uint32_t nvic_read(struct chip *chip, enum master master, uint32_t offset);
void nvic_write(struct chip *chip, struct word_write write);

/* The most urgent pending exception that may pre-empt the active ones and `mask_priority`, or 0. */
unsigned nvic_next_exception(const struct nvic *nvic, int mask_priority);

/* 0 while it is off. */
uint64_t systick_period_cycles(const struct systick *systick);
/* Bring SysTick up to `cycle`, and return the cycle at which it next needs that. */
uint64_t systick_advance(struct nvic *nvic, uint64_t cycle);
