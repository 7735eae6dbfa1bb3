#include "sim/e200/system.h"

#include "sim/e200/interrupts.h"
#include "sim/e200/mpc.h"

#define PIT_CHANNELS UINT32_C(0xC3FF0100)
#define SIU_GPDI UINT32_C(0xC3F90800)

enum {
    PIT_LDVAL = 0,
    PIT_TCTRL = 8,
    PIT_TFLG = 12,
    PIT_CHANNEL_BYTES = 16,

    SPR_DEC = 22,
    SPR_DECAR = 54,
    SPR_ESR = 62,
    SPR_TBL = 268,
    SPR_TBU,
    SPR_SPRG0 = 272,
    SPR_PIR = 286,
    SPR_PVR,
    SPR_DBSR = 304,
    SPR_DBCR0 = 308,
    SPR_IAC1 = 312,
    SPR_TSR = 336,
    SPR_DBCR3 = 561,
    SPR_DBCNT,
    SPR_DEVENT = 975,
    PRIVILEGED_SPR = 0x10,
    TSR_DIS = 0x08000000
};

void system_reset(struct z7_system *system)
{
    *system = (struct z7_system){0};
    for (enum timer_number i = 0; i < TIMER_COUNT; i++)
        system->timers[i].due = NEVER;
}

/* 0 for an SPR that is no debug register. */
static unsigned debug_select_of(unsigned spr)
{
    if (spr - SPR_DBCR0 < 3)
        return SELECT_DBCR0 + spr - SPR_DBCR0;
    if (spr - SPR_IAC1 < 6) /* with DAC1 and DAC2 */
        return SELECT_IAC1 + spr - SPR_IAC1;
    return spr == SPR_DBSR     ? SELECT_DBSR
           : spr == SPR_DBCR3  ? SELECT_DBCR3
           : spr == SPR_DBCNT  ? SELECT_DBCNT
           : spr == SPR_DEVENT ? SELECT_DEVENT
                               : 0;
}

static bool is_plain_spr(unsigned spr)
{
    return spr - SPR_SRR0 < 2 || spr - SPR_CSRR0 < 2 || spr == SPR_ESR || spr == SPR_IVPR || spr == SPR_TCR ||
           spr - SPR_SPRG0 < 8 || spr - SPR_IVOR0 < 16 || spr - SPR_IVOR32 < 4;
}

/* 0 for an SPR that Unicorn does not keep. */
static unsigned register_of(unsigned spr)
{
    return spr == SPR_LR ? Z7_LR : spr == SPR_CTR ? Z7_CTR : spr == SPR_XER ? Z7_XER : 0;
}

static bool read_spr(struct z7 *core, unsigned spr, uint32_t *value)
{
    const struct timer *decrementer = &core->system.timers[TIMER_DECREMENTER];
    if (is_plain_spr(spr))
        *value = core->system.sprs[spr];
    else if (register_of(spr))
        *value = z7_register(core, register_of(spr));
    else if (debug_select_of(spr))
        *value = debug_unit_read(&core->debug, debug_select_of(spr));
    else if (spr == SPR_TBL || spr == SPR_TBU)
        *value = (uint32_t)(core->time_base >> (spr == SPR_TBU ? 32 : 0));
    else if (spr == SPR_PIR || spr == SPR_PVR)
        *value = spr == SPR_PIR ? core->number : core->chip->model->pvr;
    else if (spr == SPR_DEC)
        *value = decrementer->due == NEVER
                     ? 0
                     : (uint32_t)(decrementer->due - smaller(core->now, decrementer->due));
    else if (spr == SPR_TSR)
        *value = decrementer->raised ? TSR_DIS : 0;
    else
        return false;
    return true;
}

static bool write_spr(struct z7 *core, unsigned spr, uint32_t value, bool by_debugger)
{
    struct timer *decrementer = &core->system.timers[TIMER_DECREMENTER];
    if (is_plain_spr(spr))
        core->system.sprs[spr] = value;
    else if (register_of(spr))
        z7_set_register(core, register_of(spr), value);
    else if (debug_select_of(spr))
        debug_unit_write(core, debug_select_of(spr), value, by_debugger);
    else if (spr == SPR_DEC)
        decrementer->due = value ? core->now + value : NEVER;
    else if (spr == SPR_DECAR)
        decrementer->period = value;
    else if (spr == SPR_TSR)
        decrementer->raised &= !(value & TSR_DIS);
    else
        return false;
    return true;
}

/* Channel 0 is wired to the external input, and channel 1 to the critical one. */
static bool write_device(struct z7 *core, uint32_t address, uint32_t value)
{
    uint32_t channel = (address - PIT_CHANNELS) / PIT_CHANNEL_BYTES;
    struct timer *timer = &core->system.timers[channel ? TIMER_CRITICAL : TIMER_EXTERNAL];
    if (channel > 1)
        return false;
    if (address % PIT_CHANNEL_BYTES == PIT_LDVAL)
        timer->period = value + 1;
    else if (address % PIT_CHANNEL_BYTES == PIT_TCTRL)
        timer->due = value & 1 ? core->now + timer->period : NEVER;
    else if (address % PIT_CHANNEL_BYTES == PIT_TFLG)
        timer->raised &= !(value & 1);
    return true;
}

