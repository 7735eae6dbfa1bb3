#include "sim/e200/z7.h"

#include <unicorn/unicorn.h>

#include "sim/e200/interrupts.h"
#include "sim/e200/mpc.h"

enum {
    NOWHERE = 0x7FFFFFFC /* Unicorn wants an address at which to stop. */
};

static int unicorn_register(unsigned number)
{
    static const int special[] = {UC_PPC_REG_LR, UC_PPC_REG_CTR, UC_PPC_REG_XER, UC_PPC_REG_CR};
    return number < Z7_LR ? UC_PPC_REG_0 + (int)number : special[number - Z7_LR];
}

uint32_t z7_register(const struct z7 *core, unsigned number)
{
    uint32_t value = core->registers[number];
    if (!core->program->is_vle)
        uc_reg_read(core->engine, unicorn_register(number), &value);
    return value;
}

void z7_set_register(struct z7 *core, unsigned number, uint32_t value)
{
    if (core->program->is_vle)
        core->registers[number] = value;
    else
        uc_reg_write(core->engine, unicorn_register(number), &value);
}

void z7_set_msr(struct z7 *core, uint32_t msr)
{
    pmu_sync(core);
    if ((msr ^ core->msr) & (MSR_PR | MSR_PMM))
        ledger_book_mode(core);
    interrupt_note_enables(core, msr & ~core->msr);
    core->msr = msr;
}

void z7_hazard(struct z7 *core, const char *text)
{
    guest_hazard(&core->chip->guest, text);
}

static uint32_t data_address(const struct z7 *core, const struct op *op)
{
    uint32_t base = op->base == NO_REGISTER ? 0 : z7_register(core, op->base);
    uint32_t offset = op->index == NO_REGISTER ? (uint32_t)op->offset : z7_register(core, op->index);
    return base + offset;
}

static void follow_counters(struct z7 *core)
{
    if (!core->pmu.eager)
        return;
    pmu_sync(core);
    if (core->msr & MSR_EE && pmu_wants_interrupt(&core->pmu))
        core->limit = 0;
}

/* Returns whether the instruction runs now. `address` becomes that of a load or store. */
static bool begin_instruction(struct z7 *core, uint32_t pc, uint32_t *address)
{
    bool watched = debug_is_external(&core->debug);
    if (core->pipeline.branch) {
        pipeline_resolve_branch(core, pc);
        follow_counters(core);
    }
    core->pc = pc;
    if (core->now >= core->limit || (watched && !debug_admit(core, pc)))
        return false;
    core->debug.skips_iac = false;
    if (core->system.at_pmu_vector)
        interrupt_reach_pmu_handler(core);
    const struct op *op = program_op(core->program, pc);
    *address = 0;
    if (op->kind == OP_LOAD || op->kind == OP_STORE) {
        *address = data_address(core, op);
        if (watched)
            debug_compare_data(core, *address);
    }
    pipeline_issue(core, op, pc, *address);
    follow_counters(core);
    core->interprets = op->kind == OP_SYSTEM || *address >= MPC_DEVICE_BASE;
    return true;
}

static void on_instruction(uc_engine *engine, uint64_t address, uint32_t size, void *context)
{
    struct z7 *core = context;
    uint32_t data;
    (void)size;
    if (address >= MPC_FLASH_BYTES || !begin_instruction(core, (uint32_t)address, &data) || core->interprets)
        uc_emu_stop(engine);
}

static void crash(struct z7 *core)
{
    z7_hazard(core, "firmware crashed");
    core->crashed = true;
    core->pipeline.branch = NULL;
}

static void refuse_instruction(struct z7 *core)
{
    uint32_t opcode = program_word(core->program, core->pc) >> (core->program->is_vle ? 16 : 0);
    if (!opcode && core->debug.registers[SELECT_OCR] & OCR_FDB)
        halt_enter(core);
    else
        crash(core);
}

static void execute_book_e(struct z7 *core)
{
    if (!program_can_fetch(core->program, core->pc) ||
        uc_emu_start(core->engine, core->pc, NOWHERE, 0, 0) != UC_ERR_OK)
        crash(core);
    else if (core->interprets &&
             !system_interpret(core, &(struct step){.opcode = program_word(core->program, core->pc)}))
        refuse_instruction(core);
}

