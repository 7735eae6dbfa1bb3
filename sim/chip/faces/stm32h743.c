/* An STM32H743 (RM0433: RCC, and the debug infrastructure). */
#include "sim/chip/bus.h"

#define DEBUG_BUS_BASE 0xE00E0000U /* where access port 2 has what the core has at DEBUG_BASE */

enum {
    SYSTEM_MEMORY_BASE = 0x1FF1E000,
    FLASH_SIZE = 0x1FF1E880,
    FLASH_INTERFACE_BASE = 0x52002000,
    D3_BASE = 0x58000000,
    GPIOB_BASE = 0x58020400,
    RCC_BASE = 0x58024400,
    DEBUG_BASE = 0x5C000000,
    DEBUG_BYTES = 0x20000,
    H7_DBGMCU_BASE = 0x5C001000,
    SWO_BASE = 0x5C003000,
    FUNNEL_BASE = 0x5C004000,
    D1_DEBUG_BASE = 0x5C010000,
    SYSTEM_TPIU_BASE = 0x5C015000,

    TRACECLKEN = BIT(20),
    D1DBGCKEN = BIT(21),
    D3DBGCKEN = BIT(22),
    GPIOBEN = BIT(1),
    MODE_ALTERNATE = 2,
    OSCILLATORS_ON = BIT(7) | BIT(16) | BIT(24), /* CSI, HSE and PLL1. The next bit says ready. */
    SOURCE_PLL = 3,
    DIVR1EN = BIT(18),
    H7_HSI_HZ = 64000000,
    CSI_HZ = 4000000,
};
/* Words of the RCC, kept in `system.vendor`. */
enum {
    CR = 0x00 / 4,
    CFGR = 0x10 / 4,
    D1CFGR = 0x18 / 4,
    PLLCKSELR = 0x28 / 4,
    PLLCFGR = 0x2C / 4,
    PLL1DIVR = 0x30 / 4,
    DIVP_SHIFT = 9,
    DIVR_SHIFT = 24
};

static const struct block blocks[] = {
    {0xE00FE000, CLASS_ROM_TABLE, DESIGNER_OF_CHIP, .entries = {0x00001003, 0xFFF43002, 0xFFF45002}},
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_ARM, 0x4C7, .entries = {CORE_ENTRIES, 0xFFF41002, 0xFFF42002}},
    V7M_BLOCK(SCS_BASE, 0x00C),
    V7M_BLOCK(DWT_BASE, 0x002),
    V7M_BLOCK(FPB_BASE, 0x00E),
    V7M_BLOCK(ITM_BASE, 0x001),
    {DEBUG_BASE, CLASS_ROM_TABLE, DESIGNER_OF_CHIP, .entries = {0x1002, 0x2002, 0x3003, 0x4003, 0x10003}},
    ARM_BLOCK(SWO_BASE, 0x914, 0, 0x11),
    ARM_BLOCK(FUNNEL_BASE, 0x908, 0, 0x12),
    {D1_DEBUG_BASE, CLASS_ROM_TABLE, DESIGNER_ST, 0x001, .entries = {0x5003}},
    ARM_BLOCK(SYSTEM_TPIU_BASE, 0x912, 0, 0x11),
    {0},
};

static const struct identity identity = {0x20036450,  0x411FC271, 0x6BA02477, 0x84770001,
                                         DESIGNER_ST, 0x450,      blocks};

/* What the system clock switch passes on, taking the PLL's output that has this divider. 0 if none. */
static uint32_t switched_hz(const uint32_t *rcc, unsigned divider_shift)
{
    uint32_t sources_hz[4] = {H7_HSI_HZ >> (rcc[CR] >> 3 & 3), CSI_HZ, HSE_HZ, 0};
    uint32_t source = rcc[CFGR] >> 3 & 3, prescaler = rcc[PLLCKSELR] >> 4 & 0x3F;
    if (source != SOURCE_PLL)
        return sources_hz[source];
    if (!prescaler || (divider_shift == DIVR_SHIFT && !(rcc[PLLCFGR] & DIVR1EN)))
        return 0;
    uint64_t vco_hz = (uint64_t)sources_hz[rcc[PLLCKSELR] & 3] * ((rcc[PLL1DIVR] & 0x1FF) + 1) / prescaler;
    return (uint32_t)(vco_hz / ((rcc[PLL1DIVR] >> divider_shift & 0x7F) + 1));
}

