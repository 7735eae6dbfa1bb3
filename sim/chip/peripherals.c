#include "sim/chip/peripherals.h"

#include "sim/chip/chip.h"

enum {
    BLOCK_BYTES = 0x400,
    TIM2_BASE = 0x40000000,
    AFIO_MAPR = 0x40010004,
    GPIOA_BASE = 0x40010800,
    RCC_BASE = 0x40021000,
    FLASH_ACR = 0x40022000,
    FLASH_CR = 0x40022010,
    FLASH_OBR = 0x4002201C,
    FLASH_WRPR = 0x40022020,
    TIM2_IRQ = 28,
    SWJ_CFG = 7 << 24,
    SWJ_CFG_SWD_ONLY = 2 << 24,
};
enum {
    RCC_CR,
    RCC_CFGR,
    RCC_AHBENR = 5,
    RCC_APB2ENR,
    RCC_APB1ENR
};
enum {
    HSION = BIT(0),
    HSEON = BIT(16),
    PLLON = BIT(24),
    PLLSRC_HSE = BIT(16),
    PLLXTPRE = BIT(17)
};
enum {
    GPIO_CRL = 0x00,
    GPIO_CRH = 0x04,
    GPIO_IDR = 0x08,
    GPIO_ODR = 0x0C,
    GPIO_BSRR = 0x10,
    GPIO_BRR = 0x14
};
enum {
    TIM_CR1 = 0,
    TIM_DIER = 0x0C,
    TIM_SR = 0x10,
    TIM_EGR = 0x14,
    TIM_CNT = 0x24,
    TIM_PSC = 0x28,
    TIM_ARR = 0x2C
};

void peripherals_reset(struct peripherals *peripherals)
{
    *peripherals = (struct peripherals){.rcc = {[RCC_CR] = 0x83, [RCC_AHBENR] = 0x14}, .flash_acr = 0x30};
    for (int i = 0; i < GPIO_PORTS; i++)
        peripherals->gpio[i] = (struct gpio_port){{0x44444444, 0x44444444}, 0};
    for (int i = 0; i < TIMER_COUNT; i++)
        peripherals->timers[i].reload = 0xFFFF;
}

bool peripherals_took_swo_pin(const struct peripherals *peripherals)
{
    bool pb3_is_output = peripherals->gpio[1].configuration[0] >> 12 & 3;
    return pb3_is_output && (peripherals->afio_mapr & SWJ_CFG) == SWJ_CFG_SWD_ONLY;
}

static uint32_t core_clock_hz(uint32_t cfgr)
{
    static const uint8_t ahb_shifts[16] = {[8] = 1, 2, 3, 4, 6, 7, 8, 9};
    uint32_t pll_input_hz = cfgr & PLLSRC_HSE ? HSE_HZ / (cfgr & PLLXTPRE ? 2U : 1U) : HSI_HZ / 2;
    uint32_t sources_hz[4] = {HSI_HZ, HSE_HZ, pll_input_hz * (uint32_t)smaller((cfgr >> 18 & 15) + 2, 16),
                              HSI_HZ};
    return sources_hz[cfgr >> 2 & 3] >> ahb_shifts[cfgr >> 4 & 15];
}

/* An oscillator is ready as soon as it is on. The switch to one that is off does not happen. */
static void write_rcc(struct chip *chip, uint32_t index, struct word_write write)
{
    static const uint32_t source_bits[4] = {HSION, HSEON, PLLON, 0};
    uint32_t *rcc = chip->system.peripherals.rcc, old = rcc[index], value = write_over(old, write);
    rcc[index] = value;
    if (index == RCC_CR) {
        uint32_t on_bits = HSION | HSEON | PLLON;
        rcc[index] = (value & ~(on_bits << 1)) | (value & on_bits) << 1;
    } else if (index == RCC_CFGR) {
        uint32_t status = rcc[RCC_CR] & source_bits[value & 3] ? (value & 3) << 2 : old & 0xC;
        rcc[index] = (value & ~0xCU) | status;
        chip_request_clock(chip, core_clock_hz(rcc[index]));
    }
}

static uint32_t read_gpio(const struct gpio_port *port, uint32_t offset)
{
    if (offset <= GPIO_CRH)
        return port->configuration[offset / 4];
    return offset == GPIO_IDR || offset == GPIO_ODR ? port->output : 0;
}

static void write_gpio(struct gpio_port *port, uint32_t offset, struct word_write write)
{
    if (offset <= GPIO_CRH)
        port->configuration[offset / 4] = write_over(port->configuration[offset / 4], write);
    else if (offset == GPIO_ODR)
        port->output = write_over(port->output, write) & 0xFFFF;
    else if (offset == GPIO_BSRR)
        port->output = (port->output & ~(write.value >> 16)) | (write.value & 0xFFFF);
    else if (offset == GPIO_BRR)
        port->output &= ~write.value;
}

