#include "sim/core/cpu.h"

#include "sim/chip/bus.h"

#define EXC_RETURN_HANDLER 0xFFFFFFF1U

enum {
    EXC_RETURN_PROCESS_STACK = BIT(2),
    EXC_RETURN_THREAD = BIT(3),
    EXC_RETURN_NO_FPU = BIT(4),
    CONTROL_SPSEL = BIT(1),
    CONTROL_FPCA = BIT(2),
    XPSR_EXCEPTION = 0x1FF,
    XPSR_PADDED = BIT(9),
    XPSR_THUMB = BIT(24),
    FRAME_WORDS = 8,
    FRAME_BYTES = 4 * FRAME_WORDS,
    FPU_WORDS = 17, /* S0 to S15 and FPSCR; a spare word follows */
    FPU_FRAME_BYTES = FRAME_BYTES + 4 * (FPU_WORDS + 1),
};

static const unsigned frame_selectors[FRAME_WORDS] = {0, 1, 2, 3, 12, SELECT_LR, SELECT_PC, SELECT_XPSR};
static const int mask_registers[4] = {UC_ARM_REG_PRIMASK, UC_ARM_REG_BASEPRI, UC_ARM_REG_FAULTMASK,
                                      UC_ARM_REG_CONTROL};

static uint32_t get(const struct cpu *cpu, int id)
{
    uint32_t value = 0;
    uc_reg_read(cpu->uc, id, &value);
    return value;
}

static void set(const struct cpu *cpu, int id, uint32_t value)
{
    uc_reg_write(cpu->uc, id, &value);
}

static int unicorn_register(unsigned selector)
{
    switch (selector) {
    case SELECT_SP:
        return UC_ARM_REG_SP;
    case SELECT_LR:
        return UC_ARM_REG_LR;
    case SELECT_XPSR:
        return UC_ARM_REG_XPSR_NZCVQ;
    case SELECT_MSP:
        return UC_ARM_REG_MSP;
    case SELECT_PSP:
        return UC_ARM_REG_PSP;
    case SELECT_FPSCR:
        return UC_ARM_REG_FPSCR;
    default:
        if (selector >= SELECT_S0)
            return UC_ARM_REG_S0 + (int)(selector - SELECT_S0);
        return selector <= 12 ? UC_ARM_REG_R0 + (int)selector : UC_ARM_REG_INVALID;
    }
}

uint32_t cpu_read(const struct cpu *cpu, unsigned selector)
{
    if (selector == SELECT_PC)
        return cpu->pc;
    if (selector == SELECT_XPSR)
        return get(cpu, UC_ARM_REG_XPSR) | XPSR_THUMB;
    if (selector != SELECT_MASKS)
        return get(cpu, unicorn_register(selector));
    uint32_t masks = 0;
    for (unsigned i = 0; i < 4; i++)
        masks |= get(cpu, mask_registers[i]) << 8 * i;
    return masks;
}

void cpu_write(struct cpu *cpu, unsigned selector, uint32_t value)
{
    if (selector == SELECT_PC)
        cpu->pc = value & ~1U;
    else if (selector != SELECT_MASKS)
        set(cpu, unicorn_register(selector), value);
    else
        for (unsigned i = 0; i < 4; i++)
            set(cpu, mask_registers[i], value >> 8 * i & 0xFF);
}

/* Unicorn swaps the stack pointers when SPSEL is written in thread mode, and when IPSR changes the mode. */
static void set_mode(struct cpu *cpu, unsigned exception, bool process_stack)
{
    uint32_t control = get(cpu, UC_ARM_REG_CONTROL);
    if (process_stack != !!(control & CONTROL_SPSEL)) {
        set(cpu, UC_ARM_REG_IPSR, 0);
        set(cpu, UC_ARM_REG_CONTROL, control ^ CONTROL_SPSEL);
    }
    set(cpu, UC_ARM_REG_IPSR, exception);
    cpu->chip->system.nvic.current = exception;
}

static uint32_t read_vector(const struct cpu *cpu, unsigned number)
{
    uint32_t vector;
    bus_read(cpu->chip, BY_CHIP, cpu->chip->system.nvic.vtor + 4 * number, 4, &vector);
    return vector;
}

void cpu_reset(struct cpu *cpu)
{
    set(cpu, UC_ARM_REG_IPSR, EXCEPTION_HARD_FAULT); /* Only privileged code may clear the masks. */
    cpu_write(cpu, SELECT_MASKS, 0);
    set_mode(cpu, 0, false);
    cpu_write(cpu, SELECT_XPSR, XPSR_THUMB);
    cpu_write(cpu, SELECT_LR, UINT32_MAX);
    cpu_write(cpu, SELECT_SP, read_vector(cpu, 0) & ~3U);
    cpu_write(cpu, SELECT_PC, read_vector(cpu, 1));
}

