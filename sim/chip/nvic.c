#include "sim/chip/nvic.h"

#include "sim/chip/chip.h"

enum {
    ICTR = 0x004,
    SYST_CSR = 0x010,
    SYST_RVR = 0x014,
    SYST_CVR = 0x018,
    SYST_CALIB = 0x01C,
    ISER = 0x100,
    ICER = 0x180,
    ISPR = 0x200,
    ICPR = 0x280,
    IABR = 0x300,
    IPR = 0x400,
    ICSR = 0xD04,
    VTOR = 0xD08,
    AIRCR = 0xD0C,
    SCR = 0xD10,
    CCR = 0xD14,
    SHPR = 0xD18,
    STIR = 0xF00,

    IRQ_COUNT = EXCEPTION_COUNT - EXCEPTION_IRQ0,
    PRIORITY_BITS = 0xF0,
    SYST_ENABLE = BIT(0),
    SYST_TICKINT = BIT(1),
    SYST_CORE_CLOCK = BIT(2),
    SYST_COUNTFLAG = BIT(16),
    ICSR_PENDSTCLR = BIT(25),
    ICSR_PENDSTSET = BIT(26),
    ICSR_PENDSVCLR = BIT(27),
    ICSR_PENDSVSET = BIT(28),
    AIRCR_KEY = 0x05FA,
    AIRCR_RESETS = BIT(0) | BIT(2),
};

static int priority_of(const struct nvic *nvic, unsigned exception)
{
    return exception <= EXCEPTION_HARD_FAULT ? (int)exception - 4 : nvic->priority[exception];
}

static int group_of(const struct nvic *nvic, int priority)
{
    return priority < 0 ? priority : priority & ~((2 << nvic->prigroup) - 1);
}

static unsigned most_urgent(const struct nvic *nvic, uint64_t exceptions)
{
    unsigned best = 0;
    for (; exceptions; exceptions &= exceptions - 1) {
        unsigned exception = (unsigned)__builtin_ctzll(exceptions);
        if (!best || priority_of(nvic, exception) < priority_of(nvic, best))
            best = exception;
    }
    return best;
}

static unsigned most_urgent_pending(const struct nvic *nvic)
{
    return most_urgent(nvic, nvic->pending & (nvic->enabled_irqs | (exception_bit(EXCEPTION_IRQ0) - 1)));
}

unsigned nvic_next_exception(const struct nvic *nvic, int mask_priority)
{
    unsigned pending = most_urgent_pending(nvic);
    if (!pending)
        return 0;
    int group = group_of(nvic, priority_of(nvic, pending));
    if (nvic->active && group >= group_of(nvic, priority_of(nvic, most_urgent(nvic, nvic->active))))
        return 0;
    return group < group_of(nvic, mask_priority) ? pending : 0;
}

static uint64_t cycles_per_count(const struct systick *systick)
{
    return systick->control & SYST_CORE_CLOCK ? 1 : 8;
}

uint64_t systick_period_cycles(const struct systick *systick)
{
    bool runs = systick->control & SYST_ENABLE && systick->reload;
    return runs ? (systick->reload + 1) * cycles_per_count(systick) : 0;
}

uint64_t systick_advance(struct nvic *nvic, uint64_t cycle)
{
    struct systick *systick = &nvic->systick;
    uint64_t period = systick_period_cycles(systick);
    if (!period)
        return NEVER;
    if (cycle >= systick->zero_cycle) {
        systick->zero_cycle += ((cycle - systick->zero_cycle) / period + 1) * period;
        systick->control |= SYST_COUNTFLAG;
        if (systick->control & SYST_TICKINT)
            nvic->pending |= exception_bit(EXCEPTION_SYSTICK);
    }
    return systick->zero_cycle;
}

static uint32_t systick_value(const struct systick *systick, uint64_t cycle)
{
    if (!systick_period_cycles(systick))
        return systick->stopped_value;
    uint64_t left = systick->zero_cycle - cycle;
    return left == systick_period_cycles(systick) ? 0 : (uint32_t)(left / cycles_per_count(systick));
}

static void write_systick(struct systick *systick, uint64_t cycle, uint32_t offset, uint32_t value)
{
    systick->stopped_value = offset == SYST_CVR ? 0 : systick_value(systick, cycle);
    if (offset == SYST_CSR)
        systick->control = (systick->control & SYST_COUNTFLAG) | (value & 7);
    else if (offset == SYST_RVR)
        systick->reload = value & 0xFFFFFF;
    else
        systick->control &= ~(uint32_t)SYST_COUNTFLAG;
    uint32_t counts = systick->stopped_value ? systick->stopped_value : systick->reload + 1;
    systick->zero_cycle = cycle + counts * cycles_per_count(systick);
}

