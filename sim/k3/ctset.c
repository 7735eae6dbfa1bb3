#include "sim/k3/ctset.h"

#include <string.h>

void ctset_expose(struct ctset *ctset, const struct exposure *spent)
{
    for (unsigned phase = 0; phase < PHASE_COUNT && !ctset->off; phase++)
        for (unsigned state = 0; state < STATE_COUNT; state++)
            ctset->now.cycles[phase][ctset->halted ? STATE_HALTED : state] += spent->cycles[phase][state];
}

static uint64_t events_since(const struct ctset *ctset, struct event_source source, unsigned phase,
                             const struct exposure *from)
{
    source.clock_divider = ctset->kind->clock_divider;
    source.sparseness = ctset->kind->sparseness;
    return workload_events(source, phase, from, &ctset->now);
}

uint64_t ctset_events_since_mark(const struct ctset *ctset, struct event_source source, unsigned phase)
{
    return events_since(ctset, source, phase, &ctset->at_mark);
}

bool ctset_chains(const struct ctset *ctset, unsigned index)
{
    const struct counter *low = &ctset->counters[index];
    return index % 2 == 0 && low[0].settings[CTCR] & low[1].settings[CTCR] & CTCR_CHAIN;
}

static uint64_t tally(const struct ctset *ctset, struct tally_entry *entry)
{
    struct event_source clock = {.states = EVERY_STATE};
    struct event_source source = {.input = entry->control >> CTCR_INPSEL_SHIFT,
                                  .states = entry->states,
                                  .duration = entry->control & CTCR_DURMODE};
    uint64_t total = 0;
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
        uint64_t events = events_since(ctset, source, phase, &ctset->counted);
        entry->by_phase[phase] += events;
        entry->clocks += events_since(ctset, clock, phase, &ctset->counted);
        total += events;
    }
    entry->count += total;
    return total;
}

void ctset_count(struct ctset *ctset)
{
    for (unsigned i = 0; i < ctset->kind->counters; i++) {
        struct counter *counter = &ctset->counters[i];
        if (!counter->running)
            continue;
        uint64_t sum = counter->value + tally(ctset, &ctset->entries[counter->entry - 1]);
        counter->value = (uint32_t)sum;
        if (ctset_chains(ctset, i))
            counter[1].value += (uint32_t)(sum >> 32);
        else if (sum >> 32)
            counter->overflowed = true;
    }
    ctset->counted = ctset->now;
}

static size_t find_entry(struct ctset *ctset, unsigned index)
{
    const struct counter *counter = &ctset->counters[index];
    uint32_t control = counter->settings[CTCR];
    struct tally_entry wanted = {.counter = index,
                                 .control = (control & (CTCR_INPSEL | CTCR_DURMODE)) |
                                            (ctset_chains(ctset, index) ? CTCR_CHAIN : 0),
                                 .states = control & CTCR_FILTER ? counter->settings[CTFILT] : EVERY_STATE,
                                 .by_firmware = counter->firmware_programmed};
    for (size_t i = 0; i < ctset->entry_count; i++) {
        const struct tally_entry *entry = &ctset->entries[i];
        if (entry->counter == index && entry->control == wanted.control && entry->states == wanted.states &&
            entry->by_firmware == wanted.by_firmware)
            return i + 1;
    }
    ctset->entries = sim_resize(ctset->entries, ctset->entry_count + 1, sizeof wanted);
    ctset->entries[ctset->entry_count] = wanted;
    return ++ctset->entry_count;
}

void ctset_follow_settings(struct ctset *ctset)
{
    for (unsigned i = 0; i < ctset->kind->counters; i++) {
        struct counter *counter = &ctset->counters[i];
        bool is_high_word = i % 2 && counter->settings[CTCR] & CTCR_CHAIN;
        bool runs =
            counter_ownership(counter) == OWN_ENABLED && counter->settings[CTCR] & CTCR_ENBL && !is_high_word;
        if (runs) {
            size_t entry = find_entry(ctset, i);
            ctset->entries[entry - 1].spans += !counter->running || entry != counter->entry;
            counter->entry = entry;
        }
        counter->running = runs;
        counter->entry = is_high_word ? 0 : counter->entry;
    }
}

void ctset_mark(struct ctset *ctset)
{
    ctset_count(ctset);
    ctset->at_mark = ctset->now;
    ctset->entry_count = 0;
    for (struct counter *counter = ctset->counters; counter < ctset->counters + MOST_COUNTERS; counter++) {
        memcpy(counter->at_mark, counter->settings, sizeof counter->settings);
        memcpy(counter->by_firmware, counter->settings, sizeof counter->settings);
        counter->entry = 0;
    }
    ctset_follow_settings(ctset);
}

void ctset_clear(struct ctset *ctset)
{
    ctset_count(ctset);
    for (struct counter *counter = ctset->counters; counter < ctset->counters + MOST_COUNTERS; counter++) {
        struct counter cleared = {0};
        memcpy(cleared.at_mark, counter->at_mark, sizeof cleared.at_mark);
        *counter = cleared;
    }
}

void ctset_firmware_starts(struct ctset *ctset)
{
    for (unsigned i = 0; i < COUNT_OF(ctset->kind->firmware_controls); i++)
        if (ctset->kind->firmware_controls[i])
            ctset_firmware_takes(ctset, i, ctset->kind->firmware_controls[i]);
}

void ctset_firmware_takes(struct ctset *ctset, unsigned index, uint32_t control)
{
    struct counter *counter = &ctset->counters[index];
    uint32_t ownership = control & (CTCR_ENBL | CTCR_CHAIN) ? OWN_ENABLED : OWN_CLAIMED;
    ctset_count(ctset);
    counter->settings[CTCR] = control;
    counter->settings[CTOWN] = ownership << CTOWN_SHIFT | CTOWN_APPLICATION;
    counter->settings[CTFILT] = counter->value = 0;
    counter->firmware_holds = counter->firmware_programmed = true;
    memcpy(counter->by_firmware, counter->settings, sizeof counter->settings);
    ctset_follow_settings(ctset);
}

void ctset_firmware_reprograms(struct ctset *ctset, unsigned index)
{
    struct counter *counter = &ctset->counters[index];
    uint32_t control = counter->settings[CTCR];
    uint32_t input = (control & CTCR_INPSEL) >> CTCR_INPSEL_SHIFT == 2 ? 1 : 2;
    ctset_count(ctset);
    counter->settings[CTCR] = counter->by_firmware[CTCR] =
        (control & ~(uint32_t)CTCR_INPSEL) | input << CTCR_INPSEL_SHIFT;
    counter->firmware_programmed = true;
    ctset_follow_settings(ctset);
}
