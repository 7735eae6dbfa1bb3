#include "sim/chip/identity.h"

#include "sim/chip/registers.h"
#include "sim/faults.h"

enum {
    DESIGNER_ST = 0x020,
    DESIGNER_ARM = 0x43B,
    DESIGNER_GIGADEVICE = 0x751
};
enum {
    CLASS_ROM_TABLE = 0x1,
    CLASS_CORESIGHT = 0x9,
    CLASS_GENERIC = 0xE
};

static const struct identity stm32[] = {
    {0x20036410, 0x411FC231, 0x1BA01477, 0x14770011, DESIGNER_ST, 0x000, 0x923},
    {0x10036414, 0x411FC231, 0x1BA01477, 0x14770011, DESIGNER_ST, 0x000, 0x923},
    {0x20036411, 0x412FC230, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x000, 0x923},
    {0x10076413, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x00C, 0x9A1},
    {0x10076415, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x00C, 0x9A1},
    {0x10076419, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x00C, 0x9A1},
    {0x10036422, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x00C, 0x9A1},
};
static const struct identity gd32 = {0x13030410,          0x412FC231, 0x1BA01477, 0x24770011,
                                     DESIGNER_GIGADEVICE, 0x000,      0x923};

const struct identity *identity_find(uint32_t device_id)
{
    for (size_t i = 0; i < COUNT_OF(stm32); i++)
        if ((stm32[i].idcode & 0xFFF) == device_id)
            return &stm32[i];
    return NULL;
}

const struct identity *identity_select(const uint32_t *faults)
{
    if (faults[FAULT_CHIP_ID])
        return identity_find(faults[FAULT_CHIP_ID]);
    return faults[FAULT_CLONE] ? &gd32 : &stm32[0];
}

static uint32_t id_word(uint32_t offset, uint32_t designer, uint32_t part, uint32_t block_class)
{
    uint32_t peripheral_id = BIT(19) | (designer & 0x7F) << 12 | part;
    uint32_t component_id = 0xB105000D | block_class << 12;
    if (offset < 0xFE0)
        return offset == OFFSET_IDS ? designer >> 8 : 0;
    return (offset < 0xFF0 ? peripheral_id : component_id) >> 2 * (offset & 0xC) & 0xFF;
}

static uint32_t rom_table_word(const struct identity *identity, uint32_t offset)
{
    /* SCS, DWT, FPB, ITM, TPIU, and an ETM that is not fitted. */
    static const uint32_t entries[] = {0xFFF0F003, 0xFFF02003, 0xFFF03003,
                                       0xFFF01003, 0xFFF41003, 0xFFF42002};
    if (offset >= OFFSET_IDS)
        return id_word(offset, identity->designer, identity->idcode & 0xFFF, CLASS_ROM_TABLE);
    if (offset == 0xFCC) /* MEMTYPE: system memory is on this bus too */
        return 1;
    return offset / 4 < COUNT_OF(entries) ? entries[offset / 4] : 0;
}

uint32_t identity_read(const struct identity *identity, uint32_t address)
{
    uint32_t offset = address & 0xFFF;
    switch (address - offset) {
    case ROM_TABLE_BASE:
        return rom_table_word(identity, offset);
    case SCS_BASE:
        return id_word(offset, DESIGNER_ARM, identity->scs_part, CLASS_GENERIC);
    case ITM_BASE:
        return id_word(offset, DESIGNER_ARM, 0x001, CLASS_GENERIC);
    case DWT_BASE:
        return id_word(offset, DESIGNER_ARM, 0x002, CLASS_GENERIC);
    case FPB_BASE:
        return id_word(offset, DESIGNER_ARM, 0x003, CLASS_GENERIC);
    case TPIU_BASE:
        return id_word(offset, DESIGNER_ARM, identity->tpiu_part, CLASS_CORESIGHT);
    default:
        return 0;
    }
}
