#include "sim/chip/bus.h"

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
        return read_memory(chip, master, chip->system.ram + (address - RAM_BASE), word);
    if (address - FLASH_BASE < FLASH_BYTES || address < FLASH_BYTES) {
        if (master == BY_DEBUGGER && chip->faults[FAULT_READ_PROTECTED])
            return false;
        return read_memory(chip, master, chip->image->flash + address % FLASH_BYTES, word);
    }
    if (address - PERIPHERAL_BASE < PERIPHERAL_BYTES)
        *word = peripherals_read(chip, address);
    else if (address - SYSTEM_MEMORY_BASE < SYSTEM_MEMORY_BYTES)
        *word = system_memory_word(address);
    else
        return false;
    return true;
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
        store_le(chip->system.ram + (address - RAM_BASE), size, value);
        if (master == BY_DEBUGGER)
            chip->core->ops->memory_changed(chip->core, address, size);
        return true;
    }
    unsigned shift = 8 * (address & 3);
    struct word_write write = {address & ~3U, (value & size_mask(size)) << shift, size_mask(size) << shift};
    if (address - PPB_BASE < PPB_BYTES)
        return debug_write(chip, master, write);
    if (address - PERIPHERAL_BASE >= PERIPHERAL_BYTES)
        return false;
    peripherals_write(chip, write);
    return true;
}
