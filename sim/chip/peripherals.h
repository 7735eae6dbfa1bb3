/* peripherals.h: RCC, GPIO, AFIO, the flash interface and TIM2 to TIM4 (RM0008). Others read as 0. */
#pragma once
#include "sim/chip/access.h"

enum {
    TIMER_COUNT = 3,
    GPIO_PORTS = 3
};

struct timer {
    uint32_t control, interrupts, status, prescaler, reload, stopped_count;
    uint64_t start_cycle; /* when the count was 0, if it is enabled */
};

struct gpio_port {
    uint32_t configuration[2], output;
};

struct peripherals {
    uint32_t rcc[10];
    uint32_t afio_mapr, flash_acr;
    struct gpio_port gpio[GPIO_PORTS];
    struct timer timers[TIMER_COUNT];
};

void peripherals_reset(struct peripherals *peripherals);
uint32_t peripherals_read(struct chip *chip, uint32_t address);
void peripherals_write(struct chip *chip, struct word_write write);
bool peripherals_took_swo_pin(const struct peripherals *peripherals);

/* Bring the timers up to `cycle`, and return the cycle at which they next need that. */
uint64_t timers_advance(struct chip *chip, uint64_t cycle);
