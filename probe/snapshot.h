/* snapshot.h: stopping a Cortex-M for a moment, to read its registers and stacks (Armv7-M ARM, C1.6). */
#pragma once
#include "base/stopped_core.h"
#include "probe/cortex_m.h"
#include "probe/probe.h"

enum {
    PP_SNAPSHOT_MOST_RANGES = 24,
    PP_SNAPSHOT_TRIES = 8,
    PP_STEPWISE_ROUND_TRIPS = 20,
    PP_QUICK_ROUND_TRIPS = 6,
    PP_RAM_GRAIN = 1024, /* No RAM ends between two multiples of this. */
};

struct pp_stack_range {
    uint32_t low, top; /* Both included. */
};

struct pp_snapshot_plan {
    uint32_t settings;   /* Of DHCSR, while the core ran. They are put back. */
    uint32_t old_causes; /* DFSR, while the core ran. */
    uint32_t registers;  /* A bit for each. */
    /* A stack is read up to the top of the first range that holds its pointer, and for `most_bytes` at most.
     */
    struct pp_stack_range ranges[PP_SNAPSHOT_MOST_RANGES];
    size_t range_count;
    uint32_t most_bytes;
};

enum pp_snapshot_outcome {
    PP_SNAPSHOT_MISSED, /* The core did not stop, or not to be read. */
    PP_SNAPSHOT_TAKEN,
    PP_SNAPSHOT_FOREIGN, /* Something else stopped it first, so it was left stopped. */
};

/* All but `core` is filled in after a failure too. */
struct pp_snapshot {
    enum pp_snapshot_outcome outcome;
    bool left_stopped;  /* By us, perhaps: resuming failed. */
    uint32_t statuses;  /* The bits of every DHCSR value read, since reading clears some. */
    uint64_t halted_ns; /* At most. */
    struct pp_stopped_core core;
};

/* Whether DHCSR shows a core that is not ours to stop. */
static inline bool pp_snapshot_must_wait(uint32_t status)
{
    return status & (PP_DHCSR_HALTED | PP_DHCSR_LOCKED_UP) ||
           (status & PP_DHCSR_DEBUGEN && status & (PP_DHCSR_HALT | PP_DHCSR_STEP));
}

/* A halt and the reading of registers, in one exchange with the probe. */
struct pp_quick_stop {
    uint32_t halt_word, wanted; /* What to write to DHCSR; a bit for each register. */
    uint32_t *registers;
    uint32_t statuses, causes;
    uint64_t sent_ns; /* When the halt went out; 0 if it did not. */
};

/* For a driver that is alone on its probe. `quick` may be NULL; if it returns false, single accesses do its
 * work again. */
bool pp_snapshot_by_accesses(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                             bool (*quick)(struct pp_probe *probe, struct pp_quick_stop *stop),
                             struct pp_snapshot *snapshot, pp_error *err);
