#include "sim/chip/debug.h"

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

#define CPUID (SCS_BASE + 0xD00)
#define DFSR (SCS_BASE + 0xD30)
#define DCRSR (SCS_BASE + 0xDF4)
#define DCRDR (SCS_BASE + 0xDF8)
#define DAUTHSTATUS (SCS_BASE + 0xFB8)
#define ETM_BASE 0xE0041000U

enum {
    DHCSR_KEY = 0xA05F,
    DHCSR_S_REGRDY = BIT(16),
    DHCSR_S_HALT = BIT(17),
    DHCSR_S_SLEEP = BIT(18),
    DHCSR_S_LOCKUP = BIT(19),
    DHCSR_S_SDE = BIT(20),
    DHCSR_S_RETIRE_ST = BIT(24),
    DHCSR_S_RESET_ST = BIT(25),
    DCRSR_WRITE = BIT(16),
    HALT_LATENCY_CYCLES = 64,
    FP_ENABLE = BIT(0),
    FP_KEY = BIT(1),
};

void debug_settings_changed(struct chip *chip)
{
    if (chip->faults[FAULT_FORMATTER_STUCK_ON])
        chip->regs[REG_TPIU_FFCR] |= FFCR_FORMATTER;
    dwt_configure(chip);
    counters_configure(chip);
    comparators_configure(chip);
    tpiu_configure(chip);
    audit_sampling(chip, chip->dwt.counting && chip->regs[REG_DWT_CTRL] & DWT_PCSAMPLENA);
}

static int code_comparators(const struct chip *chip)
{
    return (int)(chip->regs[REG_FP_CTRL] >> 4 & 15);
}

bool debug_has_breakpoints(const struct chip *chip)
{
    if (!(chip->regs[REG_FP_CTRL] & FP_ENABLE) || !(chip->regs[REG_DHCSR] & DHCSR_DEBUGEN))
        return false;
    for (int i = 0; i < code_comparators(chip); i++)
        if (chip->regs[REG_FP_COMP0 + i] & FP_ENABLE)
            return true;
    return false;
}

bool debug_breaks_at(const struct chip *chip, uint32_t pc)
{
    bool second_version = chip->regs[REG_FP_CTRL] >> 28;
    uint32_t wanted = (pc & 2 ? BIT(31) : BIT(30)) | FP_ENABLE;
    for (int i = 0; i < code_comparators(chip); i++) {
        uint32_t comparator = chip->regs[REG_FP_COMP0 + i];
        if (second_version ? comparator == (pc | FP_ENABLE)
                           : (comparator & wanted) == wanted && (comparator & 0x1FFFFFFC) == (pc & ~3U))
            return true;
    }
    return false;
}

static uint32_t read_dhcsr(struct chip *chip)
{
    uint64_t awake_cycles = chip->cycle - chip_moment(chip).slept;
    uint32_t value = chip->regs[REG_DHCSR] | (face_is_v8m(chip->face) ? DHCSR_S_SDE : 0);
    value |= chip->debug.has_halted || chip->face->core != CORTEX_M0PLUS ? DHCSR_S_REGRDY : 0;
    value |= chip->halted && !chip->reset_held ? DHCSR_S_HALT : 0;
    value |= chip->locked_up ? DHCSR_S_LOCKUP : chip_asleep(chip) ? DHCSR_S_SLEEP : 0;
    value |= awake_cycles != chip->debug.awake_cycles_at_read ? DHCSR_S_RETIRE_ST : 0;
    value |= chip->debug.was_reset || chip->reset_held ? DHCSR_S_RESET_ST : 0;
    chip->debug.awake_cycles_at_read = awake_cycles;
    chip->debug.was_reset = false;
    return value;
}

/* The core runs whole blocks ahead of time. Stepping on to a fixed later cycle lets a halt fall on any
 * instruction. */
static void run_on_to_halt(struct chip *chip)
{
    uint64_t cycle = chip->cycle + HALT_LATENCY_CYCLES;
    while (chip_running(chip) && !chip->requests && chip->core->cycle < cycle)
        chip->core->ops->step(chip->core);
}

