/* A Cortex-M55 as Arm delivers it, with nothing of a vendor's around it (Cortex-M55 TRM). */
#include "sim/chip/bus.h"

static const struct block blocks[] = {
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_OF_CHIP, .entries = {CORE_ENTRIES, 0xFFF41003, 0xFFF04003}},
    V8M_BLOCKS(0xD22),
    ARM_BLOCK(TPIU_BASE, 0xD22, 0, 0x11),
    ARM_BLOCK(PMU_BASE, 0xD22, 0x0A06, 0x16),
    {0},
};

static const struct identity identity = {0, 0x411FD220, 0x2BA01477, 0x14770015, DESIGNER_ARM, 0x4D2, blocks};

static struct swo_path swo_path(const struct chip *chip)
{
    (void)chip;
    return (struct swo_path){.drains = true, .reaches_pin = true};
}

#define EVTYPER(n) \
    [REG_PMU_EVTYPER0 + (n)] = {"PMU_EVTYPER" #n, PMU_BASE + PMU_EVTYPER + 4 * (n), 0, 0xFFFF, false}

const struct face face_cortex_m55 = {
    .name = "cortex-m55",
    .core = CORTEX_M55,
    .core_count = 1,
    .identity = &identity,
    .mode_at_power_on = WIRE_SWD,
    .ports = {{.base = ROM_TABLE_BASE | 3, .access_bus = bus_debugger_access}},
    .reset_hz = 32000000,
    .has_tpiu = true,
    .registers =
        {
            [REG_PMU_CTRL] = {"PMU_CTRL", PMU_BASE + PMU_CTRL, 0, 0xA21, false},
            [REG_PMU_CNTEN] = {"PMU_CNTENSET", PMU_BASE + PMU_CNTENSET, 0, 0x800000FF, false},
            [REG_PMU_INTEN] = {"PMU_INTENSET", PMU_BASE + PMU_INTENSET, 0, 0x800000FF, false},
            EVTYPER(0),
            EVTYPER(1),
            EVTYPER(2),
            EVTYPER(3),
            EVTYPER(4),
            EVTYPER(5),
            EVTYPER(6),
            EVTYPER(7),
        },
    .swo_path = swo_path,
};
