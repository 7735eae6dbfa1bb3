/* z7.h: an e200z7 core. Unicorn runs plain Book E instructions; the MSR, interrupts and timers are ours. */
#pragma once
#include "sim/e200/halt.h"
#include "sim/e200/ledger.h"
#include "sim/e200/nexus.h"
#include "sim/e200/once.h"
#include "sim/e200/pipeline.h"
#include "sim/e200/system.h"

struct mpc;

enum {
    MSR_CE = 0x20000,
    MSR_EE = 0x8000,
    MSR_PR = 0x4000,
    MSR_PMM = 0x4
};

/* r0 to r31 come first. */
enum z7_register {
    Z7_LR = 32,
    Z7_CTR,
    Z7_XER,
    Z7_CR,
    Z7_REGISTER_COUNT
};

struct z7 {
    struct mpc *chip;
    unsigned number;
    const struct program *program;
    uint8_t *ram;
    struct uc_struct *engine;
    uint32_t registers[Z7_REGISTER_COUNT]; /* of VLE firmware; Unicorn keeps those of Book E */

    uint64_t now;   /* in cycles of the board's clock, which go on in a halt */
    uint64_t limit; /* Unicorn stops at the first instruction from this cycle on. */
    uint64_t time_base;
    uint32_t pc, msr;
    bool waiting, halted, crashed;
    bool interprets; /* Unicorn has stopped before an instruction that is ours to carry out. */

    struct z7_system system;
    struct pipeline pipeline;
    struct pmu pmu;
    struct debug_unit debug;
    struct halt halt;
    struct once once;
    struct nexus nexus;
    struct ledger ledger;
};

/* `chip`, `number`, `program` and `ram` must have been set. */
bool z7_open(struct z7 *core, struct sim_error *err);
void z7_close(struct z7 *core);
void z7_reset(struct z7 *core, bool power_on);
/* May go one instruction further. */
void z7_run(struct z7 *core, uint64_t until);

uint32_t z7_register(const struct z7 *core, unsigned number);
void z7_set_register(struct z7 *core, unsigned number, uint32_t value);
void z7_set_msr(struct z7 *core, uint32_t msr);
void z7_hazard(struct z7 *core, const char *text);