static void obey_dhcsr(struct chip *chip)
{
    if (!(chip->regs[REG_DHCSR] & DHCSR_DEBUGEN))
        chip->regs[REG_DHCSR] = 0;
    uint32_t control = chip->regs[REG_DHCSR];
    if (control & DHCSR_HALT) {
        run_on_to_halt(chip);
        chip->debug.dfsr |= chip->halted ? 0 : DFSR_HALTED;
        chip->requests |= REQUEST_HALT;
    } else if (chip->halted && control & DHCSR_STEP) {
        chip_step(chip);
    } else if (chip->halted) {
        chip_resume(chip);
    }
}

static void transfer_core_register(struct chip *chip, uint32_t request)
{
    unsigned selector = request & 0x7F;
    bool of_fpu = selector == SELECT_FPSCR || selector - SELECT_S0 < 32;
    if (!chip->halted || !(selector <= SELECT_MASKS || (of_fpu && face_has_fpu(chip->face))))
        return;
    if (request & DCRSR_WRITE)
        chip->core->ops->write_register(chip->core, selector, chip->debug.dcrdr);
    else
        chip->debug.dcrdr = chip->core->ops->read_register(chip->core, selector);
}

static uint32_t read_scs(struct chip *chip, enum master master, uint32_t address)
{
    switch (address) {
    case CPUID:
        return identity_of(chip)->cpuid;
    case DAUTHSTATUS: /* Every kind of debugging is allowed. */
        return face_is_v8m(chip->face) ? 0xFF : 0;
    case DFSR:
        return chip->debug.dfsr;
    case DCRDR:
        return chip->debug.dcrdr;
    default:
        if (address == chip->kinds[REG_DHCSR].address)
            return read_dhcsr(chip);
        if (address == chip->kinds[REG_DEMCR].address)
            return chip->regs[REG_DEMCR];
        return nvic_read(chip, master, address - SCS_BASE);
    }
}

static bool is_pmu(const struct chip *chip, uint32_t block)
{
    return block == PMU_BASE && chip->kinds[REG_PMU_CTRL].address;
}

static bool is_trace_block(const struct chip *chip, uint32_t block)
{
    return block == ITM_BASE || block == DWT_BASE || block == TPIU_BASE || is_pmu(chip, block);
}

/* An Armv8-M TPIU does not depend on TRCENA. */
static bool is_switched_off(const struct chip *chip, uint32_t block)
{
    return is_trace_block(chip, block) && !chip_trace_enabled(chip) &&
           !(block == TPIU_BASE && face_is_v8m(chip->face));
}

static uint32_t read_switched_off(const struct chip *chip, uint32_t address)
{
    if (address == DWT_BASE + DWT_PCSR && face_is_v8m(chip->face))
        return UINT32_MAX;
    /* An STM32F103 shows DWT_CTRL's constant bits in the other DWT registers. */
    return address - DWT_BASE < 0x1000 ? chip->kinds[REG_DWT_CTRL].at_power_on : 0;
}

/* Whether the DBGMCU that most STM32s have at this address answers. */
static bool reach_dbgmcu(struct chip *chip)
{
    bool fitted = identity_of(chip)->idcode && chip->kinds[REG_DBGMCU_CR].address == DBGMCU_BASE + 4;
    if (!fitted)
        audit_hazard(chip, HAZARD_FOREIGN_REGISTER);
    return fitted;
}

bool debug_read(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    uint32_t offset = address & 0xFFF, block = address - offset;
    if (master == BY_DEBUGGER && address == DWT_BASE + DWT_PCSR)
        audit_pcsr_read(chip);
    if (is_switched_off(chip, block)) {
        *word = read_switched_off(chip, address);
    } else if ((block > ETM_BASE || offset >= OFFSET_DEVARCH) &&
               identity_read(chip, identity_of(chip)->blocks, address, word)) {
        return true;
    } else if (block == DWT_BASE) {
        *word = dwt_read(chip, offset);
    } else if (is_pmu(chip, block)) {
        *word = pmu_read_register(chip, offset);
    } else if (block == ITM_BASE) {
        *word = itm_read(chip, master, offset);
    } else if (block == TPIU_BASE) {
        *word = chip->face->has_tpiu ? tpiu_read(chip, offset) : 0;
    } else if (block == SCS_BASE) {
        *word = read_scs(chip, master, address);
    } else {
        *word = address == DBGMCU_BASE ? identity_of(chip)->idcode : register_read(chip, address);
        return block == FPB_BASE || block == ETM_BASE || (block == DBGMCU_BASE && reach_dbgmcu(chip));
    }
    return true;
}

