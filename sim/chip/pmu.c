/* The Armv8.1-M performance monitoring unit (Armv8-M ARM, B15). */
#include <string.h>

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

#define CYCLE_COUNTER BIT(31)
#define ALL_COUNTERS (CYCLE_COUNTER | (BIT(SIM_PMU_COUNTERS) - 1))

enum {
    CCNTR = 0x07C,
    CNTENCLR = 0xC20,
    INTENCLR = 0xC60,
    OVSCLR = 0xC80,
    OVSSET = 0xCC0,
    TYPE = 0xE00,
    SET_TO_CLEAR = CNTENCLR - PMU_CNTENSET,
    TYPE_VALUE = SIM_PMU_COUNTERS | 31 << 8 | BIT(14) | BIT(21) | BIT(23),
    CTRL_ENABLE = BIT(0),
    CTRL_ZERO_EVENTS = BIT(1),
    CTRL_ZERO_CYCLES = BIT(2),
    CTRL_FREEZE = BIT(9),
    CTRL_TRACE = BIT(11),
    EVENT_CHAIN = 0x1E,
    HEADER_PMU_OVERFLOW = 0x1D,
};

bool pmu_enabled(const struct chip *chip)
{
    return chip_trace_enabled(chip) && chip->regs[REG_PMU_CTRL] & CTRL_ENABLE;
}

bool pmu_counts_cycles(const struct chip *chip)
{
    return pmu_enabled(chip) && chip->regs[REG_PMU_CNTEN] & CYCLE_COUNTER;
}

/* The core has no caches and predicts no branches, so it never has their events. */
static uint32_t occurrences(uint32_t type, const uint32_t *events)
{
    switch (type) {
    case 0x06:
        return events[SIM_LOADS];
    case 0x07:
        return events[SIM_STORES];
    case 0x08:
        return events[SIM_INSTRUCTIONS];
    case 0x09:
        return events[SIM_EXCEPTIONS_TAKEN];
    case 0x0A:
        return events[SIM_EXCEPTION_RETURNS];
    case 0x11:
        return events[SIM_CYCLES];
    case 0x13:
        return events[SIM_LOADS] + events[SIM_STORES];
    case 0x21:
        return events[SIM_BRANCHES];
    case 0x23:
        return events[SIM_CPI];
    case 0x24:
        return events[SIM_LSU];
    case 0x3C:
        return events[SIM_CPI] + events[SIM_LSU];
    default:
        return 0;
    }
}

void pmu_add(struct chip *chip, const uint32_t events[SIM_EVENT_COUNT])
{
    struct counters *counters = &chip->counters;
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    for (unsigned i = 0; i < SIM_EVENT_COUNT; i++)
        truth->pmu_events[i] += events[i];
    if (chip->regs[REG_PMU_CTRL] & CTRL_FREEZE && counters->pmu_overflows)
        return;
    uint32_t carry = 0, low_bytes_wrapped = 0;
    for (unsigned i = 0; i < SIM_PMU_COUNTERS; i++) {
        uint32_t type = chip->regs[REG_PMU_EVTYPER0 + i], before = counters->pmu[i], step = 0;
        if (chip->regs[REG_PMU_CNTEN] & BIT(i))
            step = type == EVENT_CHAIN && i % 2 ? carry : occurrences(type, events);
        carry = (before + step) >> 16;
        counters->pmu[i] = (uint16_t)(before + step);
        counters->pmu_overflows |= carry ? BIT(i) : 0;
        low_bytes_wrapped |= (before & 0xFF) + step > 0xFF ? BIT(i) : 0;
        truth->pmu_counters[i] += step;
    }
    if (low_bytes_wrapped && chip->regs[REG_PMU_CTRL] & CTRL_TRACE)
        truth->event_packets_lost += !itm_forward_now(chip, HEADER_PMU_OVERFLOW, low_bytes_wrapped);
}

uint32_t pmu_read_register(struct chip *chip, uint32_t offset)
{
    switch (offset) {
    case CCNTR:
        return dwt_read(chip, DWT_CYCCNT);
    case CNTENCLR:
    case INTENCLR:
        return register_read(chip, PMU_BASE + offset - SET_TO_CLEAR);
    case OVSCLR:
    case OVSSET:
        return chip->counters.pmu_overflows;
    case TYPE:
        return TYPE_VALUE;
    default:
        return offset / 4 < SIM_PMU_COUNTERS ? chip->counters.pmu[offset / 4]
                                             : register_read(chip, PMU_BASE + offset);
    }
}

static void write_cycle_counter(struct chip *chip, enum master master, uint32_t value)
{
    if (master == BY_DEBUGGER)
        audit_hazard(chip, HAZARD_CYCCNT_WRITTEN);
    dwt_advance(chip, chip->cycle);
    dwt_write_counter(chip, value);
}

void pmu_write_register(struct chip *chip, enum master master, struct word_write write)
{
    uint32_t offset = write.address - PMU_BASE;
    if (offset == PMU_CNTENSET || offset == PMU_INTENSET) {
        write.value |= register_read(chip, write.address);
    } else if (offset == CNTENCLR || offset == INTENCLR) {
        write.address -= SET_TO_CLEAR;
        write.value = register_read(chip, write.address) & ~write.value;
    } else if (offset == OVSSET) {
        chip->counters.pmu_overflows |= write.value & ALL_COUNTERS;
    } else if (offset == OVSCLR) {
        chip->counters.pmu_overflows &= ~write.value;
    } else if (offset == CCNTR) {
        write_cycle_counter(chip, master, write.value);
    } else if (offset / 4 < SIM_PMU_COUNTERS) {
        chip->counters.pmu[offset / 4] = (uint16_t)write.value;
    }
    if (offset == PMU_CTRL && write.value & CTRL_ZERO_EVENTS)
        memset(chip->counters.pmu, 0, sizeof chip->counters.pmu);
    if (offset == PMU_CTRL && write.value & CTRL_ZERO_CYCLES)
        write_cycle_counter(chip, master, 0);
    debug_write_setting(chip, master, write);
}