uint64_t timers_advance(struct chip *chip, uint64_t cycle)
{
    uint64_t next = NEVER;
    for (unsigned i = 0; i < TIMER_COUNT; i++) {
        struct timer *timer = &chip->system.peripherals.timers[i];
        if (!(timer->control & 1))
            continue;
        uint64_t period = (uint64_t)(timer->prescaler + 1) * (timer->reload + 1);
        if (cycle - timer->start_cycle >= period) {
            timer->start_cycle += (cycle - timer->start_cycle) / period * period;
            timer->status |= 1;
            if (timer->interrupts & 1)
                chip->system.nvic.pending |= exception_bit(EXCEPTION_IRQ0 + TIM2_IRQ + i);
        }
        next = smaller(next, timer->start_cycle + period);
    }
    return next;
}

static uint32_t timer_count(const struct timer *timer, uint64_t cycle)
{
    return timer->control & 1 ? (uint32_t)((cycle - timer->start_cycle) / (timer->prescaler + 1))
                              : timer->stopped_count;
}

static uint32_t *timer_register(struct timer *timer, uint32_t offset)
{
    switch (offset) {
    case TIM_CR1:
        return &timer->control;
    case TIM_DIER:
        return &timer->interrupts;
    case TIM_SR:
        return &timer->status;
    case TIM_CNT:
        return &timer->stopped_count;
    case TIM_PSC:
        return &timer->prescaler;
    case TIM_ARR:
        return &timer->reload;
    default:
        return NULL;
    }
}

/* The timer at `address`, brought up to date; NULL if there is none or it has no clock. */
static struct timer *timer_at(struct chip *chip, uint32_t address)
{
    uint32_t index = (address - TIM2_BASE) / BLOCK_BYTES;
    if (index >= TIMER_COUNT || !(chip->system.peripherals.rcc[RCC_APB1ENR] & BIT(index)))
        return NULL;
    struct timer *timer = &chip->system.peripherals.timers[index];
    timers_advance(chip, chip->core->cycle);
    timer->stopped_count = timer_count(timer, chip->core->cycle);
    return timer;
}

static void write_timer(struct timer *timer, uint64_t cycle, uint32_t offset, uint32_t value)
{
    uint32_t *target = timer_register(timer, offset);
    if (target)
        *target = offset == TIM_SR ? *target & value : value & 0xFFFF;
    if (offset == TIM_EGR && value & 1)
        timer->stopped_count = 0;
    if (offset == TIM_CR1 || offset == TIM_EGR || offset == TIM_CNT)
        timer->start_cycle = cycle - (uint64_t)timer->stopped_count * (timer->prescaler + 1);
}

static struct gpio_port *gpio_at(struct peripherals *peripherals, uint32_t address)
{
    uint32_t index = (address - GPIOA_BASE) / BLOCK_BYTES;
    return index < GPIO_PORTS && peripherals->rcc[RCC_APB2ENR] & BIT(2 + index) ? &peripherals->gpio[index]
                                                                                : NULL;
}

uint32_t peripherals_read(struct chip *chip, uint32_t address)
{
    struct peripherals *peripherals = &chip->system.peripherals;
    uint32_t offset = address % BLOCK_BYTES;
    struct timer *timer = timer_at(chip, address);
    if (timer)
        return timer_register(timer, offset) ? *timer_register(timer, offset) : 0;
    if (gpio_at(peripherals, address))
        return read_gpio(gpio_at(peripherals, address), offset);
    if (address - RCC_BASE < sizeof peripherals->rcc)
        return peripherals->rcc[offset / 4];
    switch (address) {
    case AFIO_MAPR: /* SWJ_CFG is write-only. */
        return peripherals->afio_mapr & ~(uint32_t)SWJ_CFG;
    case FLASH_ACR:
        return peripherals->flash_acr;
    case FLASH_CR: /* LOCK */
        return BIT(7);
    case FLASH_OBR:
        return 0x03FFFFFC | (chip->faults[FAULT_READ_PROTECTED] ? BIT(1) : 0);
    case FLASH_WRPR:
        return UINT32_MAX;
    default:
        return 0;
    }
}

void peripherals_write(struct chip *chip, struct word_write write)
{
    struct peripherals *peripherals = &chip->system.peripherals;
    uint32_t offset = write.address % BLOCK_BYTES;
    struct timer *timer = timer_at(chip, write.address);
    if (timer) {
        write_timer(timer, chip->core->cycle, offset, write.value);
        return;
    }
    dwt_advance(chip, chip->cycle);
    if (gpio_at(peripherals, write.address))
        write_gpio(gpio_at(peripherals, write.address), offset, write);
    else if (write.address - RCC_BASE < sizeof peripherals->rcc)
        write_rcc(chip, offset / 4, write);
    else if (write.address == AFIO_MAPR && peripherals->rcc[RCC_APB2ENR] & 1)
        peripherals->afio_mapr = write_over(peripherals->afio_mapr, write);
    else if (write.address == FLASH_ACR)
        peripherals->flash_acr = write_over(peripherals->flash_acr, write);
    tpiu_configure(chip);
}