static bool write_is_ignored(const struct chip *chip, enum master master, struct word_write write)
{
    uint32_t offset = write.address & 0xFFF, block = write.address - offset;
    if (is_switched_off(chip, block))
        return true;
    if (block == ITM_BASE) /* The lock does not cover the stimulus ports. */
        return chip->regs[REG_ITM_LAR] && offset >= ITM_PORT_BYTES && offset != OFFSET_LAR;
    if (block == DWT_BASE && offset == OFFSET_LAR)
        return !dwt_has_lock(chip);
    if (block == DWT_BASE)
        return dwt_has_lock(chip) && chip->regs[REG_DWT_LAR];
    if (write.address == chip->kinds[REG_DHCSR].address)
        return master != BY_DEBUGGER || write.value >> 16 != DHCSR_KEY;
    return write.address == chip->kinds[REG_FP_CTRL].address && !(write.value & FP_KEY);
}

static void write_setting(struct chip *chip, enum master master, enum reg reg, struct word_write write)
{
    uint32_t old = chip->regs[reg], writable = chip->kinds[reg].writable;
    uint32_t value = (old & ~writable) | (write_over(old, write) & writable);
    if (write.address % 0x1000 == OFFSET_LAR)
        value = write.value != UNLOCK_KEY;
    if (master == BY_DEBUGGER)
        audit_setting(chip, reg, value);
    if (reg == REG_DWT_CTRL)
        dwt_write_control(chip, value);
    else
        chip->regs[reg] = value;
    audit_register_set(chip, reg, master);
    if (reg == REG_DHCSR)
        obey_dhcsr(chip);
    debug_settings_changed(chip);
}

bool debug_write_setting(struct chip *chip, enum master master, struct word_write write)
{
    enum reg reg = register_at(chip, write.address);
    dwt_advance(chip, chip->cycle);
    if (reg < REG_COUNT && reg + 1 != chip->faults[FAULT_STUCK_REGISTER])
        write_setting(chip, master, reg, write);
    return reg < REG_COUNT;
}

bool debug_write(struct chip *chip, enum master master, struct word_write write)
{
    uint32_t offset = write.address & 0xFFF, block = write.address - offset;
    if (block == DBGMCU_BASE && !reach_dbgmcu(chip))
        return false;
    if (write_is_ignored(chip, master, write))
        return true;
    if (is_pmu(chip, block)) {
        pmu_write_register(chip, master, write);
        return true;
    }
    if (debug_write_setting(chip, master, write))
        return true;
    if (block == ITM_BASE && offset < ITM_PORT_BYTES)
        itm_write_port(chip, write);
    else if (block == DWT_BASE && offset == DWT_CYCCNT)
        dwt_write_counter(chip, write.value);
    else if (block == DWT_BASE && offset - DWT_CPICNT < 4 * DWT_COUNTERS && chip->face->core != CORTEX_M0PLUS)
        chip->counters.dwt[(offset - DWT_CPICNT) / 4] = (uint8_t)write.value;
    else if (write.address == DFSR)
        chip->debug.dfsr &= ~write.value;
    else if (write.address == DCRDR)
        chip->debug.dcrdr = write_over(chip->debug.dcrdr, write);
    else if (write.address == DCRSR)
        transfer_core_register(chip, write.value);
    else if (block == SCS_BASE)
        nvic_write(chip, write);
    else
        return is_trace_block(chip, block) || block == FPB_BASE || block == DBGMCU_BASE;
    return true;
}