static void write_rcc(struct chip *chip, struct word_write write)
{
    static const uint8_t core_shifts[16] = {[8] = 1, 2, 3, 4, 6, 7, 8, 9};
    uint32_t *rcc = chip->system.vendor, index = (write.address - RCC_BASE) / 4;
    dwt_advance(chip, chip->cycle);
    rcc[index] = write_over(rcc[index], write);
    rcc[CR] = (rcc[CR] & ~(OSCILLATORS_ON * 2U)) | (rcc[CR] & OSCILLATORS_ON) * 2;
    rcc[CFGR] = (rcc[CFGR] & ~0x38U) | (rcc[CFGR] & 3) << 3;
    uint32_t hz = switched_hz(rcc, DIVP_SHIFT) >> core_shifts[rcc[D1CFGR] >> 8 & 15];
    if (hz)
        chip_request_clock(chip, hz);
    tpiu_configure(chip);
}

static bool has_clocks(const struct chip *chip, uint32_t domain)
{
    uint32_t needed = TRACECLKEN | domain;
    return (chip->regs[REG_DBGMCU_CR] & needed) == needed && switched_hz(chip->system.vendor, DIVR_SHIFT);
}

/* Silicon may hang the bus instead of ending the access with an error. */
static bool answers(struct chip *chip, uint32_t address)
{
    if (address < SWO_BASE || has_clocks(chip, address < D1_DEBUG_BASE ? D3DBGCKEN : D1DBGCKEN))
        return true;
    audit_hazard(chip, HAZARD_UNCLOCKED_BLOCK);
    return false;
}

static bool is_unclocked_gpio(const struct chip *chip, uint32_t address)
{
    return address - GPIOB_BASE < 0x400 && !(chip->regs[REG_GPIO_CLOCKS] & GPIOBEN);
}

/* The lock of the block that holds `address`, or REG_COUNT. */
static enum reg lock_of(const struct chip *chip, uint32_t address)
{
    return register_at(chip, (address & ~0xFFFU) + OFFSET_LAR);
}

static uint32_t read_register(const struct chip *chip, uint32_t address)
{
    if (address - RCC_BASE < sizeof chip->system.vendor)
        return chip->system.vendor[(address - RCC_BASE) / 4];
    if (address % 0x1000 == OFFSET_LSR && lock_of(chip, address) < REG_COUNT)
        return 1 | chip->regs[lock_of(chip, address)] << 1;
    switch (address) {
    case FLASH_SIZE:
        return 2048;
    case H7_DBGMCU_BASE:
        return identity.idcode;
    case SWO_BASE + OFFSET_DEVID:
        return 0xEA0;
    case FUNNEL_BASE + OFFSET_DEVID:
        return 0x32;
    case SYSTEM_TPIU_BASE + OFFSET_DEVID: /* parallel trace only */
        return 0xA0;
    default:
        return is_unclocked_gpio(chip, address) ? 0 : register_read(chip, address);
    }
}

static bool read_vendor(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    (void)master;
    if (!answers(chip, address))
        return false;
    if (!identity_read(chip, blocks, address, word))
        *word = read_register(chip, address);
    return true;
}

static bool write_vendor(struct chip *chip, enum master master, struct word_write write)
{
    if (!answers(chip, write.address))
        return false;
    enum reg lock = lock_of(chip, write.address);
    bool locked = lock < REG_COUNT && chip->regs[lock] && write.address % 0x1000 != OFFSET_LAR;
    if (write.address - RCC_BASE < sizeof chip->system.vendor)
        write_rcc(chip, write);
    else if (!locked && !is_unclocked_gpio(chip, write.address))
        debug_write_setting(chip, master, write);
    return true;
}

static bool access_d3_bus(struct chip *chip, uint32_t address, unsigned size, bool read, uint32_t *value)
{
    return address >= D3_BASE && address < DEBUG_BASE + DEBUG_BYTES &&
           bus_debugger_access(chip, address, size, read, value);
}

