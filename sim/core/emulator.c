#include "sim/core/emulator.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/bus.h"
#include "sim/core/cpu.h"
#include "sim/core/data_hooks.h"
#include "sim/core/flow.h"
#include "sim/core/instruction.h"
#include "sim/core/task_truth.h"

#define LOWEST_EXC_RETURN 0xFFFFFFE0U

enum {
    LONGEST_SLEEP_STRIDE = 1 << 15,
    PARKED_PC = 0x184,
    TRAP_SVC = 2,
    TRAP_BKPT = 7,
    TRAP_NONE = -1
};

struct device_window {
    struct emulator *emulator;
    uint32_t base;
};

struct emulator {
    struct core core;
    struct chip *chip;
    uint64_t attention_cycle; /* Before this, nothing can interrupt or stop the code. */
    uint64_t until_cycle;
    uint64_t slept;
    const struct timed_stride *current;
    struct stride_log *log;
    struct cpu cpu;

    enum {
        RUNNING,
        RETURNING,
        SLEEPING
    } state;
    bool stopped;
    int trap;
    uc_hook hook;
    bool by_instruction; /* Breakpoints and steps need a hook on each instruction, not each block. */
    bool breakpoints;
    uint32_t it_from, it_bytes;
    struct device_window windows[MAX_WINDOWS + 1];
    struct data_hooks data_hooks;
    struct flow flow;
    struct timing timing;
};

static void take_stride(struct emulator *emulator, enum stride_kind kind, uint32_t address, uint32_t size)
{
    struct timed_stride *timed = timing_find(&emulator->timing, kind, address, size);
    if (!timed)
        timed = timing_add(&emulator->timing, emulator->chip, kind, address, size);
    timed->runs++;
    emulator->current = timed;
    emulator->core.cycle += timed->stride.cycles;
    if (kind == STRIDE_SLEEP)
        emulator->slept += size;
    if (timed->it_bytes) {
        emulator->it_from = timed->it_from;
        emulator->it_bytes = timed->it_bytes;
    }
    if (emulator->core.cycle >= emulator->chip->dwt.due_cycle)
        dwt_advance(emulator->chip, emulator->core.cycle);
    if (emulator->chip->counters.active)
        counters_add(emulator->chip, timed->events);

    struct stride_log *log = emulator->log;
    if (!log)
        return;
    if (log->count == log->capacity) {
        log->capacity = 2 * log->capacity + 4096;
        log->numbers = sim_resize(log->numbers, log->capacity, sizeof *log->numbers);
    }
    log->numbers[log->count++] = (uint16_t)timed->number;
}

/* Returns the next cycle at which a timer fires. */
static uint64_t advance_timers(const struct emulator *emulator)
{
    struct chip *chip = emulator->chip;
    return smaller(systick_advance(&chip->system.nvic, emulator->core.cycle),
                   timers_advance(chip, emulator->core.cycle));
}

static unsigned next_exception(const struct emulator *emulator, bool for_waking)
{
    const struct chip *chip = emulator->chip;
    if (!nvic_next_exception(&chip->system.nvic, PRIORITY_THREAD) || chip->regs[REG_DHCSR] & DHCSR_MASKINTS)
        return 0;
    return nvic_next_exception(&chip->system.nvic, cpu_mask_priority(&emulator->cpu, for_waking));
}

static void hit_breakpoint(struct chip *chip)
{
    chip->debug.dfsr |= DFSR_BKPT;
    chip->requests |= REQUEST_HALT;
}

static __attribute__((noinline)) bool must_stop(struct emulator *emulator, uint32_t address)
{
    struct chip *chip = emulator->chip;
    if (address - emulator->it_from < emulator->it_bytes)
        return false;
    uint64_t timer_cycle = advance_timers(emulator);
    if (chip->requests || emulator->core.cycle >= emulator->until_cycle || next_exception(emulator, false))
        return true;
    if (emulator->breakpoints && debug_breaks_at(chip, address)) {
        hit_breakpoint(chip);
        return true;
    }
    bool masked = nvic_next_exception(&chip->system.nvic, PRIORITY_THREAD);
    emulator->attention_cycle =
        masked || emulator->breakpoints ? 0 : smaller(timer_cycle, emulator->until_cycle);
    return false;
}

static void before_code(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
    struct emulator *emulator = context;
    if (emulator->flow.departing)
        flow_arrive(&emulator->flow, emulator->chip, (uint32_t)address);
    if (emulator->core.cycle >= emulator->attention_cycle && must_stop(emulator, (uint32_t)address)) {
        emulator->stopped = true;
        emulator->cpu.pc = (uint32_t)address;
        uc_emu_stop(uc);
        return;
    }
    take_stride(emulator, STRIDE_CODE, (uint32_t)address, size);
    unsigned followed = emulator->chip->regs[REG_MTB_MASTER] & MTB_ENABLE ? BRANCHES : CALLS | INDIRECT;
    if (emulator->current->last_traits & followed)
        emulator->flow.departing = emulator->current;
}

