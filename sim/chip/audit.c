#include "sim/chip/audit.h"

#include <stdlib.h>

#include "sim/chip/chip.h"

static const char *const hazard_texts[HAZARD_COUNT] = {
    [HAZARD_CYCCNT_WRITTEN] = "CYCCNT written",
    [HAZARD_CYCCNT_PAUSED] = "CYCCNT paused",
    [HAZARD_SYST_CSR_READ] = "SYST_CSR read",
    [HAZARD_PERIOD_CHANGE] = "PCSAMPLENA set together with a period change",
    [HAZARD_SAMPLES_AND_EVENTS] = "PCSAMPLENA set together with CYCEVTENA",
    [HAZARD_ITM_BLOCKED] = "firmware waited on an ITM that could not drain",
    [HAZARD_PROBE_RESET] = "probe told to reset the chip",
    [HAZARD_PACKET_SIZE] = "probe command or reply of the wrong size",
    [HAZARD_PACKET_COUNT] = "more commands in flight than the probe has room for",
    [HAZARD_UNKNOWN_COMMAND] = "command that the probe does not have",
    [HAZARD_RESCUE_PORT] = "rescue port selected",
    [HAZARD_ERASE] = "chip told to erase itself",
    [HAZARD_UNCLOCKED_BLOCK] = "trace block touched without its clock",
    [HAZARD_FOREIGN_REGISTER] = "DBGMCU touched on a chip that has none",
};

static void count_cycles(struct chip *chip)
{
    struct audit *audit = &chip->audit;
    struct tally now;
    chip->core->ops->tally(chip->core, &now);
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        uint64_t cycles = now.cycles[slot] - audit->counted.cycles[slot];
        audit->overall.cycles[slot] += cycles;
        audit->while_sampling.cycles[slot] += audit->sampling ? cycles : 0;
    }
    audit->sampling_ns += audit->sampling ? chip->now_ns - audit->counted_ns : 0;
    audit->counted = now;
    audit->counted_ns = chip->now_ns;
}

void audit_restart_profiles(struct chip *chip)
{
    struct audit *audit = &chip->audit;
    count_cycles(chip);
    audit->overall = audit->while_sampling = (struct tally){0};
    audit->marked_ns = chip->now_ns;
    audit->sampling_ns = 0;
}

void audit_mark(struct chip *first)
{
    for (struct chip *chip = first; chip; chip = chip->next) {
        struct audit *audit = &chip->audit;
        audit_restart_profiles(chip);
        audit->truth = (struct sim_truth){0};
        audit->hazards = 0;
        audit->halt_ns = 0;
        for (enum reg reg = 0; reg < REG_COUNT; reg++)
            audit->registers[reg] = (struct register_history){chip->regs[reg], chip->regs[reg], false};
    }
}

void audit_halt(struct chip *chip)
{
    struct sim_truth *truth = &chip->first->audit.truth;
    truth->halts++;
    truth->cores[chip->number].halts++;
    chip->audit.halt_ns = 0;
}

void audit_halted_for(struct chip *chip, double span_ns)
{
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    chip->audit.halt_ns += span_ns;
    truth->halted_ns += span_ns;
    if (chip->audit.halt_ns > truth->longest_halt_ns)
        truth->longest_halt_ns = chip->audit.halt_ns;
}

struct sim_stack *audit_new_stack(struct chip *chip)
{
    struct audit *audit = &chip->audit;
    struct sim_trace_truth *truth = &audit->truth.trace;
    if (truth->stack_count == SIM_MAX_STACKS)
        return NULL;
    if (truth->stack_count == audit->stack_capacity) {
        audit->stack_capacity = 2 * audit->stack_capacity + 16;
        audit->stacks = sim_resize(audit->stacks, audit->stack_capacity, sizeof *audit->stacks);
    }
    truth->stacks = audit->stacks;
    return &audit->stacks[truth->stack_count++];
}

void audit_pcsr_read(struct chip *chip)
{
    struct sim_truth *truth = &chip->first->audit.truth;
    truth->link.pcsr_reads++;
    truth->cores[chip->number].pcsr_reads++;
}

void audit_hazard(struct chip *chip, enum hazard hazard)
{
    struct audit *audit = &chip->first->audit;
    if (!(audit->hazards & BIT(hazard)))
        audit->truth.hazards[audit->truth.hazard_count++] = hazard_texts[hazard];
    audit->hazards |= BIT(hazard);
}

void audit_sampling(struct chip *chip, bool on)
{
    if (on != chip->audit.sampling)
        count_cycles(chip);
    chip->audit.sampling = on;
}

static bool is_debug_register(const struct chip *chip, uint32_t address)
{
    uint32_t block = address & ~0xFFFU;
    if (block == SCS_BASE) /* DFSR, and DHCSR to DEMCR */
        return address - (SCS_BASE + 0xD30) < 4 || address - (SCS_BASE + 0xDF0) < 16;
    return block == ITM_BASE || block == DWT_BASE || block == FPB_BASE ||
           (block == PMU_BASE && chip->kinds[REG_PMU_CTRL].address) ||
           (block == TPIU_BASE && chip->face->has_tpiu) || register_at(chip, address & ~3U) < REG_COUNT;
}