int cpu_mask_priority(const struct cpu *cpu, bool for_waking)
{
    if (get(cpu, UC_ARM_REG_FAULTMASK))
        return -1;
    if (!for_waking && get(cpu, UC_ARM_REG_PRIMASK))
        return 0;
    int base = (int)get(cpu, UC_ARM_REG_BASEPRI);
    return base ? base : PRIORITY_THREAD;
}

static uint8_t *frame_at(const struct cpu *cpu, uint32_t address, uint32_t size)
{
    return address - RAM_BASE <= RAM_BYTES - size ? chip_ram(cpu->chip) + (address - RAM_BASE) : NULL;
}

static unsigned fpu_selector(unsigned word)
{
    return word + 1 < FPU_WORDS ? SELECT_S0 + word : SELECT_FPSCR;
}

/* Only in handler mode, which is privileged. */
static void set_fpu_active(const struct cpu *cpu, bool active)
{
    uint32_t control = get(cpu, UC_ARM_REG_CONTROL);
    if (active != !!(control & CONTROL_FPCA))
        set(cpu, UC_ARM_REG_CONTROL, control ^ CONTROL_FPCA);
}

bool cpu_push_frame(struct cpu *cpu)
{
    bool with_fpu = face_has_fpu(cpu->chip->face) && get(cpu, UC_ARM_REG_CONTROL) & CONTROL_FPCA;
    uint32_t size = with_fpu ? FPU_FRAME_BYTES : FRAME_BYTES;
    uint32_t old_sp = get(cpu, UC_ARM_REG_SP), sp = (old_sp - size) & ~7U;
    uint8_t *frame = frame_at(cpu, sp, size);
    if (!frame)
        return false;
    for (unsigned i = 0; i < FRAME_WORDS; i++) {
        uint32_t padded = frame_selectors[i] == SELECT_XPSR && old_sp & 4 ? XPSR_PADDED : 0;
        store_le(frame + 4 * i, 4, cpu_read(cpu, frame_selectors[i]) | padded);
    }
    for (unsigned i = 0; with_fpu && i < FPU_WORDS; i++)
        store_le(frame + FRAME_BYTES + 4 * i, 4, cpu_read(cpu, fpu_selector(i)));
    set(cpu, UC_ARM_REG_SP, sp);
    cpu->frame_address = sp;
    cpu->exc_return = EXC_RETURN_HANDLER - (with_fpu ? EXC_RETURN_NO_FPU : 0U);
    if (cpu->chip->system.nvic.current == 0)
        cpu->exc_return |=
            EXC_RETURN_THREAD | (get(cpu, UC_ARM_REG_CONTROL) & CONTROL_SPSEL ? EXC_RETURN_PROCESS_STACK : 0);
    return true;
}

bool cpu_pop_frame(struct cpu *cpu)
{
    bool process_stack = cpu->exc_return & EXC_RETURN_PROCESS_STACK;
    bool with_fpu = !(cpu->exc_return & EXC_RETURN_NO_FPU);
    uint32_t size = with_fpu ? FPU_FRAME_BYTES : FRAME_BYTES;
    uint32_t sp = get(cpu, process_stack ? UC_ARM_REG_PSP : UC_ARM_REG_MSP);
    const uint8_t *frame = frame_at(cpu, sp, size);
    if (!frame)
        return false;
    uint32_t xpsr = load_le(frame + FRAME_BYTES - 4, 4);
    for (unsigned i = 0; i < FRAME_WORDS; i++)
        cpu_write(cpu, frame_selectors[i], load_le(frame + 4 * i, 4));
    for (unsigned i = 0; with_fpu && i < FPU_WORDS; i++)
        cpu_write(cpu, fpu_selector(i), load_le(frame + FRAME_BYTES + 4 * i, 4));
    set_fpu_active(cpu, with_fpu);
    cpu->frame_address = sp;
    set_mode(cpu, cpu->exc_return & EXC_RETURN_THREAD ? 0 : (xpsr & XPSR_EXCEPTION) % EXCEPTION_COUNT,
             process_stack);
    set(cpu, UC_ARM_REG_SP, sp + size + (xpsr & XPSR_PADDED ? 4 : 0));
    return true;
}

void cpu_enter_handler(struct cpu *cpu, unsigned exception)
{
    struct nvic *nvic = &cpu->chip->system.nvic;
    nvic->pending &= ~exception_bit(exception);
    nvic->active |= exception_bit(exception);
    set_mode(cpu, exception, false);
    set_fpu_active(cpu, false);
    cpu_write(cpu, SELECT_LR, cpu->exc_return);
    cpu_write(cpu, SELECT_PC, read_vector(cpu, exception));
}
