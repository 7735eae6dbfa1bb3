#include "sim/e200/pmu.h"

#include <string.h>

#include "sim/e200/z7.h"

#define PMGC0_FAC BIT(31)
#define PMLCA_FC BIT(31)
#define PMC_OV BIT(31)

enum {
    PMGC0_PMIE = 0x40000000,
    PMGC0_FCECE = 0x20000000,
    PMGC0_TBEE = 0x100,
    PMLCA_CE = 0x04000000,
    PMLCA_WHAT_COUNTS = 0x78FF0000,
    PMLCB_TRIGGERED = 0x2000,
    PMLCB_THRESHOLD = 0x73F,
    SUPERVISOR_PMR = 16 /* what a register's own number has over its alias */
};

struct trigger {
    unsigned class, select;
};

static struct trigger trigger_of(uint32_t pmlcb, bool on)
{
    return on ? (struct trigger){pmlcb >> 28 & 7, pmlcb >> 19 & 15}
              : (struct trigger){pmlcb >> 24 & 7, pmlcb >> 14 & 15};
}

static struct trigger watchpoint_trigger(unsigned watchpoint)
{
    return (struct trigger){TRIGGER_WATCHPOINT + watchpoint / 16, watchpoint % 16};
}

static bool is_frozen(const struct pmu *pmu, unsigned counter)
{
    return pmu->registers[PMR_PMGC0] & PMGC0_FAC || pmu->registers[PMR_PMLCA + counter] & PMLCA_FC;
}

static bool is_counting(const struct z7 *core, unsigned counter)
{
    uint32_t a = core->pmu.registers[PMR_PMLCA + counter], b = core->pmu.registers[PMR_PMLCB + counter];
    uint32_t filters =
        (core->msr & MSR_PR ? PMLCA_FCU : PMLCA_FCS) | (core->msr & MSR_PMM ? PMLCA_FCM1 : PMLCA_FCM0);
    return pmu_event_of(a) && !is_frozen(&core->pmu, counter) &&
           (!(a & filters) || z7_event_ignores_msr(pmu_event_of(a))) &&
           (!(b & PMLCB_TRIGGER_CLASSES) || b & PMLCB_TRIGGERED);
}

static uint64_t source_of(const struct pmu *pmu, unsigned counter)
{
    unsigned event = pmu_event_of(pmu->registers[PMR_PMLCA + counter]);
    return event < FIRST_TIMED_EVENT ? pmu->totals[event] : pmu->over_threshold[counter];
}

static bool has_condition(const struct pmu *pmu)
{
    bool condition = pmu->time_base_rose;
    for (unsigned i = 0; i < PMU_COUNTERS; i++)
        condition |= pmu->registers[PMR_PMLCA + i] & PMLCA_CE && pmu->registers[PMR_PMC + i] & PMC_OV;
    return condition;
}

static void switch_counters(struct z7 *core, struct trigger trigger, bool on)
{
    for (unsigned i = 0; i < PMU_COUNTERS; i++) {
        uint32_t *pmlcb = &core->pmu.registers[PMR_PMLCB + i];
        struct trigger wanted = trigger_of(*pmlcb, on);
        if (wanted.class != trigger.class || wanted.select != trigger.select || is_frozen(&core->pmu, i) ||
            on == !!(*pmlcb & PMLCB_TRIGGERED))
            continue;
        *pmlcb ^= PMLCB_TRIGGERED;
        core->ledger.passes[i][on]++;
    }
}

static void pull_trigger(struct z7 *core, struct trigger trigger)
{
    switch_counters(core, trigger, true);
    switch_counters(core, trigger, false);
}

/* Returns whether this has made new events. */
static bool advance_counter(struct z7 *core, unsigned counter, uint64_t count)
{
    static const uint8_t watched_bits[] = {31, 20, 14, 8, 4, 2, 1, 0};
    struct pmu *pmu = &core->pmu;
    uint64_t from = pmu->registers[PMR_PMC + counter], to = from + count;
    unsigned bit = watched_bits[pmu->registers[PMR_PMLCA + counter] >> 12 & 7];
    uint64_t pulses = debug_is_external(&core->debug) ? (to >> bit) - (from >> bit) : 0;
    pmu->registers[PMR_PMC + counter] = (uint32_t)to;
    pmu->totals[EV_PMC0_WRAP + counter] += to >> 32;
    pmu->totals[EV_WATCHPOINT0 + WATCH_PMC0 + counter] += pulses;
    if ((to + PMC_OV) >> 32 != (from + PMC_OV) >> 32)
        pull_trigger(core, (struct trigger){TRIGGER_OVERFLOW, counter});
    if (pulses)
        pull_trigger(core, watchpoint_trigger(WATCH_PMC0 + counter));
    return pulses || to >> 32;
}

