/* A SAM D21, for its MTB (its data sheet: the DSU and the Micro Trace Buffer). The clock is 48 MHz from
 * reset. */
#include "sim/chip/bus.h"

enum {
    DESIGNER_ATMEL = 0x01F,
    BRIDGE_B = 0x41000000,
    DSU_DID = 0x41002118,
    DSU_ROM_TABLE = 0x41003000,
    MTB_BASE = 0x41006000,
    MTB_RAM_BASE = MTB_BASE + 0xC
};

static const struct block blocks[] = {
    {DSU_ROM_TABLE, CLASS_ROM_TABLE, DESIGNER_OF_CHIP, .entries = {0x9F0FC003, 0x00003003}},
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_ARM, 0x4C0, .entries = {0xFFF0F003, 0xFFF02003, 0xFFF03003}},
    V7M_BLOCK(SCS_BASE, 0x008),
    V7M_BLOCK(DWT_BASE, 0x00A),
    V7M_BLOCK(FPB_BASE, 0x00B),
    ARM_BLOCK(MTB_BASE, 0x932, 0x0A31, 0x31),
    {0},
};

static const struct identity identity = {0,     0x410CC601, 0x0BC11477, 0x04770031, DESIGNER_ATMEL,
                                         0xCD0, blocks};

static bool read_vendor(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    (void)master;
    if (address == DSU_DID)
        *word = 0x10010305;
    else if (address == MTB_RAM_BASE)
        *word = RAM_BASE;
    else if (!identity_read(chip, blocks, address, word))
        *word = register_read(chip, address);
    return true;
}

static bool write_vendor(struct chip *chip, enum master master, struct word_write write)
{
    if (!(chip->regs[REG_MTB_MASTER] & MTB_ENABLE))
        chip->mtb_has_recorded = false;
    debug_write_setting(chip, master, write);
    return true;
}

static struct swo_path swo_path(const struct chip *chip)
{
    (void)chip;
    return (struct swo_path){.drains = true};
}

const struct face face_samd21 = {
    .name = "samd21",
    .core = CORTEX_M0PLUS,
    .core_count = 1,
    .identity = &identity,
    .mode_at_power_on = WIRE_SWD,
    .ports = {{.base = DSU_ROM_TABLE | 3, .access_bus = bus_debugger_access}},
    .reset_hz = 48000000,
    .registers = {[REG_MTB_POSITION] = {"MTB_POSITION", MTB_BASE, 0, 0x7FFC, false},
                  [REG_MTB_MASTER] = {"MTB_MASTER", MTB_BASE + 4, 0, 0x800003FF, false},
                  [REG_MTB_FLOW] = {"MTB_FLOW", MTB_BASE + 8, 0, 0x7FFB, false}},
    .windows = {{BRIDGE_B, 0x8000}},
    .read = read_vendor,
    .write = write_vendor,
    .swo_path = swo_path,
};
