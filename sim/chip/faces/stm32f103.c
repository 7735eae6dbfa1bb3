/* An STM32F103C8 (RM0008). */
#include "sim/chip/bus.h"

enum {
    SYSTEM_MEMORY_BASE = 0x1FFFF000,
    PERIPHERAL_BASE = 0x40000000
};

static uint32_t system_memory_word(uint32_t address)
{
    switch (address) {
    case 0x1FFFF7E0: /* flash size in KiB */
        return 0xFFFF0000 | FLASH_BYTES / 1024;
    case 0x1FFFF7E8: /* the unique id */
        return 0x0670FF48;
    case 0x1FFFF7EC:
        return 0x50538867;
    case 0x1FFFF7F0:
        return 0x87143921;
    case 0x1FFFF800: /* option bytes: RDP and USER, each with its complement */
        return 0x00FF5AA5;
    default:
        return UINT32_MAX;
    }
}

static bool read_vendor(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    (void)master;
    *word = address < PERIPHERAL_BASE ? system_memory_word(address) : peripherals_read(chip, address);
    return true;
}

static bool write_vendor(struct chip *chip, enum master master, struct word_write write)
{
    (void)master;
    if (write.address < PERIPHERAL_BASE)
        return false;
    peripherals_write(chip, write);
    return true;
}

static void reset(struct chip *chip)
{
    peripherals_reset(&chip->system.peripherals);
}

static struct swo_path swo_path(const struct chip *chip)
{
    uint32_t control = chip->regs[REG_DBGMCU_CR];
    return (struct swo_path){.drains = control & DBGMCU_TRACE_IOEN || !identity_of(chip)->idcode,
                             .reaches_pin = !(control & DBGMCU_TRACE_MODE) &&
                                            !peripherals_took_swo_pin(&chip->system.peripherals)};
}

static const struct identity identity = {0x20036410,  0x411FC231, 0x1BA01477,      0x14770011,
                                         DESIGNER_ST, 0x410,      cortex_m3_blocks};

const struct face face_stm32f103 = {
    .name = "stm32f103",
    .core = CORTEX_M3,
    .core_count = 1,
    .identity = &identity,
    .mode_at_power_on = WIRE_JTAG,
    .tap_idcodes = {0x3BA00477, 0x16410041},
    .ports = {{.base = ROM_TABLE_BASE | 3, .access_bus = bus_debugger_access}},
    .flash_base = 0x08000000,
    .reset_hz = HSI_HZ,
    .has_tpiu = true,
    .registers = {[REG_DBGMCU_CR] = {"DBGMCU_CR", DBGMCU_BASE + 4, 0, 0x003FFFE7, false}},
    .windows = {{SYSTEM_MEMORY_BASE, 0x1000}, {PERIPHERAL_BASE, 0x24000}},
    .read = read_vendor,
    .write = write_vendor,
    .reset = reset,
    .swo_path = swo_path,
};
