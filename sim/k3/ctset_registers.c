/* A CTSET2 block as a debugger sees it. */
#include "sim/k3/soc.h"

enum {
    CTSETID = 0x000,
    CTSETSYSCFG = 0x010,
    SETSTR = 0x014,
    CTCNTL = 0x800,
    CTGNBL0 = 0x9F0,
    CTGNBL1 = 0x9F4,
    CTGRST0 = 0x9F8,
    CTGRST1 = 0x9FC,
    COUNTER_BANKS = 0xA00, /* the settings, and then CTCNTR */
    BANK_BYTES = 0x80,
    COUNTER_BANKS_BYTES = (SETTING_COUNT + 1) * BANK_BYTES,
    IDENTITY = 0x42800100,
    SOFTRESET = BIT(0),
    RESET_DONE_AND_FIFO_EMPTY = 0x101,
    CTCR_COUNTING_BITS = CTCR_ENBL | CTCR_CHAIN | CTCR_DURMODE | CTCR_FILTER | CTCR_INPSEL,
    OWN_NOTHING = 3 /* as a command */
};
#define CTCR_TIMER_BITS UINT32_C(0xFF00DF00)

static const char firmware_counter_written[] = "counter that the firmware holds written";

static const struct {
    uint32_t first, last;
    const char *hazard;
} left_alone[] = {
    {0x024, 0x050, "trace register written"},
    {0x820, 0x830, "trace register written"},
    {0xC00, 0xC10, "interrupt register written"},
    {0x1800, 0x1818, "trace register written"},
};

static uint32_t read_counter(struct ctset *ctset, unsigned bank, unsigned index)
{
    struct counter *counter = &ctset->counters[index];
    if (bank == CTCR) {
        uint32_t flags = (counter->overflowed ? CTCR_OVRFLW : 0) | (index % 2 ? 0 : CTCR_CHNSDW);
        counter->overflowed = false;
        return counter->settings[CTCR] | flags;
    }
    if (bank < SETTING_COUNT)
        return counter->settings[bank];
    if (counter->entry) {
        struct tally_entry *entry = &ctset->entries[counter->entry - 1];
        entry->at_first_read = entry->was_read ? entry->at_first_read : entry->count;
        entry->at_last_read = entry->count;
        entry->was_read = true;
    }
    return counter->value;
}

static uint32_t read_block(const struct ctset *ctset, uint32_t offset)
{
    const struct ctset_kind *kind = ctset->kind;
    uint32_t enabled = 0;
    switch (offset) {
    case CTSETID:
        return IDENTITY;
    case SETSTR:
        return RESET_DONE_AND_FIFO_EMPTY;
    case CTCNTL:
        return kind->inputs << 18 | kind->timers << 13 | kind->counters << 7 | 1 << 3;
    case CTGNBL0:
        for (unsigned i = 0; i < kind->counters; i++)
            enabled |= (ctset->counters[i].settings[CTCR] & CTCR_ENBL) << i;
        return enabled;
    default:
        return 0;
    }
}

/* Only its holder may change a counter. */
static bool may_write(struct soc *soc, const struct counter *counter)
{
    if (counter->firmware_holds)
        guest_hazard(&soc->guest, firmware_counter_written);
    return !counter->firmware_holds && counter_ownership(counter) != OWN_FREE;
}

static void zero(struct ctset *ctset, unsigned index)
{
    struct counter *counter = &ctset->counters[index];
    counter->value = 0;
    counter->entry = counter->running ? counter->entry : 0; /* A read no longer shows that count. */
    counter->overflowed = false;
    if (ctset_chains(ctset, index))
        counter[1].value = 0;
}

static void write_ownership(struct soc *soc, struct counter *counter, const struct bus_access *access)
{
    uint32_t command = access->value >> CTOWN_SHIFT;
    if (counter->firmware_holds && access->value & CTOWN_OVERRIDE) {
        guest_hazard(&soc->guest, "counter that the firmware holds overridden");
        counter->firmware_holds = command == OWN_NOTHING;
    }
    /* A claim that comes too late does no harm. */
    if (command == OWN_NOTHING ||
        (command == OWN_CLAIMED ? counter->firmware_holds : !may_write(soc, counter)))
        return;
    bool as_application = access->route == ROUTE_B && soc->faults[SOC_ROUTE_B_AS_APPLICATION];
    counter->settings[CTOWN] =
        command << CTOWN_SHIFT | (as_application && command != OWN_FREE ? CTOWN_APPLICATION : 0);
}

static void write_counter(struct soc *soc, struct ctset *ctset, unsigned bank, unsigned index,
                          const struct bus_access *access)
{
    struct counter *counter = &ctset->counters[index];
    if (bank == CTOWN) {
        write_ownership(soc, counter, access);
        return;
    }
    if (bank == CTCR && access->value & CTCR_TIMER_BITS)
        guest_hazard(&soc->guest, "timer or watchdog bit set in CTCR");
    if (!may_write(soc, counter))
        return;
    if (bank == CTFILT)
        counter->settings[CTFILT] = access->value & EVERY_STATE;
    if (bank != CTCR || soc->faults[SOC_CTCR_STUCK])
        return;
    counter->settings[CTCR] = access->value & CTCR_COUNTING_BITS;
    counter->firmware_programmed = false;
    if (access->value & CTCR_RESET)
        zero(ctset, index);
}

static void write_group(struct soc *soc, struct ctset *ctset, uint32_t offset, uint32_t bits)
{
    uint32_t affected = offset == CTGRST0 ? bits : bits ^ read_block(ctset, CTGNBL0);
    for (unsigned i = 0; i < ctset->kind->counters; i++) {
        if (!(affected & BIT(i)) || !may_write(soc, &ctset->counters[i]))
            continue;
        if (offset == CTGRST0)
            zero(ctset, i);
        else if (!soc->faults[SOC_CTCR_STUCK])
            ctset->counters[i].settings[CTCR] ^= CTCR_ENBL;
    }
}

static void write_block(struct soc *soc, struct ctset *ctset, uint32_t offset,
                        const struct bus_access *access)
{
    if (offset == CTGNBL0 || offset == CTGRST0)
        write_group(soc, ctset, offset, access->value);
    else if (offset != CTGNBL1 && offset != CTGRST1)
        soc_note_stray_write(soc, access);
    if (offset == CTSETSYSCFG && access->value & SOFTRESET) {
        guest_hazard(&soc->guest, "CTSET2 soft reset");
        ctset_clear(ctset);
    }
    for (size_t i = 0; i < COUNT_OF(left_alone); i++)
        if (offset >= left_alone[i].first && offset <= left_alone[i].last)
            guest_hazard(&soc->guest, left_alone[i].hazard);
}

void soc_access_ctset(struct soc *soc, struct ctset *ctset, struct bus_access *access)
{
    uint32_t offset = (uint32_t)(access->address - ctset->kind->address);
    unsigned bank = (offset - COUNTER_BANKS) / BANK_BYTES, index = offset % BANK_BYTES / 4;
    bool in_banks = offset - COUNTER_BANKS < COUNTER_BANKS_BYTES;
    bool of_counter = in_banks && index < ctset->kind->counters;
    ctset_count(ctset);
    if (access->read) {
        access->value = of_counter ? read_counter(ctset, bank, index) : read_block(ctset, offset);
        return;
    }
    if (of_counter)
        write_counter(soc, ctset, bank, index, access);
    else if (in_banks)
        guest_hazard(&soc->guest, "counter that does not exist written");
    else
        write_block(soc, ctset, offset, access);
    ctset_follow_settings(ctset);
}
