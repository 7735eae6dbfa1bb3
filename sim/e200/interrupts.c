#include "sim/e200/interrupts.h"

#include "sim/e200/z7.h"

enum {
    TCR_DIE = 0x04000000,
    TCR_ARE = 0x00400000,
    MSR_ME = 0x1000,
    MSR_DE = 0x200
};

static const struct {
    enum ivor ivor;
    uint32_t enable;
    enum z7_event taken, late, late_pending; /* 0 for none */
} sources[TIMER_COUNT] = {
    {IVOR_CRITICAL, MSR_CE, EV_CRIT_INTERRUPTS, EV_LATE_CRIT_INTERRUPTS, EV_LATE_CRIT_PENDING},
    {IVOR_EXTERNAL, MSR_EE, EV_EXT_INTERRUPTS, EV_LATE_EXT_INTERRUPTS, EV_LATE_EXT_PENDING},
    {.ivor = IVOR_DECREMENTER, .enable = MSR_EE},
};

void interrupt_enter(struct z7 *core, enum ivor ivor)
{
    uint32_t *sprs = core->system.sprs;
    bool critical = ivor == IVOR_CRITICAL;
    uint32_t *saved = &sprs[critical ? SPR_CSRR0 : SPR_SRR0];
    uint32_t offset = sprs[ivor < 32 ? SPR_IVOR0 + ivor : SPR_IVOR32 + ivor - 32];
    saved[0] = core->pc;
    saved[1] = core->msr;
    core->waiting = core->debug.skips_iac = false;
    z7_set_msr(core, core->msr & (critical ? MSR_ME : MSR_CE | MSR_ME | MSR_DE));
    pmu_signal(core, EV_INTERRUPTS, TRIGGER_INTERRUPT, 0);
    pmu_watchpoint(core, critical ? WATCH_CRITICAL_INTERRUPT : WATCH_INTERRUPT);
    debug_count(core, critical ? 0 : DBCR3_INTERRUPTS, 1);
    pipeline_redirect(core, (sprs[SPR_IVPR] & 0xFFFF0000) | (offset & 0xFFF0));
}

void interrupt_return(struct z7 *core, bool critical)
{
    const uint32_t *saved = &core->system.sprs[critical ? SPR_CSRR0 : SPR_SRR0];
    core->pmu.totals[EV_INTERRUPT_RETURNS]++;
    pmu_watchpoint(core, critical ? WATCH_CRITICAL_RETURN : WATCH_RETURN);
    debug_count(core, critical ? 0 : DBCR3_RETURNS, 1);
    pipeline_redirect(core, saved[0]);
    z7_set_msr(core, saved[1]);
}

uint64_t interrupt_run_timers(struct z7 *core)
{
    uint64_t next = NEVER;
    for (enum timer_number i = 0; i < TIMER_COUNT; i++) {
        struct timer *timer = &core->system.timers[i];
        if (timer->due <= core->now) {
            bool repeats = timer->period && (i != TIMER_DECREMENTER || core->system.sprs[SPR_TCR] & TCR_ARE);
            timer->raised_at = timer->raised ? timer->raised_at : timer->due;
            timer->raised = true;
            timer->due =
                repeats ? core->now + timer->period - (core->now - timer->due) % timer->period : NEVER;
        }
        next = smaller(next, timer->due);
    }
    return next;
}

static void take_timer(struct z7 *core, enum timer_number number)
{
    const struct timer *timer = &core->system.timers[number];
    interrupt_enter(core, sources[number].ivor);
    if (!sources[number].taken)
        return;
    uint64_t waited = core->now - timer->raised_at;
    core->pmu.totals[sources[number].taken]++;
    pmu_time(core, sources[number].late, waited);
    pmu_time(core, sources[number].late_pending, smaller(waited, core->now - timer->enabled_at));
}

bool interrupt_take_pending(struct z7 *core)
{
    for (enum timer_number i = 0; i < TIMER_COUNT && !core->system.at_pmu_vector; i++) {
        if (core->system.timers[i].raised && core->msr & sources[i].enable &&
            (i != TIMER_DECREMENTER || core->system.sprs[SPR_TCR] & TCR_DIE)) {
            take_timer(core, i);
            return true;
        }
    }
    if (!(core->msr & MSR_EE) || !pmu_wants_interrupt(&core->pmu))
        return false;
    pmu_interrupt_taken(core);
    interrupt_enter(core, IVOR_PMU);
    core->system.at_pmu_vector = true;
    return true;
}

void interrupt_note_enables(struct z7 *core, uint32_t enables)
{
    for (enum timer_number i = 0; i < TIMER_COUNT; i++)
        if (enables & sources[i].enable)
            core->system.timers[i].enabled_at = core->now;
}

void interrupt_reach_pmu_handler(struct z7 *core)
{
    core->system.at_pmu_vector = false;
    if (core->pmu.armed_by_debugger)
        z7_hazard(core, "unexpected performance monitor interrupt reached the firmware");
}
