/* work.h: functions that only take time. */
#pragma once
#include "stm32f103.h"

/* A round takes 18 cycles on the virtual board. `rounds` must not be 0. */
static inline __attribute__((always_inline)) uint32_t churn(uint32_t x, uint32_t rounds)
{
    do {
        x = xorshift(xorshift(x));
#ifdef __ARM_FEATURE_IDIV
        x += 0xFFFFFFFFU / (x | 1);
#endif
    } while (--rounds);
    return x;
}

/* Defines `name`, which takes from `least` to `least + 15` rounds, as `x` decides. */
#define WORKER(placement, name, least)         \
    placement static uint32_t name(uint32_t x) \
    {                                          \
        return churn(x, (least) + (x & 15));   \
    }
