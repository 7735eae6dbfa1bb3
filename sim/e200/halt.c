#include "sim/e200/halt.h"

#include <string.h>

#include "sim/e200/interrupts.h"
#include "sim/e200/mpc.h"

#define CTL_INTERNAL UINT32_C(0xFFE00000)

enum {
    CTL_WAITING = 0x10000,
    CTL_PCINV = 0x800,
    CTL_FFRA = 0x400,
    CTL_IAC_HITS = 0x1E00F0,
    CTL_FETCH_FAULTS = 0x30D,
    CTL_VLE = 0x2,
    MOST_PC_OFFSET = 5,

    BOOK_E_NOP = 0x60000000,
    E_ORI = 0x1800D000,
    SE_MR = 0x0100
};

static bool strikes(const struct z7 *core, enum mpc_fault fault)
{
    uint32_t period = core->chip->faults[fault];
    return period && core->halt.serial % period == 0;
}

/* A 16-bit opcode that stands for the Book E one at the same address, and is no no-op. */
static uint32_t vle_stand_in(uint32_t opcode)
{
    return (SE_MR | (opcode * 0x9E3779B1U) >> 24) << 16;
}

static void present(struct z7 *core)
{
    uint32_t *cpuscr = core->halt.cpuscr;
    uint64_t random = sim_random(&core->chip->random);
    bool precise = core->debug.iac_hits || core->system.at_pmu_vector || random & 1;
    uint32_t offset = precise ? 0 : 1 + (uint32_t)(random >> 1 & 0xFFFF) % MOST_PC_OFFSET;
    cpuscr[CPUSCR_WBBR_LOW] = (uint32_t)sim_random(&core->chip->random);
    cpuscr[CPUSCR_WBBR_HIGH] = 0;
    cpuscr[CPUSCR_MSR] = core->msr;
    cpuscr[CPUSCR_PC] = offset ? core->pc + 4 * offset - 4 : core->pc;
    cpuscr[CPUSCR_IR] = offset ? (uint32_t)(random >> 24) : program_word(core->program, core->pc);
    cpuscr[CPUSCR_CTL] = ((uint32_t)(random >> 32) & CTL_INTERNAL) | (core->waiting ? CTL_WAITING : 0) |
                         offset << 12 | core->debug.iac_hits;
    if (core->program->is_vle) {
        cpuscr[CPUSCR_CTL] |= CTL_VLE;
    } else if (core->chip->faults[MPC_FAULT_VLE]) {
        cpuscr[CPUSCR_IR] = vle_stand_in(cpuscr[CPUSCR_IR]);
        cpuscr[CPUSCR_CTL] |= CTL_VLE;
    }
    if (strikes(core, MPC_FAULT_PC_INVALID)) {
        cpuscr[CPUSCR_PC] = cpuscr[CPUSCR_IR] = cpuscr[CPUSCR_WBBR_LOW];
        cpuscr[CPUSCR_CTL] |= CTL_PCINV;
    }
}

void halt_enter(struct z7 *core)
{
    struct halt *halt = &core->halt;
    struct context *context = &halt->context;
    pmu_sync(core);
    *halt = (struct halt){.serial = halt->serial + 1, .had_edm = debug_is_external(&core->debug)};
    present(core);
    for (unsigned i = 0; i < Z7_REGISTER_COUNT; i++)
        context->registers[i] = z7_register(core, i);
    memcpy(context->sprs, core->system.sprs, sizeof context->sprs);
    memcpy(context->cpuscr, halt->cpuscr, sizeof context->cpuscr);
    context->pc = core->pc;
    context->msr = core->msr;
    core->debug.iac_hits = 0;
    core->halted = true;
    core->ledger.halts++;
}

static void check_injection(struct z7 *core)
{
    const uint32_t *cpuscr = core->halt.cpuscr;
    uint32_t ctl = cpuscr[CPUSCR_CTL];
    if (ctl & ~(uint32_t)(CTL_VLE | CTL_FFRA))
        z7_hazard(core, "instruction injected with status bits in CTL");
    if ((ctl ^ core->halt.context.cpuscr[CPUSCR_CTL]) & CTL_VLE ||
        (ctl & CTL_VLE && field_primary(cpuscr[CPUSCR_IR]) == PRIMARY_ORI))
        z7_hazard(core, "instruction injected in the wrong encoding");
    if (cpuscr[CPUSCR_MSR] & (MSR_EE | MSR_CE))
        z7_hazard(core, "instruction injected with interrupts enabled");
}

/* The counters stand still in debug mode, so whatever an exception would count is taken back. */
static void take_exception(struct z7 *core)
{
    struct pmu pmu = core->pmu;
    memset(core->pmu.registers, 0, sizeof core->pmu.registers);
    z7_hazard(core, "injected instruction took an exception");
    interrupt_enter(core, IVOR_PROGRAM);
    core->pmu = pmu;
}