static bool hand_out(struct z7 *core, uint64_t cycles)
{
    struct pmu *pmu = &core->pmu;
    uint64_t counts[PMU_COUNTERS];
    core->ledger.round++;
    for (unsigned i = 0; i < PMU_COUNTERS; i++) {
        uint64_t source = source_of(pmu, i);
        bool counting = is_counting(core, i);
        counts[i] = counting ? source - pmu->seen[i] : 0;
        pmu->seen[i] = source;
        if (counting && (counts[i] || cycles))
            ledger_add_counted(&core->ledger, i, pmu->registers[PMR_PMLCA + i] & PMLCA_WHAT_COUNTS,
                               pmu->registers[PMR_PMLCB + i] & ~(uint32_t)PMLCB_TRIGGERED, counts[i], cycles);
    }
    bool more = false;
    for (unsigned i = 0; i < PMU_COUNTERS; i++)
        more |= counts[i] && advance_counter(core, i, counts[i]);
    return more;
}

void pmu_sync(struct z7 *core)
{
    struct pmu *pmu = &core->pmu;
    uint64_t cycles = pmu->totals[EV_CYCLES] - pmu->seen_cycles;
    pmu->seen_cycles = pmu->totals[EV_CYCLES];
    pmu->totals[EV_EE_OFF_CYCLES] += core->msr & MSR_EE ? 0 : cycles;
    pmu->totals[EV_CE_OFF_CYCLES] += core->msr & MSR_CE ? 0 : cycles;
    /* A chain has four links at most; the bound ends a counter that feeds itself. */
    for (unsigned link = 0; link <= PMU_COUNTERS && hand_out(core, link ? 0 : cycles); link++)
        continue;
    if (pmu->registers[PMR_PMGC0] & PMGC0_FCECE && has_condition(pmu))
        pmu->registers[PMR_PMGC0] |= PMGC0_FAC;
}

static bool follows_a_counter(struct trigger trigger)
{
    return trigger.class == TRIGGER_OVERFLOW ||
           (trigger.class == TRIGGER_HIGH_WATCHPOINT && trigger.select + 16 >= WATCH_PMC0);
}

static void follow_settings(struct pmu *pmu)
{
    pmu->eager = pmu->registers[PMR_PMGC0] & (PMGC0_PMIE | PMGC0_FCECE);
    for (unsigned i = 0; i < PMU_COUNTERS; i++) {
        uint32_t pmlcb = pmu->registers[PMR_PMLCB + i];
        pmu->eager |=
            follows_a_counter(trigger_of(pmlcb, true)) || follows_a_counter(trigger_of(pmlcb, false));
        pmu->seen[i] = source_of(pmu, i);
    }
}

bool pmu_find(unsigned number, enum pmr *pmr, bool *alias)
{
    unsigned bank = number / 128, counter = number % 128 & ~(unsigned)SUPERVISOR_PMR;
    *alias = !(number & SUPERVISOR_PMR);
    *pmr = bank * PMU_COUNTERS + counter;
    return counter < PMU_COUNTERS && *pmr < PMR_COUNT;
}

uint32_t pmu_read(struct z7 *core, enum pmr pmr)
{
    pmu_sync(core);
    return core->pmu.registers[pmr];
}

static uint32_t defined_bits(enum pmr pmr)
{
    static const uint32_t masks[] = {UINT32_MAX, 0xFCFF7000, 0x777BE73F, 0xE0001900};
    bool lacks_threshold = pmr >= PMR_PMLCB + PMU_TIMED_COUNTERS && pmr < PMR_PMGC0;
    return masks[pmr / PMU_COUNTERS] & ~(lacks_threshold ? (uint32_t)PMLCB_THRESHOLD : 0);
}

