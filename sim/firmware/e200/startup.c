/* Start-up, timers and interrupt handlers. */
#include "e200.h"

#define PIT ((volatile struct channel *)0xC3FF0100)
#define PMU_SWITCH (*(volatile uint32_t *)0xC3F90800)
#define set_vector(spr, vector) write_spr(spr, (uint32_t)(vector)&0xFFFF)

struct channel {
    uint32_t ldval, cval, tctrl, tflg;
};

enum {
    DEC = 22,
    DECAR = 54,
    SPRG0 = 272,
    PIR = 286,
    DBCR0 = 308,
    DBCR1 = 309,
    IAC1 = 312,
    TSR = 336,
    TCR = 340,
    IVOR0 = 400,
    IVOR32 = 528,
    DEVENT = 975,
    DBCR0_IAC1 = 0x800000,
    TSR_DIS = 0x08000000,
    TCR_DIE_ARE = 0x04400000,
    MSR_CE_EE_ME = 0x29000,
    TICK_CYCLES = CORE_HZ / 1000
};

void tick_vector(void), crank_vector(void), overspeed_vector(void), system_call_vector(void),
    performance_monitor_vector(void), fatal_vector(void);

static uint32_t teeth, overspeed_checks;

/* As firmware that measures itself would: stores on PMC0, and taken branches on PMC1. */
KEEP static void take_counters(void)
{
    write_pmr(400, 0x80000000);
    write_pmr(16, 0);
    write_pmr(17, 0);
    write_pmr(144, 16 << 16);
    write_pmr(145, 13 << 16);
    write_pmr(272, 0);
    write_pmr(273, 0);
    write_pmr(400, 0);
}

void tick_isr(void)
{
    uint32_t wanted = PMU_SWITCH;
    write_spr(TSR, TSR_DIS);
    MAILBOXES[read_spr(PIR)].ticks++;
    if (wanted && !read_spr(SPRG0))
        take_counters();
    write_spr(SPRG0, wanted);
}

void crank_tooth_isr(void)
{
    PIT[0].tflg = 1;
    if (++teeth % 58 == 0)
        write_spr(DEVENT, 1);
}

void overspeed_isr(void)
{
    PIT[1].tflg = 1;
    overspeed_checks++;
}

void start_timers(uint32_t external_cycles, uint32_t critical_cycles)
{
    PIT[0].ldval = external_cycles - 1;
    PIT[1].ldval = critical_cycles - 1;
    PIT[0].tctrl = PIT[1].tctrl = 3;
}

/* A tick between the test and the wait costs a millisecond, and no more. */
KEEP void wait_for_tick(uint32_t core, uint32_t tick)
{
    while ((int32_t)(MAILBOXES[core].ticks - tick) < 0)
        __asm__ volatile(".long 0x7C00007C" ::: "memory"); /* wait */
}

void report_check(uint32_t core, int passed)
{
    if (passed)
        MAILBOXES[core].passed++;
    else
        MAILBOXES[core].failed++;
}

static void set_vectors(void)
{
    set_vector(IVOR0, overspeed_vector);
    set_vector(IVOR0 + 1, fatal_vector);
    set_vector(IVOR0 + 2, fatal_vector);
    set_vector(IVOR0 + 3, fatal_vector);
    set_vector(IVOR0 + 4, crank_vector);
    set_vector(IVOR0 + 5, fatal_vector);
    set_vector(IVOR0 + 6, fatal_vector);
    set_vector(IVOR0 + 8, system_call_vector);
    set_vector(IVOR0 + 10, tick_vector);
#ifdef SHARES_VECTOR
    set_vector(IVOR32 + 3, tick_vector);
#else
    set_vector(IVOR32 + 3, performance_monitor_vector);
#endif
}

void start_core(uint32_t core)
{
    set_vectors();
#ifdef LEAVES_BREAKPOINT /* It does nothing until a debugger sets EDM. */
    write_spr(IAC1, (uint32_t)tick_isr);
    write_spr(DBCR0, DBCR0_IAC1);
    write_spr(DBCR1, 0x80000000U /* IAC1 only in supervisor mode */);
#endif
    write_spr(DECAR, TICK_CYCLES);
    write_spr(DEC, TICK_CYCLES);
    write_spr(TCR, TCR_DIE_ARE);
    __asm__ volatile("mtmsr %0; isync" ::"r"(MSR_CE_EE_ME) : "memory");
    if (core)
        core1_main();
    else
        core0_main();
}