static void inject(struct z7 *core)
{
    uint32_t *cpuscr = core->halt.cpuscr, ctl = cpuscr[CPUSCR_CTL], opcode = cpuscr[CPUSCR_IR];
    struct vle_instruction vle = vle_translate(opcode);
    struct step step = {.opcode = ctl & CTL_VLE ? vle.book_e : opcode,
                        .is_short = ctl & CTL_VLE && vle.is_short,
                        .injected = true,
                        .forwarded = ctl & CTL_FFRA ? &cpuscr[CPUSCR_WBBR_LOW] : NULL};
    check_injection(core);
    core->ledger.injected++;
    core->pc = cpuscr[CPUSCR_PC];
    z7_set_msr(core, cpuscr[CPUSCR_MSR]);
    core->halt.error = !system_interpret(core, &step);
    if (core->halt.error)
        take_exception(core);
    if (step.has_result)
        cpuscr[CPUSCR_WBBR_LOW] = step.result;
    cpuscr[CPUSCR_MSR] = core->msr;
    cpuscr[CPUSCR_PC] = core->pc;
    cpuscr[CPUSCR_IR] = program_word(core->program, core->pc);
    cpuscr[CPUSCR_CTL] = core->halt.context.cpuscr[CPUSCR_CTL] & CTL_VLE;
}

static bool is_instruction(const struct z7 *core, uint32_t opcode, uint32_t in_memory, bool vle)
{
    if (core->program->is_vle && vle_translate(in_memory).is_short)
        return opcode >> 16 == in_memory >> 16;
    return opcode == in_memory || (vle && !core->program->is_vle && opcode == vle_stand_in(in_memory));
}

/* IR runs in place of the instruction at PC. Returns false if it is neither that one nor a no-op. */
static bool set_resume_address(struct z7 *core)
{
    const uint32_t *cpuscr = core->halt.cpuscr;
    uint32_t opcode = cpuscr[CPUSCR_IR], in_memory = program_word(core->program, cpuscr[CPUSCR_PC]);
    bool vle = cpuscr[CPUSCR_CTL] & CTL_VLE, vle_context = core->halt.context.cpuscr[CPUSCR_CTL] & CTL_VLE;
    bool is_nop = opcode == (vle ? E_ORI : BOOK_E_NOP);
    /* A no-op of the firmware's own is told from the debugger's by where the core had stopped. */
    bool is_own = vle == vle_context && is_instruction(core, opcode, in_memory, vle) &&
                  (!is_nop || cpuscr[CPUSCR_PC] == core->halt.context.pc);
    core->pc = cpuscr[CPUSCR_PC] + (is_own ? 0 : 4);
    core->debug.skips_iac = is_own;
    if (!is_own)
        pipeline_add_plain(core, 1);
    return is_own || is_nop;
}

static void check_resume(struct z7 *core)
{
    const struct context *context = &core->halt.context;
    uint32_t ctl = core->halt.cpuscr[CPUSCR_CTL], pc = context->pc, msr = context->msr;
    /* A debugger may take back the performance monitor's interrupt. */
    if (core->system.at_pmu_vector && core->pc != pc) {
        core->system.at_pmu_vector = false;
        pc = context->sprs[SPR_SRR0];
        msr = context->sprs[SPR_SRR1];
    } else if ((ctl ^ context->cpuscr[CPUSCR_CTL]) & CTL_INTERNAL) {
        z7_hazard(core, "resume with wrong state: CTL");
    }
    if ((ctl ^ context->cpuscr[CPUSCR_CTL]) & CTL_WAITING || ctl & (CTL_FFRA | CTL_FETCH_FAULTS))
        z7_hazard(core, "resume with wrong state: CTL");
    if (core->pc != pc)
        z7_hazard(core, "resume with wrong state: PC");
    if (core->msr != msr)
        z7_hazard(core, "resume with wrong state: MSR");
    for (unsigned i = 0; i < Z7_REGISTER_COUNT; i++)
        if (z7_register(core, i) != context->registers[i])
            z7_hazard(core, "resume with wrong state: a general register");
    if (memcmp(core->system.sprs, context->sprs, sizeof context->sprs) != 0)
        z7_hazard(core, "resume with wrong state: an SPR");
}

static void resume(struct z7 *core)
{
    uint32_t ctl = core->halt.cpuscr[CPUSCR_CTL];
    z7_set_msr(core, core->halt.cpuscr[CPUSCR_MSR]);
    if (!set_resume_address(core))
        z7_hazard(core, "resume with wrong state: IR");
    check_resume(core);
    core->waiting = ctl & CTL_WAITING;
    core->halted = core->halt.error = false;
    debug_raise_hits(core, ctl & CTL_IAC_HITS);
    if (debug_wants_halt(&core->debug))
        halt_enter(core);
}

void halt_go(struct z7 *core, bool exits)
{
    if (!core->halt.fresh)
        z7_hazard(core, "GO without a fresh CPUSCR");
    core->halt.fresh = false;
    if (exits)
        resume(core);
    else
        inject(core);
}