static bool read_word(const struct z7 *core, uint32_t address, uint32_t *value)
{
    if (address == SIU_GPDI)
        *value = core->chip->faults[MPC_FAULT_FIRMWARE_PMU];
    else if (address <= MPC_FLASH_BYTES - 4)
        *value = load_be(core->program->flash + address);
    else if (address - MPC_RAM_BASE <= MPC_RAM_BYTES - 4)
        *value = load_be(core->ram + (address - MPC_RAM_BASE));
    else
        return false;
    return true;
}

static uint32_t source(const struct z7 *core, const struct step *step, unsigned number)
{
    return step->forwarded ? *step->forwarded : z7_register(core, number);
}

static bool give(struct z7 *core, struct step *step, unsigned number, uint32_t value)
{
    z7_set_register(core, number, value);
    step->has_result = true;
    step->result = value;
    return true;
}

static bool move_pmr(struct z7 *core, struct step *step, bool writes)
{
    enum pmr pmr;
    bool alias;
    unsigned number = field_d(step->opcode);
    if (!pmu_find(field_special(step->opcode), &pmr, &alias) || (alias ? writes : core->msr & MSR_PR))
        return false;
    if (!writes)
        return give(core, step, number, pmu_read(core, pmr));
    if (step->forwarded)
        z7_hazard(core, "FFRA used with mtpmr");
    pmu_write(core, pmr, z7_register(core, number), step->injected);
    return true;
}

static bool set_external_enable(struct z7 *core, uint32_t bits)
{
    z7_set_msr(core, (core->msr & ~(uint32_t)MSR_EE) | (bits & MSR_EE));
    return true;
}

static bool interpret_extended(struct z7 *core, struct step *step)
{
    unsigned number = field_d(step->opcode), spr = field_special(step->opcode);
    bool privileged = !(core->msr & MSR_PR), may_reach_spr = privileged || !(spr & PRIVILEGED_SPR);
    uint32_t value;
    switch (field_extended(step->opcode)) {
    case EXTENDED_MFPMR:
        return move_pmr(core, step, false);
    case EXTENDED_MTPMR:
        return move_pmr(core, step, true);
    case EXTENDED_MFSPR:
        return may_reach_spr && read_spr(core, spr, &value) && give(core, step, number, value);
    case EXTENDED_MTSPR:
        return may_reach_spr && write_spr(core, spr, source(core, step, number), step->injected);
    case EXTENDED_MFMSR:
        return privileged && give(core, step, number, core->msr);
    case EXTENDED_MTMSR:
        if (privileged)
            z7_set_msr(core, source(core, step, number));
        return privileged;
    case EXTENDED_WRTEE:
        return privileged && set_external_enable(core, source(core, step, number));
    case EXTENDED_WRTEEI:
        return privileged && set_external_enable(core, step->opcode);
    case EXTENDED_OR:
        return give(core, step, field_a(step->opcode),
                    source(core, step, number) | z7_register(core, field_b(step->opcode)));
    case EXTENDED_WAIT:
        core->waiting = !step->injected;
        return core->waiting;
    default:
        return field_extended(step->opcode) == EXTENDED_MSYNC;
    }
}

static bool interpret_control(struct z7 *core, const struct step *step)
{
    unsigned extended = field_extended(step->opcode);
    if (step->injected)
        return extended == CONTROL_ISYNC;
    if (extended == CONTROL_ISYNC)
        pipeline_redirect(core, core->pc);
    else if (!(core->msr & MSR_PR))
        interrupt_return(core, extended == CONTROL_RFCI);
    else
        return false;
    return true;
}

static bool interpret(struct z7 *core, struct step *step)
{
    uint32_t opcode = step->opcode, value;
    uint32_t base = field_a(opcode) ? source(core, step, field_a(opcode)) : 0;
    uint32_t address = base + (opcode & 0x7FFF) - (opcode & 0x8000);
    switch (field_primary(opcode)) {
    case PRIMARY_ORI:
        return give(core, step, field_a(opcode), source(core, step, field_d(opcode)) | (opcode & 0xFFFF));
    case PRIMARY_LWZ:
        return read_word(core, address, &value) && give(core, step, field_d(opcode), value);
    case PRIMARY_STW:
        return !step->injected && write_device(core, address, z7_register(core, field_d(opcode)));
    case PRIMARY_SC:
        if (step->injected)
            return false;
        core->pmu.totals[EV_SYSCALLS_TRAPS]++;
        interrupt_enter(core, IVOR_SYSTEM_CALL);
        return true;
    case PRIMARY_CONTROL:
        return interpret_control(core, step);
    case PRIMARY_EXTENDED:
        return interpret_extended(core, step);
    default:
        return false;
    }
}

bool system_interpret(struct z7 *core, struct step *step)
{
    unsigned length = step->is_short ? 2 : 4;
    core->pc += length;
    if (interpret(core, step))
        return true;
    core->pc -= length;
    return false;
}
