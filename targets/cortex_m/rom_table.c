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