static void on_trap(uc_engine *uc, uint32_t number, void *context)
{
    struct emulator *emulator = context;
    emulator->trap = (int)number;
    uc_emu_stop(uc);
}

static uint64_t on_device_read(uc_engine *uc, uint64_t offset, unsigned size, void *context)
{
    (void)uc;
    const struct device_window *window = context;
    struct chip *chip = window->emulator->chip;
    uint32_t value;
    chip->cycle = chip->core->cycle;
    bus_read(chip, BY_CHIP, window->base + (uint32_t)offset, size, &value);
    return value;
}

static void on_device_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value, void *context)
{
    (void)uc;
    const struct device_window *window = context;
    struct chip *chip = window->emulator->chip;
    chip->cycle = chip->core->cycle;
    bus_write(chip, BY_CHIP, window->base + (uint32_t)offset, size, (uint32_t)value);
    window->emulator->attention_cycle = 0;
}

static void forget_translations(struct emulator *emulator)
{
    uint64_t flash_base = emulator->chip->face->flash_base;
    if (!emulator->chip->face->vectors)
        uc_ctl_remove_cache(emulator->cpu.uc, (uint64_t)0, (uint64_t)FLASH_BYTES);
    uc_ctl_remove_cache(emulator->cpu.uc, flash_base, flash_base + FLASH_BYTES);
    uc_ctl_remove_cache(emulator->cpu.uc, (uint64_t)RAM_BASE, (uint64_t)RAM_BASE + RAM_BYTES);
}

static void choose_hook(struct emulator *emulator, bool by_instruction)
{
    if (emulator->hook && by_instruction == emulator->by_instruction)
        return;
    if (emulator->hook)
        uc_hook_del(emulator->cpu.uc, emulator->hook);
    uc_hook_add(emulator->cpu.uc, &emulator->hook, by_instruction ? UC_HOOK_CODE : UC_HOOK_BLOCK, before_code,
                emulator, 1, 0);
    emulator->by_instruction = by_instruction;
    forget_translations(emulator);
}

static void raise_exception(struct emulator *emulator, unsigned exception)
{
    struct nvic *nvic = &emulator->chip->system.nvic;
    if (nvic->active & exception_bit(EXCEPTION_HARD_FAULT))
        emulator->chip->locked_up = true;
    else
        nvic->pending |= exception_bit(exception);
}

static void execute(struct emulator *emulator)
{
    struct cpu *cpu = &emulator->cpu;
    emulator->stopped = false;
    emulator->trap = TRAP_NONE;
    emulator->attention_cycle = 0;
    uc_emu_start(cpu->uc, cpu->pc | 1, 0, 0, 0);
    emulator->flow.departing = NULL;
    if (emulator->stopped)
        return;

    uc_reg_read(cpu->uc, UC_ARM_REG_PC, &cpu->pc);
    if (cpu->pc >= LOWEST_EXC_RETURN && emulator->chip->system.nvic.current) {
        cpu->exc_return = cpu->pc | 1;
        emulator->state = RETURNING;
    } else if (emulator->trap == TRAP_SVC) {
        raise_exception(emulator, EXCEPTION_SVCALL);
    } else if (emulator->trap == TRAP_BKPT && emulator->chip->regs[REG_DHCSR] & DHCSR_DEBUGEN) {
        hit_breakpoint(emulator->chip);
    } else if (emulator->current->waits) {
        cpu->pc = emulator->current->last_address + 2;
        emulator->state = SLEEPING;
    } else {
        raise_exception(emulator, EXCEPTION_HARD_FAULT);
    }
}

static void enter_handler(struct emulator *emulator, unsigned exception, uint32_t cycles)
{
    uint32_t source = cycles == TAIL_CHAIN_CYCLES ? emulator->cpu.exc_return : emulator->cpu.pc;
    if (cycles != TAIL_CHAIN_CYCLES)
        flow_interrupt(&emulator->flow, &emulator->cpu);
    cpu_enter_handler(&emulator->cpu, exception);
    mtb_record(emulator->chip, source | MTB_EXCEPTION, emulator->cpu.pc, "exception");
    take_stride(emulator, STRIDE_STALL, emulator->cpu.pc, cycles);
    exception_trace_enter(emulator->chip, emulator->cpu.pc, cycles == TAIL_CHAIN_CYCLES);
}