static void check_setting(struct z7 *core, enum pmr pmr, uint32_t value)
{
    unsigned counter = pmr % PMU_COUNTERS, event = pmu_event_of(value);
    struct trigger on = trigger_of(value, true), off = trigger_of(value, false);
    char name[EVENT_NAME_BYTES];
    if (value & ~defined_bits(pmr))
        z7_hazard(core, "reserved bits of a PMR written");
    if (pmr - counter == PMR_PMLCA) {
        if (!z7_event_name(event, name) || (event >= FIRST_TIMED_EVENT && counter >= PMU_TIMED_COUNTERS))
            z7_hazard(core, "event selected that the counter does not have");
        if (event == EV_PMC0_WRAP + counter)
            z7_hazard(core, "counter chained to itself");
    } else if (pmr - counter == PMR_PMLCB) {
        bool on_overflow = on.class == TRIGGER_OVERFLOW, off_overflow = off.class == TRIGGER_OVERFLOW;
        if ((on_overflow && on.select == counter) || (off_overflow && off.select == counter) ||
            (on_overflow && off_overflow && on.select == off.select) || on.class > TRIGGER_HIGH_WATCHPOINT ||
            off.class > TRIGGER_HIGH_WATCHPOINT)
            z7_hazard(core, "undefined trigger selected");
    }
}

void pmu_write(struct z7 *core, enum pmr pmr, uint32_t value, bool by_debugger)
{
    struct pmu *pmu = &core->pmu;
    pmu_sync(core);
    if (by_debugger)
        check_setting(core, pmr, value);
    value &= defined_bits(pmr);
    ledger_note_write(&core->ledger.pmrs[pmr], pmu->registers[pmr], value, by_debugger);
    /* Whoever chooses a counter's event answers for its count too. */
    unsigned pmc = pmr - PMR_PMLCA;
    if (pmc < PMU_COUNTERS && by_debugger != core->ledger.pmrs[pmc].by_debugger)
        ledger_note_write(&core->ledger.pmrs[pmc], pmu->registers[pmc], pmu->registers[pmc], by_debugger);
    if (pmr == PMR_PMGC0) {
        pmu->time_base_rose = false;
        pmu->armed_by_debugger = by_debugger;
    }
    pmu->registers[pmr] = value;
    follow_settings(pmu);
    pmu_sync(core);
}

void pmu_reset(struct z7 *core)
{
    pmu_sync(core);
    memset(core->pmu.registers, 0, sizeof core->pmu.registers);
    memset(core->ledger.pmrs, 0, sizeof core->ledger.pmrs);
    core->pmu.time_base_rose = false;
    follow_settings(&core->pmu);
}

/* A counter that the signal turns on or off counts the signal itself. */
void pmu_signal(struct z7 *core, enum z7_event event, enum trigger_class class, unsigned select)
{
    pmu_sync(core);
    switch_counters(core, (struct trigger){class, select}, true);
    core->pmu.totals[event]++;
    pmu_sync(core);
    switch_counters(core, (struct trigger){class, select}, false);
}

void pmu_watchpoint(struct z7 *core, unsigned watchpoint)
{
    struct trigger trigger = watchpoint_trigger(watchpoint);
    if (debug_is_external(&core->debug))
        pmu_signal(core, EV_WATCHPOINT0 + watchpoint, trigger.class, trigger.select);
}

void pmu_time(struct z7 *core, enum z7_event event, uint64_t cycles)
{
    struct pmu *pmu = &core->pmu;
    pmu->totals[event]++;
    core->ledger.durations[event - FIRST_TIMED_EVENT][smaller(cycles, LONGEST_DURATION)]++;
    for (unsigned i = 0; i < PMU_TIMED_COUNTERS; i++)
        pmu->over_threshold[i] += pmu_event_of(pmu->registers[PMR_PMLCA + i]) == event &&
                                  cycles > pmu_threshold_of(pmu->registers[PMR_PMLCB + i]);
}

void pmu_follow_time_base(struct z7 *core, uint64_t from, uint64_t to)
{
    static const uint8_t bits[] = {0, 8, 12, 16};
    struct pmu *pmu = &core->pmu;
    unsigned bit = bits[pmu->registers[PMR_PMGC0] >> 11 & 3];
    pmu->totals[EV_TIMEBASE_EDGES] += (to >> bit) - (from >> bit);
    if (pmu->registers[PMR_PMGC0] & PMGC0_TBEE && ((to >> bit) + 1) / 2 != ((from >> bit) + 1) / 2)
        pmu->time_base_rose = true;
    if (pmu->eager)
        pmu_sync(core);
}

bool pmu_wants_interrupt(const struct pmu *pmu)
{
    return pmu->registers[PMR_PMGC0] & PMGC0_PMIE && has_condition(pmu);
}

void pmu_interrupt_taken(struct z7 *core)
{
    core->pmu.registers[PMR_PMGC0] &= ~(uint32_t)PMGC0_PMIE;
    core->pmu.time_base_rose = false;
    core->ledger.pmu_interrupts++;
}
