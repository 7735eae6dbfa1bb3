/* ctset.h: one CTSET2 block: its counters, who holds them, and the record of what they counted. */
#pragma once
#include "sim/k3/workload.h"

enum {
    CTSET_BYTES = 0x2000,
    MOST_COUNTERS = 32,
    CTCR_ENBL = BIT(0),
    CTCR_RESET = BIT(1),
    CTCR_CHAIN = BIT(2),
    CTCR_DURMODE = BIT(3),
    CTCR_OVRFLW = BIT(6),
    CTCR_CHNSDW = BIT(7),
    CTCR_FILTER = BIT(13),
    CTCR_INPSEL_SHIFT = 16,
    CTCR_INPSEL = 0xFF << CTCR_INPSEL_SHIFT,
    CTOWN_APPLICATION = BIT(28),
    CTOWN_OVERRIDE = BIT(29),
    CTOWN_SHIFT = 30
};

enum ownership {
    OWN_FREE,
    OWN_CLAIMED,
    OWN_ENABLED
};

/* A counter's settings, in the order of their banks from offset 0xA00. */
enum setting {
    CTCR,
    CTOWN,
    CTFILT,
    SETTING_COUNT
};

struct ctset_kind {
    const char *name;
    uint64_t address;
    unsigned counters, timers, inputs, clock_divider, sparseness;
    uint32_t firmware_controls[4]; /* The firmware holds those of the first counters that have one. */
};

/* What one counter counted with one set of settings, since the mark. */
struct tally_entry {
    unsigned counter;
    uint32_t control, states;
    bool by_firmware, was_read;
    uint64_t count, by_phase[PHASE_COUNT], clocks, spans, at_first_read, at_last_read;
};

struct counter {
    uint32_t settings[SETTING_COUNT], at_mark[SETTING_COUNT], by_firmware[SETTING_COUNT];
    uint32_t value;
    bool overflowed, firmware_holds, firmware_programmed, running;
    size_t entry; /* its latest, counted from 1 */
};

struct ctset {
    const struct ctset_kind *kind;
    bool off, halted;
    struct exposure now, counted, at_mark;
    struct counter counters[MOST_COUNTERS];
    struct tally_entry *entries;
    size_t entry_count;
};

static inline enum ownership counter_ownership(const struct counter *counter)
{
    return counter->settings[CTOWN] >> CTOWN_SHIFT;
}

void ctset_expose(struct ctset *ctset, const struct exposure *spent);
/* Bring the counts up to date. It comes before any look at them, and any change of a setting. */
void ctset_count(struct ctset *ctset);
/* Start and stop the counters as their settings now say. */
void ctset_follow_settings(struct ctset *ctset);
bool ctset_chains(const struct ctset *ctset, unsigned index); /* as the low word */
uint64_t ctset_events_since_mark(const struct ctset *ctset, struct event_source source, unsigned phase);
void ctset_mark(struct ctset *ctset);

/* These leave the counts up to date, and the settings followed. */
void ctset_clear(struct ctset *ctset);
void ctset_firmware_starts(struct ctset *ctset);
void ctset_firmware_takes(struct ctset *ctset, unsigned index, uint32_t control);
void ctset_firmware_reprograms(struct ctset *ctset, unsigned index);
