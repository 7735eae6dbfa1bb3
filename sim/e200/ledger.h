/* ledger.h: one core's truth since the mark. */
#pragma once
#include "sim/e200/debug.h"
#include "sim/e200/pmu.h"
#include "sim/image.h"

enum {
    MAX_SPANS = 512,
    LONGEST_DURATION = 8191, /* above every threshold */
    MODE_COUNT = 4           /* MSR[PR] and MSR[PMM] */
};

/* All the time in which some counter ran with these settings. */
struct span {
    uint32_t pmlca, pmlcb;
    uint64_t count, cycles;
    uint64_t round; /* the last that added to it */
};

struct function_counts {
    uint64_t cycles, instructions, dcache_linefills, icache_linefills, branch_misses;
};

struct setting_history {
    bool by_debugger; /* who wrote last */
    uint32_t was;     /* before the debugger's first write */
    uint32_t written;
};

struct ledger {
    uint64_t booked[EVENT_COUNT]; /* the PMU's totals when they were last added to a mode */
    uint64_t by_mode[MODE_COUNT][EVENT_COUNT];
    uint64_t durations[TIMED_EVENT_COUNT][LONGEST_DURATION + 1];
    struct function_counts functions[SLOT_COUNT];
    struct span spans[MAX_SPANS];
    size_t span_count, last_spans[PMU_COUNTERS];
    uint64_t round;                   /* Counters with the same settings add to a span once in a round. */
    uint64_t passes[PMU_COUNTERS][2]; /* ended, begun */
    uint64_t halts, halted_cycles, longest_halt_cycles, spin_cycles;
    uint64_t injected, fifo_samples, pmu_interrupts;
    struct setting_history pmrs[PMR_COUNT], debug_registers[SELECT_LIMIT];
};

void ledger_mark(struct z7 *core);
/* Book the events so far to the present mode. Call it before the MSR changes. */
void ledger_book_mode(struct z7 *core);
void ledger_add_counted(struct ledger *ledger, unsigned counter, uint32_t pmlca, uint32_t pmlcb,
                        uint64_t count, uint64_t cycles);
void ledger_note_write(struct setting_history *history, uint32_t old, uint32_t value, bool by_debugger);