/* As with Unicorn, a run ends after an instruction that may have changed what is due next. */
static void execute_vle(struct z7 *core)
{
    for (uint32_t address; !core->interprets;) {
        if (!program_can_fetch(core->program, core->pc)) {
            crash(core);
            return;
        }
        if (!begin_instruction(core, core->pc, &address))
            return;
        if (!vle_execute(core, &core->program->vle[core->pc / 2], address)) {
            refuse_instruction(core);
            return;
        }
    }
}

static void execute(struct z7 *core)
{
    core->interprets = false;
    if (core->program->is_vle)
        execute_vle(core);
    else
        execute_book_e(core);
}

/* EDBCR0[DFT] says which timers go on. */
static void stay_halted(struct z7 *core, uint64_t cycles)
{
    unsigned frozen = core->debug.registers[SELECT_EDBCR0] >> 28 & 3;
    struct timer *decrementer = &core->system.timers[TIMER_DECREMENTER];
    if (frozen % 2 == 0 && decrementer->due != NEVER)
        decrementer->due += cycles;
    core->time_base += frozen >= 2 ? cycles : 0;
    core->now += cycles;
    core->halt.cycles += cycles;
    core->ledger.halted_cycles += cycles;
    uint64_t since_mark = smaller(core->halt.cycles, core->ledger.halted_cycles);
    if (since_mark > core->ledger.longest_halt_cycles)
        core->ledger.longest_halt_cycles = since_mark;
}

static void run_until_next_event(struct z7 *core, uint64_t until)
{
    uint64_t start = core->now;
    core->limit = smaller(until, interrupt_run_timers(core));
    if (debug_wants_halt(&core->debug)) {
        halt_enter(core);
    } else if (core->crashed) {
        core->now = until;
    } else if (!interrupt_take_pending(core)) {
        if (core->waiting) {
            core->ledger.functions[SLOT_SLEEP].cycles += core->limit - core->now;
            core->now = core->limit;
        } else {
            execute(core);
        }
    }
    core->time_base += core->now - start;
}

void z7_run(struct z7 *core, uint64_t until)
{
    while (core->now < until) {
        uint64_t time_base = core->time_base;
        if (core->halted)
            stay_halted(core, until - core->now);
        else
            run_until_next_event(core, until);
        pmu_follow_time_base(core, time_base, core->time_base);
    }
    if (!core->halted && debug_wants_halt(&core->debug))
        halt_enter(core);
}

void z7_reset(struct z7 *core, bool power_on)
{
    pmu_reset(core);
    debug_unit_reset(core, power_on);
    z7_set_msr(core, 0);
    system_reset(&core->system);
    core->pipeline = (struct pipeline){0};
    core->pc = core->program->entry;
    core->waiting = core->halted = core->crashed = false;
    if (power_on)
        core->nexus = (struct nexus){0};
}

bool z7_open(struct z7 *core, struct sim_error *err)
{
    /* Unicorn's own e200 models end the process; the e500 has the same plain instructions. */
    uc_hook hook;
    union {
        uc_cb_hookcode_t function;
        void *pointer;
    } callback = {on_instruction};
    uc_err status = uc_open(UC_ARCH_PPC, UC_MODE_PPC32 | UC_MODE_BIG_ENDIAN, &core->engine);
    status = status ? status
                    : uc_ctl(core->engine, UC_CTL_CPU_MODEL | 1U << 26 | 1U << 30, UC_CPU_PPC32_E500V2_V22);
    status = status ? status : uc_mem_map(core->engine, 0, MPC_FLASH_BYTES, UC_PROT_READ | UC_PROT_EXEC);
    status = status ? status : uc_mem_write(core->engine, 0, core->program->flash, MPC_FLASH_BYTES);
    status = status ? status
                    : uc_mem_map_ptr(core->engine, MPC_RAM_BASE, MPC_RAM_BYTES, UC_PROT_READ | UC_PROT_WRITE,
                                     core->ram);
    status = status ? status : uc_hook_add(core->engine, &hook, UC_HOOK_CODE, callback.pointer, core, 1, 0);
    return !status || sim_fail(err, "Unicorn cannot make a PowerPC: %s", uc_strerror(status));
}

void z7_close(struct z7 *core)
{
    if (core->engine)
        uc_close(core->engine);
}
