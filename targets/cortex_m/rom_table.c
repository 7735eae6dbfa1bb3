#include "targets/cortex_m/rom_table.h"

#include "targets/cortex_m/registers.h"

enum {
    MOST_TABLES = 4,
    MOST_ENTRIES = 32,
    ENTRY_PRESENT = 1,
};

/* Arm's own table and those that vendors put above it lie at the top of the private peripheral bus. */
static bool is_place_of_a_table(uint32_t address)
{
    return address >= 0xE00FC000 && address <= USUAL_ROM_TABLE;
}

bool pp_rom_table_omits(struct pp_probe *probe, uint32_t base, bool *omitted, pp_error *err)
{
    uint32_t tables[MOST_TABLES] = {probe->info.rom_table};
    size_t count = 1;
    *omitted = false;
    if (!tables[0])
        return true;
    bool lists_core = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t entry = ENTRY_PRESENT;
        for (uint32_t index = 0; entry && index < MOST_ENTRIES; index++) {
            pp_error cause;
            if (!pp_probe_read_word(probe, tables[i] + 4 * index, &entry, &cause))
                return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
            uint32_t address = tables[i] + (entry & 0xFFFFF000);
            if (!(entry & ENTRY_PRESENT))
                continue;
            if (address == base)
                return true;
            lists_core |= address == DWT;
            if (is_place_of_a_table(address) && count < MOST_TABLES)
                tables[count++] = address;
        }
    }
    *omitted = lists_core;
    return true;
}

enum block_kind {
    OTHER_BLOCK,
    TABLE_BLOCK,
    MTB_BLOCK,
};

/* Armv8-M blocks all have their core's part number, and differ in DEVARCH. */
static bool identify_block(struct pp_probe *probe, uint32_t base, enum block_kind *kind, pp_error *err)
{
    enum {
        DEVARCH = 0xFBC,
        PIDR0 = 0xFE0,
        CLASS_TABLE = 1,
        CLASS_CORESIGHT = 9,
    };
    uint32_t ids[6], architecture = 0;
    pp_error cause;
    *kind = OTHER_BLOCK;
    if (!probe->ops->read(probe, base + PIDR0, ids, 6, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
    uint32_t part = (ids[0] & 0xFF) | (ids[1] & 0xF) << 8, block_class = ids[5] >> 4 & 0xF;
    if (block_class == CLASS_CORESIGHT && !pp_probe_read_word(probe, base + DEVARCH, &architecture, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
    architecture &= 0xFFFF;
    if (block_class == CLASS_TABLE || architecture == 0x0AF7)
        *kind = TABLE_BLOCK;
    else if (block_class == CLASS_CORESIGHT && (part == 0x932 || part == 0x9A3 || architecture == 0x0A31))
        *kind = MTB_BLOCK;
    return true;
}

bool pp_rom_table_find_mtb(struct pp_probe *probe, uint32_t *block, pp_error *err)
{
    uint32_t blocks[MOST_ENTRIES] = {probe->info.rom_table};
    *block = 0;
    for (size_t i = 0, count = 1; i < count && !*block; i++) {
        enum block_kind kind;
        if (!identify_block(probe, blocks[i], &kind, err))
            return false;
        *block = kind == MTB_BLOCK ? blocks[i] : 0;
        uint32_t entry = kind == TABLE_BLOCK;
        for (uint32_t index = 0; entry && index < MOST_ENTRIES && count < MOST_ENTRIES; index++) {
            if (!pp_probe_read_word(probe, blocks[i] + 4 * index, &entry, err))
                return false;
            if (entry & ENTRY_PRESENT)
                blocks[count++] = blocks[i] + (entry & 0xFFFFF000);
        }
    }
    return true;
}