static void return_from_handler(struct emulator *emulator)
{
    struct nvic *nvic = &emulator->chip->system.nvic;
    exception_trace_exit(emulator->chip);
    flow_leave_handler(&emulator->flow);
    mtb_record(emulator->chip, emulator->current->last_address, emulator->cpu.exc_return, "exception-return");
    nvic->active &= ~exception_bit(nvic->current);
    emulator->state = RUNNING;
    unsigned chained = next_exception(emulator, false);
    if (chained) {
        enter_handler(emulator, chained, TAIL_CHAIN_CYCLES);
        return;
    }
    take_stride(emulator, STRIDE_STALL, emulator->current->last_address, RETURN_CYCLES);
    emulator->chip->locked_up = !cpu_pop_frame(&emulator->cpu);
    exception_trace_return(emulator->chip);
    flow_resume(&emulator->flow, &emulator->cpu);
    mtb_record(emulator->chip, emulator->cpu.exc_return | MTB_EXCEPTION, emulator->cpu.pc,
               "exception-return");
    if (nvic->current == 0 && nvic->scr & SCR_SLEEPONEXIT)
        emulator->state = SLEEPING;
}

/* Sleep goes in powers of two, so that a few strides serve for every length. */
static void sleep_towards(struct emulator *emulator, uint64_t cycle)
{
    uint32_t longest = emulator->chip->counters.active ? DWT_COUNTER_WRAP : LONGEST_SLEEP_STRIDE;
    uint32_t cycles = (uint32_t)smaller(cycle - emulator->core.cycle, longest);
    uint32_t pc = emulator->chip->parked ? PARKED_PC : emulator->current->last_address;
    take_stride(emulator, STRIDE_SLEEP, pc, BIT(31 - __builtin_clz(cycles)));
}

static void proceed(struct emulator *emulator)
{
    uint64_t timer_cycle = advance_timers(emulator);
    if (emulator->chip->locked_up || emulator->chip->parked) {
        sleep_towards(emulator, emulator->until_cycle);
    } else if (emulator->state == RETURNING) {
        return_from_handler(emulator);
    } else if (emulator->state == SLEEPING && !next_exception(emulator, true)) {
        sleep_towards(emulator, smaller(timer_cycle, emulator->until_cycle));
    } else {
        emulator->state = RUNNING;
        unsigned exception = next_exception(emulator, false);
        if (!exception)
            execute(emulator);
        else if (cpu_push_frame(&emulator->cpu))
            enter_handler(emulator, exception, ENTRY_CYCLES);
        else
            emulator->chip->locked_up = true;
    }
}

static void run_until(struct emulator *emulator, uint64_t cycle, bool stepping)
{
    emulator->breakpoints = debug_has_breakpoints(emulator->chip);
    emulator->until_cycle = cycle;
    if (data_hooks_update(&emulator->data_hooks, emulator->cpu.uc))
        forget_translations(emulator);
    choose_hook(emulator, stepping || emulator->breakpoints);
    const struct nvic *nvic = &emulator->chip->system.nvic;
    while (emulator->core.cycle < cycle && !emulator->chip->requests) {
        uint64_t began = emulator->core.cycle;
        bool in_thread = !nvic->current;
        proceed(emulator);
        if (in_thread && !nvic->current)
            task_truth_add(emulator->chip, began, emulator->core.cycle);
    }
}

static void run(struct core *core, uint64_t cycle)
{
    run_until((struct emulator *)core, cycle, false);
}

/* A halt ends sleep, and never falls in the middle of an exception return. */
static void halted(struct core *core)
{
    struct emulator *emulator = (struct emulator *)core;
    if (emulator->state == RETURNING)
        return_from_handler(emulator);
    emulator->state = RUNNING;
    flow_note_halt(&emulator->flow, &emulator->cpu);
}

static void step(struct core *core)
{
    run_until((struct emulator *)core, core->cycle + 1, true);
}

static struct moment moment(const struct core *core, uint64_t cycle)
{
    const struct emulator *emulator = (const struct emulator *)core;
    const struct stride *stride = &emulator->current->stride;
    uint64_t later = smaller(core->cycle - cycle, stride->cycles - 1);
    return (struct moment){.pc = stride_pc(stride, emulator->timing.pcs, stride->cycles - 1 - later),
                           .asleep = stride->asleep,
                           .slept = emulator->slept - (stride->asleep ? later : 0),
                           .steady_until = core->cycle};
}

static void tally(const struct core *core, struct tally *cycles)
{
    const struct emulator *emulator = (const struct emulator *)core;
    *cycles = (struct tally){0};
    for (const struct timed_stride *timed = emulator->timing.newest; timed; timed = timed->older)
        stride_tally(&timed->stride, emulator->timing.pcs, timed->stride.cycles, timed->runs,
                     emulator->chip->image, cycles);
}

