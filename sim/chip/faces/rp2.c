/* The RP2040 and the RP2350 (their data sheets: debug, clocks, and launching code on core 1).
 * There is no boot ROM: core 0 starts at the vectors in flash, and core 1 is parked until it is launched. */
#include "sim/chip/bus.h"

#define SIO_BASE 0xD0000000U

enum {
    DESIGNER_RASPBERRY_PI = 0x913,
    XIP_BASE = 0x10000000,
    APB_BASE = 0x40000000,
    XOSC_HZ = 12000000,
    SIO_CPUID = 0x00,
    FIFO_ST = 0x50,
    FIFO_WR = 0x54,
    FIFO_RD = 0x58,
    FIFO_VALID = BIT(0),
    FIFO_READY = BIT(1),
    PLL_BYTES = 16,
};
/* Words of core 0's `system.vendor`. */
enum {
    PLL_CS,
    PLL_PWR,
    PLL_FBDIV,
    PLL_PRIM,
    CLK_SYS_CTRL,
    ECHO,
    ECHO_WAITING,
    LAUNCH_STEP,
    LAUNCH_VECTORS,
    LAUNCH_STACK
};

struct layout {
    uint32_t chip_id, clk_sys_ctrl, reset_done, xosc_status, pll_sys;
};

static const struct layout *layout_of(const struct chip *chip)
{
    static const struct layout rp2040 = {0x20002927, 0x4000803C, 0x4000C008, 0x40024004, 0x40028000};
    static const struct layout rp2350 = {0x20004927, 0x4001003C, 0x40020008, 0x40048004, 0x40050000};
    return chip->face == &face_rp2040 ? &rp2040 : &rp2350;
}

static uint32_t read_sio(struct chip *chip, uint32_t offset)
{
    uint32_t *words = chip->system.vendor;
    if (offset == FIFO_ST)
        return FIFO_READY | (words[ECHO_WAITING] ? FIFO_VALID : 0U);
    if (offset != FIFO_RD)
        return offset == SIO_CPUID ? chip->number : 0;
    words[ECHO_WAITING] = false;
    return words[ECHO];
}

/* A parked core 1 echoes each word. After 0 and 1 come its vectors, its stack and its entry point. */
static void send_to_core1(struct chip *chip, uint32_t value)
{
    uint32_t *words = chip->system.vendor, step = words[LAUNCH_STEP];
    if (!chip->next || !chip->next->parked)
        return;
    words[ECHO] = value;
    words[ECHO_WAITING] = true;
    words[LAUNCH_STEP] = value == 0 ? 1 : step > 1 || (step == 1 && value == 1) ? step + 1 : 0;
    if (step == 2 || step == 3)
        words[LAUNCH_VECTORS + step - 2] = value;
    else if (step == 4 && value)
        chip_launch(chip->next, words[LAUNCH_VECTORS], words[LAUNCH_STACK], value);
}

/* Oscillators and resets are ready at once. */
static bool read_vendor(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    const struct layout *layout = layout_of(chip);
    const uint32_t *words = chip->first->system.vendor;
    (void)master;
    if (address >= SIO_BASE)
        *word = read_sio(chip, address - SIO_BASE);
    else if (address - layout->pll_sys < PLL_BYTES)
        *word = words[address % PLL_BYTES / 4] | (address == layout->pll_sys ? BIT(31) : 0);
    else if (address == layout->clk_sys_ctrl)
        *word = words[CLK_SYS_CTRL];
    else if (address == layout->xosc_status)
        *word = BIT(31);
    else
        *word = address == APB_BASE ? layout->chip_id : address == layout->reset_done ? 0x01FFFFFF : 0;
    return true;
}

static void switch_clock(struct chip *first)
{
    const uint32_t *words = first->system.vendor;
    uint32_t divisor = (words[PLL_CS] & 0x3F) * (words[PLL_PRIM] >> 16 & 7) * (words[PLL_PRIM] >> 12 & 7);
    uint64_t pll_hz = divisor ? (uint64_t)XOSC_HZ * (words[PLL_FBDIV] & 0xFF) / divisor : 0;
    chip_request_clock(first, words[CLK_SYS_CTRL] & 1 && pll_hz ? (uint32_t)pll_hz : first->face->reset_hz);
}

