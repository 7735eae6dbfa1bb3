#include "sim/chip/chip.h"

#include <math.h>
#include <string.h>

/* From `time_ns` on, the core's cycles follow each other at the system's present rate. */
static void anchor_clock(struct chip *chip, double time_ns)
{
    chip->anchor_ns = time_ns;
    chip->anchor_cycle = chip->cycle = chip->core->cycle;
    chip->cycles_per_ns = chip->system.clock_hz * (1 + chip->clock_error_ppm * 1e-6) * 1e-9;
    chip->cycle_ns = 1 / chip->cycles_per_ns;
    tpiu_configure(chip);
}

/* The core may be a few instructions ahead of the chip's time; bring the rest level with it. */
static double finish_instructions(struct chip *chip)
{
    chip->cycle = chip->core->cycle;
    dwt_advance(chip, chip->cycle);
    return chip_running(chip) ? fmax(chip_time_of(chip, chip->cycle), chip->now_ns) : chip->now_ns;
}

static void halt(struct chip *chip)
{
    if (!chip->halted) {
        chip->core->ops->halted(chip->core);
        audit_halt(chip);
    }
    chip->halted = chip->debug.has_halted = true;
    chip->locked_up = false;
    chip->regs[REG_DHCSR] |= DHCSR_HALT;
}

static void clear_register(struct chip *chip, enum reg reg)
{
    chip->regs[reg] = chip->kinds[reg].at_power_on;
    audit_register_set(chip, reg, BY_CHIP);
}

static void reset_system(struct chip *chip)
{
    chip->system.clock_hz = chip->number ? chip->first->system.clock_hz : chip->face->reset_hz;
    chip->system.nvic = (struct nvic){.vtor = chip->face->vectors};
    memset(chip->system.vendor, 0, sizeof chip->system.vendor);
    if (chip->face->reset)
        chip->face->reset(chip);
    for (enum reg reg = 0; reg < REG_COUNT; reg++)
        if (chip->kinds[reg].cleared_by_reset)
            clear_register(chip, reg);
    chip->exception_trace.depth = 0;
    chip->parked = chip->number > 0;
    chip->halted = chip->locked_up = false;
    chip->debug.was_reset = true;
    chip->regs[REG_DHCSR] &= ~(uint32_t)DHCSR_HALT;
    chip->core->ops->reset(chip->core);
    if (chip->regs[REG_DHCSR] & DHCSR_DEBUGEN && chip->regs[REG_DEMCR] & DEMCR_VC_CORERESET) {
        chip->debug.dfsr |= DFSR_VCATCH;
        halt(chip);
    }
}

static void clear_debug_domain(struct chip *chip)
{
    for (enum reg reg = 0; reg < REG_COUNT; reg++)
        clear_register(chip, reg);
    chip->debug = (struct debug){0};
    chip->counters = (struct counters){0};
    chip->comparators = (struct comparators){0};
    dwt_power_on(chip);
    tpiu_power_on(chip);
    debug_settings_changed(chip);
}

/* The other cores must be parked before the first can run and launch them. */
static void restart_from(struct chip *chip, double time_ns)
{
    for (; chip; chip = chip->next) {
        reset_system(chip);
        anchor_clock(chip, time_ns);
    }
}

static void power_on(struct chip *first)
{
    memset(first->system.ram, 0xA5, RAM_BYTES);
    for (struct chip *chip = first; chip; chip = chip->next) {
        chip->powered = true;
        chip->power_ons++;
    }
    restart_from(first, first->now_ns);
}

void chip_start(struct chip *first)
{
    for (struct chip *chip = first; chip; chip = chip->next)
        clear_debug_domain(chip);
    power_on(first);
    audit_mark(first);
}

void chip_cut_power(struct chip *chip, double off_ns)
{
    chip->first->audit.truth.resets++;
    for (chip = chip->first; chip; chip = chip->next) {
        finish_instructions(chip);
        chip->powered = false;
        chip->power_returns_ns = chip->now_ns + off_ns;
        clear_debug_domain(chip);
    }
}

void chip_serve_requests(struct chip *chip)
{
    unsigned requests = chip->requests;
    chip->requests = 0;
    if (!requests || !chip->powered)
        return;
    double time_ns = finish_instructions(chip);
    if (requests & REQUEST_RESET) {
        chip->first->audit.truth.resets++;
        restart_from(chip, time_ns);
        return;
    }
    if (requests & REQUEST_HALT)
        halt(chip);
    anchor_clock(chip, time_ns);
}

void chip_request_clock(struct chip *chip, uint32_t hz)
{
    for (chip = chip->first; chip; chip = chip->next) {
        if (hz != chip->system.clock_hz)
            chip->requests |= REQUEST_CLOCK;
        chip->system.clock_hz = hz;
    }
}

void chip_hold_reset(struct chip *chip, bool held)
{
    chip = chip->first;
    if (held == chip->reset_held)
        return;
    if (held) {
        chip->requests |= REQUEST_RESET;
        chip_serve_requests(chip);
    } else if (chip->powered) {
        restart_from(chip, chip->now_ns);
    }
    for (; chip; chip = chip->next)
        chip->reset_held = held;
}

void chip_launch(struct chip *chip, uint32_t vectors, uint32_t stack, uint32_t entry)
{
    chip->parked = false;
    chip->system.nvic.vtor = vectors;
    chip->core->ops->write_register(chip->core, SELECT_SP, stack);
    chip->core->ops->write_register(chip->core, SELECT_PC, entry);
}

void chip_resume(struct chip *chip)
{
    chip->halted = false;
    anchor_clock(chip, chip->now_ns);
}

void chip_step(struct chip *chip)
{
    chip_resume(chip);
    chip->core->ops->step(chip->core);
    chip->debug.dfsr |= DFSR_HALTED;
    chip->requests |= REQUEST_HALT;
}

static void run_core(struct chip *chip, double to_ns)
{
    double cycles = (to_ns - chip->anchor_ns) * chip->cycles_per_ns;
    uint64_t target = chip->anchor_cycle + (cycles > 0 ? (uint64_t)(int64_t)cycles : 0);
    chip->core->ops->run(chip->core, target);
    if (chip->requests) {
        chip_serve_requests(chip);
        chip->now_ns = fmin(chip->anchor_ns, to_ns);
        return;
    }
    chip->cycle = target;
    chip->now_ns = to_ns;
    if (target >= chip->dwt.due_cycle)
        dwt_advance(chip, target);
}

static void advance_one(struct chip *chip, double to_ns)
{
    while (chip->now_ns < to_ns) {
        if (chip_running(chip)) {
            run_core(chip, to_ns);
        } else if (!chip->powered && chip->power_returns_ns <= to_ns) {
            chip->now_ns = chip->power_returns_ns;
            power_on(chip);
        } else {
            if (chip->halted && chip->powered)
                audit_halted_for(chip, fmax(0, to_ns - fmax(chip->now_ns, chip->anchor_ns)));
            chip->now_ns = to_ns;
        }
    }
}

void chip_advance(struct chip *chip, double to_ns)
{
    for (chip = chip->first; chip; chip = chip->next)
        advance_one(chip, to_ns);
}