void audit_debugger_write(struct chip *chip, uint32_t address, uint32_t value)
{
    struct sim_truth *truth = &chip->first->audit.truth;
    truth->writes++;
    truth->writes_while_halted += chip->halted;
    if (address - (DWT_BASE + DWT_CYCCNT) < 4)
        audit_hazard(chip, HAZARD_CYCCNT_WRITTEN);
    if (!is_debug_register(chip, address) && truth->stray_write_count < SIM_MAX_LISTED)
        truth->stray_writes[truth->stray_write_count++] = (struct sim_stray_write){address, value};
}

void audit_setting(struct chip *chip, enum reg reg, uint32_t value)
{
    uint32_t keeps_counting = reg == REG_DEMCR ? DEMCR_TRCENA : reg == REG_DWT_CTRL ? DWT_CYCCNTENA : 0;
    if (chip->dwt.counting && keeps_counting & chip->regs[reg] & ~value)
        audit_hazard(chip, HAZARD_CYCCNT_PAUSED);
    if (reg != REG_DWT_CTRL || !(value & DWT_PCSAMPLENA))
        return;
    /* POSTPRESET alone may change while sampling, since it is fetched at each reload. */
    uint32_t period_bits = chip->regs[reg] & DWT_PCSAMPLENA ? DWT_CYCTAP : DWT_CYCTAP | DWT_POSTPRESET;
    if ((value ^ chip->regs[reg]) & period_bits)
        audit_hazard(chip, HAZARD_PERIOD_CHANGE);
    if (value & DWT_CYCEVTENA)
        audit_hazard(chip, HAZARD_SAMPLES_AND_EVENTS);
}

void audit_register_set(struct chip *chip, enum reg reg, enum master master)
{
    struct register_history *history = &chip->audit.registers[reg];
    history->debugger_wrote_last = master == BY_DEBUGGER;
    if (master == BY_CHIP)
        history->by_chip = chip->regs[reg];
}

static uint32_t bits_that_may_differ(const struct chip *chip, enum reg reg)
{
    if (reg == REG_DWT_CTRL)
        return DWT_POSTINIT | (chip->regs[reg] & DWT_CYCCNTENA);
    return reg == REG_DEMCR && chip->dwt.counting ? DEMCR_TRCENA : 0;
}

static void list_changed_registers(struct chip *chip)
{
    struct sim_truth *truth = &chip->first->audit.truth;
    for (enum reg reg = 0; reg < REG_COUNT && truth->left_changed_count < SIM_MAX_LISTED; reg++) {
        const struct register_history *history = &chip->audit.registers[reg];
        uint32_t now = chip->regs[reg], compared = ~bits_that_may_differ(chip, reg);
        if (history->debugger_wrote_last && (now ^ history->at_mark) & compared &&
            (now ^ history->by_chip) & compared)
            truth->left_changed[truth->left_changed_count++] =
                (struct sim_changed_register){chip->kinds[reg].name, history->at_mark, now, chip->number};
    }
}

static int by_falling_share(const void *left, const void *right)
{
    const struct sim_function_share *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return (a->address > b->address) - (a->address < b->address);
}

static struct sim_profile make_profile(const struct image *image, const struct tally *tally, double span_ns,
                                       struct sim_function_share *shares)
{
    struct sim_profile profile = {
        .seconds = span_ns * 1e-9, .functions = shares, .function_count = image->function_count};
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        profile.cycles += tally->cycles[slot];
    double per_cycle = profile.cycles ? 1 / (double)profile.cycles : 0;
    profile.sleep_share = (double)tally->cycles[SLOT_SLEEP] * per_cycle;
    for (uint32_t i = 0; i < image->function_count; i++)
        shares[i] = (struct sim_function_share){image->functions[i].name, image->functions[i].address,
                                                tally->cycles[i], (double)tally->cycles[i] * per_cycle};
    qsort(shares, image->function_count, sizeof *shares, by_falling_share);
    return profile;
}

const struct sim_truth *audit_truth(struct chip *first)
{
    struct sim_truth *truth = &first->audit.truth;
    truth->left_changed_count = 0;
    truth->core_count = first->face->core_count;
    truth->halted = false;
    for (struct chip *chip = first; chip; chip = chip->next) {
        struct audit *audit = &chip->audit;
        count_cycles(chip);
        truth->cores[chip->number].profile = make_profile(
            chip->image, &audit->overall, chip->now_ns - audit->marked_ns, audit->overall_shares);
        list_changed_registers(chip);
        truth->halted |= chip->halted;
    }
    truth->clock_hz = first->cycles_per_ns * 1e9;
    truth->overall = truth->cores[0].profile;
    truth->while_sampling = make_profile(first->image, &first->audit.while_sampling, first->audit.sampling_ns,
                                         first->audit.sampling_shares);
    return truth;
}
