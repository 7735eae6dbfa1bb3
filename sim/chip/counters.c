#include "sim/chip/counters.h"

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

enum {
    FIRST_ENABLE_BIT = 17,
    HEADER_EVENT = 0x05
};

static uint32_t enabled_in(uint32_t control)
{
    return control >> FIRST_ENABLE_BIT & (BIT(DWT_COUNTERS) - 1);
}

void counters_configure(struct chip *chip)
{
    chip->counters.active =
        pmu_enabled(chip) || (chip_trace_enabled(chip) && enabled_in(chip->regs[REG_DWT_CTRL]));
}

void counters_note_control(struct chip *chip, uint32_t control)
{
    uint32_t started = enabled_in(control & ~chip->regs[REG_DWT_CTRL]);
    for (unsigned i = 0; i < DWT_COUNTERS; i++)
        if (started & BIT(i))
            chip->counters.dwt[i] = 0;
}

static void add_to_dwt(struct chip *chip, uint32_t enabled, const uint32_t *events)
{
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    uint32_t wraps[DWT_COUNTERS] = {0};
    for (unsigned i = 0; i < SIM_EVENT_COUNT; i++) {
        if (i < DWT_COUNTERS && !(enabled & BIT(i)))
            continue;
        truth->dwt_events[i] += events[i];
        if (i < DWT_COUNTERS) {
            wraps[i] = (chip->counters.dwt[i] + events[i]) / DWT_COUNTER_WRAP;
            chip->counters.dwt[i] += (uint8_t)events[i];
        }
    }
    for (uint32_t sent = 0;; sent++) {
        uint32_t wrapped = 0;
        for (unsigned i = 0; i < DWT_COUNTERS; i++)
            wrapped |= wraps[i] > sent ? BIT(i) : 0;
        if (!wrapped)
            return;
        truth->event_packets_lost += !itm_forward_now(chip, HEADER_EVENT, wrapped);
    }
}

void counters_add(struct chip *chip, const uint32_t events[SIM_EVENT_COUNT])
{
    uint32_t enabled = enabled_in(chip->regs[REG_DWT_CTRL]);
    if (events[SIM_SLEEP] && chip->dwt.stops_in_sleep)
        return;
    if (enabled)
        add_to_dwt(chip, enabled, events);
    if (pmu_enabled(chip))
        pmu_add(chip, events);
}