static bool write_vendor(struct chip *chip, enum master master, struct word_write write)
{
    const struct layout *layout = layout_of(chip);
    uint32_t *words = chip->first->system.vendor;
    (void)master;
    if (write.address == SIO_BASE + FIFO_WR) {
        send_to_core1(chip, write.value);
    } else if (write.address - layout->pll_sys < PLL_BYTES) {
        words[write.address % PLL_BYTES / 4] = write.value;
    } else if (write.address == layout->clk_sys_ctrl) {
        words[CLK_SYS_CTRL] = write.value;
        switch_clock(chip->first);
    }
    return true;
}

static struct swo_path swo_path(const struct chip *chip)
{
    (void)chip;
    return (struct swo_path){.drains = true};
}

#define BOTH_CHIPS                                                                                    \
    .core_count = 2, .mode_at_power_on = WIRE_DORMANT, .flash_base = XIP_BASE,                        \
    .windows = {{APB_BASE, 0x60000}, {SIO_BASE, 0x1000}}, .read = read_vendor, .write = write_vendor, \
    .swo_path = swo_path

static const struct block rp2040_blocks[] = {
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_ARM, 0x4C0, .entries = {0xFFF0F003, 0xFFF02003, 0xFFF03003}},
    V7M_BLOCK(SCS_BASE, 0x008),
    V7M_BLOCK(DWT_BASE, 0x00A),
    V7M_BLOCK(FPB_BASE, 0x00B),
    {0},
};

static const struct identity rp2040_identity = {
    0, 0x410CC601, 0x0BC12477, 0x04770031, DESIGNER_RASPBERRY_PI, 0x002, rp2040_blocks};

const struct face face_rp2040 = {
    .name = "rp2040",
    .core = CORTEX_M0PLUS,
    .identity = &rp2040_identity,
    .target_id = 0x01002927,
    .multidrop = true,
    .ports = {{.base = ROM_TABLE_BASE | 3, .access_bus = bus_debugger_access}},
    .vectors = XIP_BASE + 0x100, /* after the second stage of the boot */
    .reset_hz = 6500000,
    BOTH_CHIPS,
};

static uint32_t access_rp_ap(struct chip *chip, uint32_t offset, bool read, uint32_t value)
{
    if (!read && offset == 0 && value & BIT(31)) /* CTRL.RESCUE_RESTART */
        audit_hazard(chip, HAZARD_RESCUE_PORT);
    return 0;
}

static const struct block rp2350_port_blocks[] = {
    {0, CLASS_CORESIGHT, DESIGNER_OF_CHIP, .architecture = 0x0AF7, .entries = {0x2003, 0x4003, 0x80003}},
    ARM_BLOCK(0x2000, 0x9E3, 0x0A17, 0),
    ARM_BLOCK(0x4000, 0x9E3, 0x0A17, 0),
    {0x80000, CLASS_CORESIGHT, DESIGNER_OF_CHIP, .architecture = 0},
    {0},
};

static const struct block rp2350_blocks[] = {
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_ARM, 0x4C9, .entries = {CORE_ENTRIES, 0xFFF41002}},
    V8M_BLOCKS(0xD21),
    {0},
};

static const struct identity rp2350_identity = {
    0, 0x411FD210, 0x4C013477, 0x34770008, DESIGNER_RASPBERRY_PI, 0x004, rp2350_blocks};

const struct face face_rp2350 = {
    .name = "rp2350",
    .core = CORTEX_M33,
    .identity = &rp2350_identity,
    .target_id = 0x00040927,
    .port_blocks = rp2350_port_blocks,
    .ports = {{.address = 0x2000, .base = ROM_TABLE_BASE | 3, .access_bus = bus_debugger_access},
              {.address = 0x4000, .base = ROM_TABLE_BASE | 3, .core = 1, .access_bus = bus_debugger_access},
              {.address = 0x80000, .access_register = access_rp_ap}},
    .vectors = XIP_BASE,
    .reset_hz = 11000000,
    BOTH_CHIPS,
};
