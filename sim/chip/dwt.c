#include "sim/chip/dwt.h"

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

enum {
    POSTCNT_USERS = DWT_PCSAMPLENA | DWT_CYCEVTENA,
    HEADER_EVENT = 0x05,
    HEADER_SLEEP_SAMPLE = 0x15,
    HEADER_PC_SAMPLE = 0x17,
    EVENT_POSTCNT = BIT(5),
};

static unsigned tap_bit(const struct chip *chip)
{
    return chip->regs[REG_DWT_CTRL] & DWT_CYCTAP ? 10 : 6;
}

static uint32_t read_postcnt(const struct chip *chip)
{
    const struct dwt *dwt = &chip->dwt;
    if (dwt->expiry_count == NEVER)
        return (chip->regs[REG_DWT_CTRL] & DWT_POSTINIT) >> 5;
    return (uint32_t)((dwt->expiry_count >> tap_bit(chip)) - (dwt->count >> tap_bit(chip)) - 1);
}

static void load_postcnt(struct chip *chip, uint32_t postcnt)
{
    struct dwt *dwt = &chip->dwt;
    bool runs = chip->regs[REG_DWT_CTRL] & POSTCNT_USERS;
    dwt->expiry_count = runs ? ((dwt->count >> tap_bit(chip)) + postcnt + 1) << tap_bit(chip) : NEVER;
}

static void schedule_sync(struct chip *chip)
{
    unsigned tap = (chip->regs[REG_DWT_CTRL] & DWT_SYNCTAP) >> 10, bit = 22 + 2 * tap;
    chip->dwt.sync_count = tap ? ((chip->dwt.count >> bit) + 1) << bit : NEVER;
}

void dwt_update_due_cycle(struct chip *chip)
{
    struct dwt *dwt = &chip->dwt;
    uint64_t next = smaller(dwt->expiry_count, dwt->sync_count);
    dwt->due_cycle = dwt->counting && next != NEVER ? dwt->cycle + (next - dwt->count) : NEVER;
    if (chip->timestamps.on)
        dwt->due_cycle = smaller(dwt->due_cycle, dwt->cycle + (chip->timestamps.due - dwt->clock));
}

bool dwt_has_lock(const struct chip *chip)
{
    return chip->faults[FAULT_LOCKED_DWT] || chip->face->core == CORTEX_M7;
}

void dwt_power_on(struct chip *chip)
{
    uint64_t cycle = chip->core->cycle;
    chip->dwt = (struct dwt){.cycle = cycle,
                             .slept = chip->core->ops->moment(chip->core, cycle).slept,
                             .expiry_count = NEVER,
                             .sync_count = NEVER,
                             .due_cycle = NEVER};
}

void dwt_configure(struct chip *chip)
{
    struct dwt *dwt = &chip->dwt;
    dwt->counting =
        (chip_trace_enabled(chip) && chip->regs[REG_DWT_CTRL] & DWT_CYCCNTENA) || pmu_counts_cycles(chip);
    dwt->stops_in_sleep = chip->faults[FAULT_SLEEP_STOPS_CLOCK] ||
                          (identity_of(chip)->idcode && !(chip->regs[REG_DBGMCU_CR] & DBGMCU_SLEEP));
    schedule_sync(chip);
    timestamps_configure(chip);
    dwt_update_due_cycle(chip);
}

static void postcnt_expired(struct chip *chip, const struct moment *moment)
{
    uint32_t control = chip->regs[REG_DWT_CTRL];
    double time_ns = chip_time_of(chip, chip->dwt.cycle);
    load_postcnt(chip, (control & DWT_POSTPRESET) >> 1);
    if (!(control & DWT_PCSAMPLENA)) {
        itm_forward(chip, time_ns, HEADER_EVENT, EVENT_POSTCNT);
        return;
    }
    bool fitted = moment->asleep ? itm_forward(chip, time_ns, HEADER_SLEEP_SAMPLE, 0)
                                 : itm_forward(chip, time_ns, HEADER_PC_SAMPLE, moment->pc);
    chip->audit.truth.swo.samples_due++;
    chip->audit.truth.swo.dropped_in_chip += !fitted;
}

void dwt_advance(struct chip *chip, uint64_t cycle)
{
    struct dwt *dwt = &chip->dwt;
    while (dwt->cycle < cycle) {
        uint64_t stop = smaller(cycle, dwt->due_cycle);
        struct moment moment = chip->core->ops->moment(chip->core, stop);
        uint64_t clocked = stop - dwt->cycle - (dwt->stops_in_sleep ? moment.slept - dwt->slept : 0);
        dwt->clock += clocked;
        dwt->count += dwt->counting ? clocked : 0;
        dwt->cycle = stop;
        dwt->slept = moment.slept;
        if (chip->timestamps.on && dwt->clock == chip->timestamps.due)
            timestamps_send(chip, chip_time_of(chip, stop));
        if (dwt->count == dwt->sync_count) {
            itm_synchronise(chip, chip_time_of(chip, stop));
            schedule_sync(chip);
        }
        if (dwt->count == dwt->expiry_count)
            postcnt_expired(chip, &moment);
        if (dwt->stops_in_sleep && moment.asleep) {
            dwt->cycle = smaller(cycle, moment.steady_until);
            dwt->slept += dwt->cycle - stop;
        }
        dwt_update_due_cycle(chip);
    }
}

static uint32_t read_pcsr(const struct chip *chip)
{
    if (chip->faults[FAULT_PCSR_ZERO])
        return 0;
    if (!chip_running(chip))
        return UINT32_MAX;
    struct moment moment = chip_moment(chip);
    return moment.asleep && chip->faults[FAULT_PCSR_SLEEP_ONES] ? UINT32_MAX : moment.pc;
}

uint32_t dwt_read(struct chip *chip, uint32_t offset)
{
    if (offset == DWT_PCSR)
        return read_pcsr(chip);
    dwt_advance(chip, chip->cycle);
    if (offset == DWT_CYCCNT)
        return (uint32_t)chip->dwt.count;
    if (offset - DWT_CPICNT < 4 * DWT_COUNTERS)
        return chip->counters.dwt[(offset - DWT_CPICNT) / 4];
    if (offset == OFFSET_LSR)
        return dwt_has_lock(chip) ? 1 | chip->regs[REG_DWT_LAR] << 1 : 0;
    enum reg reg = register_at(chip, DWT_BASE + offset);
    if (reg == REG_DWT_CTRL)
        return (chip->regs[reg] & ~(uint32_t)DWT_POSTINIT) | read_postcnt(chip) << 5;
    return register_read(chip, DWT_BASE + offset) | comparators_take_matched(chip, reg);
}

void dwt_write_control(struct chip *chip, uint32_t value)
{
    uint32_t postcnt = read_postcnt(chip);
    if ((chip->regs[REG_DWT_CTRL] | value) & POSTCNT_USERS)
        value = (value & ~(uint32_t)DWT_POSTINIT) | postcnt << 5;
    counters_note_control(chip, value);
    chip->regs[REG_DWT_CTRL] = value;
    load_postcnt(chip, postcnt);
}

void dwt_write_counter(struct chip *chip, uint32_t value)
{
    uint32_t postcnt = read_postcnt(chip);
    chip->dwt.count = chip->face->core == CORTEX_M0PLUS ? 0 : value;
    load_postcnt(chip, postcnt);
    dwt_configure(chip);
}
