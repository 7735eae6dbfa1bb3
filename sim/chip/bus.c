#include "sim/chip/bus.h"

static bool is_vendors(const struct face *face, uint32_t address)
{
    for (int i = 0; i < MAX_WINDOWS; i++)
        if (address - face->windows[i].base < face->windows[i].size)
            return true;
    return false;
}

static bool read_memory(struct chip *chip, enum master master, const uint8_t *bytes, uint32_t *word)
{
    bool clock_is_off = master == BY_DEBUGGER && chip->faults[FAULT_SLEEP_READS_ZERO] && chip_asleep(chip);
    *word = clock_is_off ? 0 : load_le(bytes, 4);
    return true;
}

static bool read_word(struct chip *chip, enum master master, uint32_t address, uint32_t *word)
{
    if (address - PPB_BASE < PPB_BYTES)
        return debug_read(chip, master, address, word);
    if (address - RAM_BASE < RAM_BYTES)
        return read_memory(chip, master, chip_ram(chip) + (address - RAM_BASE), word);
    if (address - chip->face->flash_base < FLASH_BYTES || (!chip->face->vectors && address < FLASH_BYTES)) {
        if (master == BY_DEBUGGER && chip->faults[FAULT_READ_PROTECTED])
            return false;
        return read_memory(chip, master, chip->image->flash + address % FLASH_BYTES, word);
    }
    return is_vendors(chip->face, address) && chip->face->read(chip, master, address, word);
}

bool bus_read(struct chip *chip, enum master master, uint32_t address, unsigned size, uint32_t *value)
{
    uint32_t word = 0;
    bool ok = read_word(chip, master, address & ~3U, &word);
    *value = word >> 8 * (address & 3) & size_mask(size);
    return ok;
}

bool bus_write(struct chip *chip, enum master master, uint32_t address, unsigned size, uint32_t value)
{
    if (master == BY_DEBUGGER)
        audit_debugger_write(chip, address, value);
    if (address - RAM_BASE < RAM_BYTES) {
        store_le(chip_ram(chip) + (address - RAM_BASE), size, value);
        for (chip = chip->first; master == BY_DEBUGGER && chip; chip = chip->next)
            chip->core->ops->memory_changed(chip->core, address, size);
        return true;
    }
    unsigned shift = 8 * (address & 3);
    struct word_write write = {address & ~3U, (value & size_mask(size)) << shift, size_mask(size) << shift};
    if (address - PPB_BASE < PPB_BYTES)
        return debug_write(chip, master, write);
    return is_vendors(chip->face, address) && chip->face->write(chip, master, write);
}

bool bus_debugger_access(struct chip *chip, uint32_t address, unsigned size, bool read, uint32_t *value)
{
    return read ? bus_read(chip, BY_DEBUGGER, address, size, value)
                : bus_write(chip, BY_DEBUGGER, address, size, *value);
}