/* Bit 31 of these addresses tells a CoreSight block that a debugger is calling, so it shows no lock. */
static bool access_debug_bus(struct chip *chip, uint32_t address, unsigned size, bool read, uint32_t *value)
{
    uint32_t alias = address - DEBUG_BUS_BASE + DEBUG_BASE, offset = address % 0x1000;
    if (address - DEBUG_BUS_BASE >= DEBUG_BYTES)
        return false;
    if (!read)
        audit_debugger_write(chip, alias, *value);
    if (!answers(chip, alias))
        return false;
    if (offset == OFFSET_LAR || offset == OFFSET_LSR)
        *value = 0;
    else if (read)
        return bus_read(chip, BY_DEBUGGER, alias, size, value);
    else
        debug_write_setting(chip, BY_DEBUGGER, (struct word_write){alias, *value, UINT32_MAX});
    return true;
}

static void reset(struct chip *chip)
{
    uint32_t *rcc = chip->system.vendor;
    rcc[CR] = 0x25;
    rcc[PLLCKSELR] = 0x02020200;
    rcc[PLLCFGR] = 0x01FF0000;
    rcc[PLL1DIVR] = 0x01010280;
}

static struct swo_path swo_path(const struct chip *chip)
{
    const uint32_t *regs = chip->regs;
    return (struct swo_path){.drains = has_clocks(chip, D1DBGCKEN | D3DBGCKEN) && regs[REG_FUNNEL_CTRL] & 1,
                             .reaches_pin = (regs[REG_GPIO_MODER] >> 6 & 3) == MODE_ALTERNATE &&
                                            (regs[REG_GPIO_AFRL] >> 12 & 15) == 0,
                             .clock_hz = switched_hz(chip->system.vendor, DIVR_SHIFT)};
}

const struct face face_stm32h743 = {
    .name = "stm32h743",
    .core = CORTEX_M7,
    .core_count = 1,
    .identity = &identity,
    .mode_at_power_on = WIRE_JTAG,
    .target_id = 0x10450041,
    .tap_idcodes = {0x6BA00477, 0x06450041},
    .ports = {{.base = 0xE00FE003, .access_bus = bus_debugger_access},
              {.address = 1 << 24, .base = 2, .access_bus = access_d3_bus},
              {2 << 24, 0x54770002, DEBUG_BUS_BASE | 3, .words_only = true, .access_bus = access_debug_bus}},
    .flash_base = 0x08000000,
    .vectors = 0x08000000,
    .reset_hz = H7_HSI_HZ,
    .registers =
        {
            [REG_DBGMCU_CR] = {"DBGMCU_CR", H7_DBGMCU_BASE + 4, 0, 0x107001BF, false},
            [REG_TPIU_ACPR] = {"SWO_CODR", SWO_BASE + 0x010, 0, 0x1FFF, false},
            [REG_TPIU_SPPR] = {"SWO_SPPR", SWO_BASE + 0x0F0, SPPR_MANCHESTER, 3, false},
            [REG_SWO_LAR] = {"SWO_LAR", SWO_BASE + OFFSET_LAR, 1, 1, false},
            [REG_FUNNEL_CTRL] = {"SWTF_CTRL", FUNNEL_BASE, 0x300, 0xF03, false},
            [REG_FUNNEL_LAR] = {"SWTF_LAR", FUNNEL_BASE + OFFSET_LAR, 1, 1, false},
            [REG_GPIO_CLOCKS] = {"RCC_AHB4ENR", RCC_BASE + 0xE0, 0, 0x132807FF, true},
            [REG_GPIO_MODER] = {"GPIOB_MODER", GPIOB_BASE, 0xFFFFFEBF, UINT32_MAX, true},
            [REG_GPIO_OSPEEDR] = {"GPIOB_OSPEEDR", GPIOB_BASE + 0x08, 0xC0, UINT32_MAX, true},
            [REG_GPIO_AFRL] = {"GPIOB_AFRL", GPIOB_BASE + 0x20, 0, UINT32_MAX, true},
        },
    .windows = {{SYSTEM_MEMORY_BASE, 0x1000},
                {FLASH_INTERFACE_BASE, 0x1000},
                {D3_BASE, 0x28000},
                {DEBUG_BASE, DEBUG_BYTES}},
    .read = read_vendor,
    .write = write_vendor,
    .reset = reset,
    .swo_path = swo_path,
};