static void reset(struct core *core)
{
    struct emulator *emulator = (struct emulator *)core;
    cpu_reset(&emulator->cpu);
    emulator->state = RUNNING;
    emulator->it_bytes = 0;
    memset(&emulator->flow, 0, sizeof emulator->flow);
    forget_translations(emulator);
}

static uint32_t read_register(struct core *core, unsigned selector)
{
    return cpu_read(&((struct emulator *)core)->cpu, selector);
}

static void write_register(struct core *core, unsigned selector, uint32_t value)
{
    cpu_write(&((struct emulator *)core)->cpu, selector, value);
}

static void memory_changed(struct core *core, uint32_t address, uint32_t size)
{
    uc_ctl_remove_cache(((struct emulator *)core)->cpu.uc, (uint64_t)address, (uint64_t)address + size);
}

static void free_emulator(struct core *core)
{
    struct emulator *emulator = (struct emulator *)core;
    if (emulator->hook) /* Unicorn leaks its map of a page of code that is still in use. */
        forget_translations(emulator);
    if (emulator->cpu.uc)
        uc_close(emulator->cpu.uc);
    timing_clear(&emulator->timing);
    free(emulator);
}

static const struct core_ops emulator_ops = {
    run, step, halted, moment, tally, reset, read_register, write_register, memory_changed, free_emulator};

static uc_err map_memory(struct emulator *emulator)
{
    const struct face *face = emulator->chip->face;
    uc_engine *uc = emulator->cpu.uc;
    void *flash = (void *)emulator->chip->image->flash;
    uc_err status = uc_mem_map_ptr(uc, face->flash_base, FLASH_BYTES, UC_PROT_READ | UC_PROT_EXEC, flash);
    if (!status && face->flash_base && !face->vectors)
        status = uc_mem_map_ptr(uc, 0, FLASH_BYTES, UC_PROT_READ | UC_PROT_EXEC, flash);
    status = status ? status : uc_mem_map_ptr(uc, RAM_BASE, RAM_BYTES, UC_PROT_ALL, chip_ram(emulator->chip));
    for (size_t i = 0; !status && i <= MAX_WINDOWS; i++) {
        struct address_range range =
            i < MAX_WINDOWS ? face->windows[i] : (struct address_range){PPB_BASE, PPB_BYTES};
        struct device_window *window = &emulator->windows[i];
        *window = (struct device_window){emulator, range.base};
        if (range.size)
            status = uc_mmio_map(uc, range.base, range.size, on_device_read, window, on_device_write, window);
    }
    return status;
}

/* The Armv8-M cores run as a Cortex-M7, which spares us the security states. */
static uc_err start_unicorn(struct emulator *emulator)
{
    static const int models[] = {[CORTEX_M0PLUS] = UC_CPU_ARM_CORTEX_M0,
                                 [CORTEX_M3] = UC_CPU_ARM_CORTEX_M3,
                                 [CORTEX_M4F] = UC_CPU_ARM_CORTEX_M4,
                                 [CORTEX_M7] = UC_CPU_ARM_CORTEX_M7};
    uc_err status = uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &emulator->cpu.uc);
    uc_engine *uc = emulator->cpu.uc;
    uc_hook trap_hook;
    status =
        status ? status : uc_ctl_set_cpu_model(uc, models[smaller(emulator->chip->face->core, CORTEX_M7)]);
    status = status ? status : uc_ctl_exits_enable(uc);
    status = status ? status : map_memory(emulator);
    return status ? status : uc_hook_add(uc, &trap_hook, UC_HOOK_INTR, on_trap, emulator, 1, 0);
}

struct core *emulator_new(struct chip *chip, struct sim_error *err)
{
    struct emulator *emulator = sim_allocate(1, sizeof *emulator);
    emulator->core.ops = &emulator_ops;
    emulator->chip = emulator->cpu.chip = emulator->data_hooks.chip = chip;
    emulator->data_hooks.attention_cycle = &emulator->attention_cycle;
    uc_err status = start_unicorn(emulator);
    if (status) {
        sim_fail(err, "Unicorn cannot make a Cortex-M: %s", uc_strerror(status));
        free_emulator(&emulator->core);
        return NULL;
    }
    emulator_forget_code(&emulator->core);
    return &emulator->core;
}

void emulator_forget_code(struct core *core)
{
    struct emulator *emulator = (struct emulator *)core;
    timing_clear(&emulator->timing);
    emulator->current =
        timing_add(&emulator->timing, emulator->chip, STRIDE_STALL, emulator->chip->face->flash_base, 1);
}

void emulator_record(struct core *core, struct stride_log *log)
{
    ((struct emulator *)core)->log = log;
}

const struct timing *emulator_timing(const struct core *core)
{
    return &((const struct emulator *)core)->timing;
}
