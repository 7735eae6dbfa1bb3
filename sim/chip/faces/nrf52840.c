/* An nRF52840 (its product specification: FICR, CLOCK, and debug and trace). */
#include "sim/chip/bus.h"

enum {
    DESIGNER_NORDIC = 0x244,
    FICR_BASE = 0x10000000,
    UICR_BASE = 0x10001000,
    PERIPHERAL_BASE = 0x40000000,
    GPIO_BASE = 0x50000000,
    FASTEST_TRACE_HZ = 32000000,
    TRACEMUX_SERIAL = 1,
    PIN_OUTPUT = BIT(0),
};
enum {
    CTRL_AP_RESET = 0x0,
    CTRL_AP_ERASEALL = 0x4,
    CTRL_AP_APPROTECTSTATUS = 0xC
};

static uint32_t information_word(uint32_t address)
{
    /* PART, VARIANT, PACKAGE, RAM and FLASH */
    static const uint32_t info[] = {0x52840, 0x41414430, 0x2004, 256, 1024};
    if (address - (FICR_BASE + 0x100) < sizeof info)
        return info[address % 0x100 / 4];
    /* CODEPAGESIZE and CODESIZE */
    return address == FICR_BASE + 0x10 ? 4096 : address == FICR_BASE + 0x14 ? 256 : UINT32_MAX;
}

static bool read_vendor(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    (void)master;
    *word = address < PERIPHERAL_BASE ? information_word(address) : register_read(chip, address);
    return true;
}

static bool write_vendor(struct chip *chip, enum master master, struct word_write write)
{
    debug_write_setting(chip, master, write);
    return write.address >= PERIPHERAL_BASE;
}

static uint32_t access_ctrl_ap(struct chip *chip, uint32_t offset, bool read, uint32_t value)
{
    if (!read && offset == CTRL_AP_ERASEALL && value & 1)
        audit_hazard(chip, HAZARD_ERASE);
    if (!read && offset == CTRL_AP_RESET) {
        if (value & 1)
            audit_hazard(chip, HAZARD_PROBE_RESET);
        chip_hold_reset(chip, value & 1);
    }
    if (offset == CTRL_AP_APPROTECTSTATUS)
        return !chip->faults[FAULT_LOCKED];
    return offset == CTRL_AP_RESET && chip->reset_held;
}

static struct swo_path swo_path(const struct chip *chip)
{
    uint32_t config = chip->regs[REG_TRACECONFIG];
    return (struct swo_path){.drains = true,
                             .reaches_pin =
                                 config >> 16 == TRACEMUX_SERIAL && chip->regs[REG_PIN_CNF] & PIN_OUTPUT,
                             .clock_hz = FASTEST_TRACE_HZ >> (config & 3)};
}

static const struct identity identity = {0,     0x410FC241,      0x2BA01477, 0x24770011, DESIGNER_NORDIC,
                                         0x008, cortex_m4_blocks};

const struct face face_nrf52840 = {
    .name = "nrf52840",
    .core = CORTEX_M4F,
    .core_count = 1,
    .identity = &identity,
    .mode_at_power_on = WIRE_SWD,
    .ports = {{.base = ROM_TABLE_BASE | 3, .access_bus = bus_debugger_access},
              {.address = 1 << 24, .idr = 0x02880000, .access_register = access_ctrl_ap}},
    .reset_hz = 64000000,
    .has_tpiu = true,
    .registers = {[REG_TRACECONFIG] = {"TRACECONFIG", PERIPHERAL_BASE + 0x55C, 0, 0x30003, true},
                  [REG_PIN_CNF] = {"P1_PIN_CNF0", GPIO_BASE + 0xA00, 2, 0x3070F, true}},
    .windows = {{FICR_BASE, 0x1000}, {UICR_BASE, 0x1000}, {PERIPHERAL_BASE, 0x30000}, {GPIO_BASE, 0x1000}},
    .read = read_vendor,
    .write = write_vendor,
    .swo_path = swo_path,
};
