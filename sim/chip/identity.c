#include "sim/chip/identity.h"

#include "sim/chip/chip.h"

enum {
    DESIGNER_GIGADEVICE = 0x751,
    DESIGNER_UNLISTED = 0xE5A,
    OFFSET_DEVTYPE = 0xFCC, /* MEMTYPE in a class 1 table */
    DEVARCH_BY_ARM = 0x47700000
};

/* The last entry is an ETM that is not fitted. */
#define V7M_BLOCKS(scs_part, tpiu_part)                                                                     \
    {ROM_TABLE_BASE, CLASS_ROM_TABLE, DESIGNER_OF_CHIP, .entries = {CORE_ENTRIES, 0xFFF41003, 0xFFF42002}}, \
        V7M_BLOCK(SCS_BASE, scs_part), V7M_BLOCK(DWT_BASE, 0x002), V7M_BLOCK(FPB_BASE, 0x003),              \
        V7M_BLOCK(ITM_BASE, 0x001), ARM_BLOCK(TPIU_BASE, tpiu_part, 0, 0x11)

const struct block cortex_m3_blocks[] = {V7M_BLOCKS(0x000, 0x923), {0}};
const struct block cortex_m4_blocks[] = {V7M_BLOCKS(0x00C, 0x9A1), {0}};

static const struct identity other_stm32s[] = {
    {0x10036414, 0x411FC231, 0x1BA01477, 0x14770011, DESIGNER_ST, 0x414, cortex_m3_blocks},
    {0x20036411, 0x412FC230, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x411, cortex_m3_blocks},
    {0x10076413, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x413, cortex_m4_blocks},
    {0x10076415, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x415, cortex_m4_blocks},
    {0x10076419, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x419, cortex_m4_blocks},
    {0x10036422, 0x410FC241, 0x2BA01477, 0x24770011, DESIGNER_ST, 0x422, cortex_m4_blocks},
};
static const struct identity gd32 = {0x13030410,          0x412FC231, 0x1BA01477,      0x24770011,
                                     DESIGNER_GIGADEVICE, 0x410,      cortex_m3_blocks};
static const struct identity unknown = {0,     0x412FC231,      0x1BA01477, 0x24770011, DESIGNER_UNLISTED,
                                        0x123, cortex_m3_blocks};

const struct identity *identity_find(uint32_t device_id)
{
    for (size_t i = 0; i < COUNT_OF(other_stm32s); i++)
        if (other_stm32s[i].part == device_id)
            return &other_stm32s[i];
    return device_id == face_stm32f103.identity->part ? face_stm32f103.identity : NULL;
}

const struct identity *identity_of(const struct chip *chip)
{
    if (chip->faults[FAULT_UNKNOWN_CHIP])
        return &unknown;
    if (chip->faults[FAULT_CHIP_ID])
        return identity_find(chip->faults[FAULT_CHIP_ID]);
    return chip->faults[FAULT_CLONE] ? &gd32 : chip->face->identity;
}

static uint32_t id_word(uint32_t offset, uint32_t designer, uint32_t part, uint32_t block_class)
{
    uint32_t peripheral_id = BIT(19) | (designer & 0x7F) << 12 | part;
    uint32_t component_id = 0xB105000D | block_class << 12;
    if (offset < 0xFE0)
        return offset == OFFSET_IDS ? designer >> 8 : 0;
    return (offset < 0xFF0 ? peripheral_id : component_id) >> 2 * (offset & 0xC) & 0xFF;
}

bool identity_read(const struct chip *chip, const struct block *blocks, uint32_t address, uint32_t *word)
{
    uint32_t offset = address & 0xFFF;
    const struct block *block = blocks;
    while (block->block_class && block->address != address - offset)
        block++;
    if (!block->block_class)
        return false;
    const struct identity *identity = identity_of(chip);
    if (offset >= OFFSET_IDS && block->designer == DESIGNER_OF_CHIP)
        *word = id_word(offset, identity->designer, identity->part, block->block_class);
    else if (offset >= OFFSET_IDS)
        *word = id_word(offset, block->designer, block->part, block->block_class);
    else if (offset == OFFSET_DEVTYPE) /* 1: system memory is on this bus too */
        *word = block->block_class == CLASS_ROM_TABLE ? 1 : block->type;
    else if (offset == OFFSET_DEVARCH)
        *word = block->architecture ? DEVARCH_BY_ARM | block->architecture : 0;
    else if (block->entries[0])
        *word = offset / 4 < COUNT_OF(block->entries) ? block->entries[offset / 4] : 0;
    else
        return false;
    return true;
}