static uint32_t read_icsr(const struct nvic *nvic)
{
    return nvic->current | most_urgent_pending(nvic) << 12 |
           (nvic->pending & exception_bit(EXCEPTION_SYSTICK) ? ICSR_PENDSTSET : 0U) |
           (nvic->pending & exception_bit(EXCEPTION_PENDSV) ? ICSR_PENDSVSET : 0U);
}

/* The four priorities in the word at `offset`, or NULL. */
static uint8_t *priorities_at(struct nvic *nvic, uint32_t offset)
{
    if (offset - IPR < IRQ_COUNT)
        return &nvic->priority[EXCEPTION_IRQ0 + offset - IPR];
    return offset - SHPR < 12 ? &nvic->priority[4 + offset - SHPR] : NULL;
}

static unsigned irq_shift(uint32_t offset)
{
    return EXCEPTION_IRQ0 + (offset & 4 ? 32 : 0);
}

uint32_t nvic_read(struct chip *chip, enum master master, uint32_t offset)
{
    struct nvic *nvic = &chip->system.nvic;
    systick_advance(nvic, chip->core->cycle);
    uint32_t systick_control = nvic->systick.control;
    if (priorities_at(nvic, offset))
        return load_le(priorities_at(nvic, offset), 4);
    switch (offset >= ISER && offset < IPR ? offset & ~4U : offset) {
    case ICTR:
        return 1;
    case SYST_CSR:
        if (master == BY_DEBUGGER)
            audit_hazard(chip, HAZARD_SYST_CSR_READ);
        nvic->systick.control &= ~(uint32_t)SYST_COUNTFLAG;
        return systick_control;
    case SYST_RVR:
        return nvic->systick.reload;
    case SYST_CVR:
        return systick_value(&nvic->systick, chip->core->cycle);
    case SYST_CALIB:
        return 0x40002328;
    case ISER:
    case ICER:
        return (uint32_t)(nvic->enabled_irqs >> irq_shift(offset));
    case ISPR:
    case ICPR:
        return (uint32_t)(nvic->pending >> irq_shift(offset));
    case IABR:
        return (uint32_t)(nvic->active >> irq_shift(offset));
    case ICSR:
        return read_icsr(nvic);
    case VTOR:
        return nvic->vtor;
    case AIRCR:
        return 0xFA050000 | nvic->prigroup << 8;
    case SCR:
        return nvic->scr;
    case CCR: /* STKALIGN */
        return BIT(9);
    default:
        return 0;
    }
}

static void write_icsr(struct nvic *nvic, uint32_t value)
{
    nvic->pending |= (value & ICSR_PENDSTSET ? exception_bit(EXCEPTION_SYSTICK) : 0) |
                     (value & ICSR_PENDSVSET ? exception_bit(EXCEPTION_PENDSV) : 0);
    nvic->pending &= ~((value & ICSR_PENDSTCLR ? exception_bit(EXCEPTION_SYSTICK) : 0) |
                       (value & ICSR_PENDSVCLR ? exception_bit(EXCEPTION_PENDSV) : 0));
}

void nvic_write(struct chip *chip, struct word_write write)
{
    struct nvic *nvic = &chip->system.nvic;
    uint32_t offset = write.address - SCS_BASE;
    uint64_t irqs = (uint64_t)write.value << irq_shift(offset);
    uint8_t *priorities = priorities_at(nvic, offset);
    if (priorities)
        store_le(priorities, 4, write_over(load_le(priorities, 4), write) & PRIORITY_BITS * 0x01010101U);
    switch (offset >= ISER && offset < IPR ? offset & ~4U : offset) {
    case SYST_CSR:
    case SYST_RVR:
    case SYST_CVR:
        systick_advance(nvic, chip->core->cycle);
        write_systick(&nvic->systick, chip->core->cycle, offset, write.value);
        break;
    case ISER:
        nvic->enabled_irqs |= irqs;
        break;
    case ICER:
        nvic->enabled_irqs &= ~irqs;
        break;
    case ISPR:
        nvic->pending |= irqs;
        break;
    case ICPR:
        nvic->pending &= ~irqs;
        break;
    case ICSR:
        write_icsr(nvic, write.value);
        break;
    case VTOR:
        nvic->vtor = write.value & 0x3FFFFF80;
        break;
    case AIRCR:
        if (write.value >> 16 != AIRCR_KEY)
            break;
        nvic->prigroup = write.value >> 8 & 7;
        chip->requests |= write.value & AIRCR_RESETS ? REQUEST_RESET : 0;
        break;
    case SCR:
        nvic->scr = write.value & 0x16;
        break;
    case STIR:
        nvic->pending |= write.value < IRQ_COUNT ? exception_bit(EXCEPTION_IRQ0 + write.value) : 0;
        break;
    default:
        break;
    }
}
