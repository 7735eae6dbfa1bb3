/* dwt.h: the cycle counter, PCSR and periodic PC sampling (Armv7-M ARM, C1.8).
 * The unit is not clocked cycle by cycle: it jumps from one packet to the next. */
#pragma once
#include "sim/chip/access.h"

enum {
    DWT_CYCCNT = 0x04,
    DWT_PCSR = 0x1C
};

struct dwt {
    uint64_t cycle, slept;             /* the core's counts that `count` is up to date with */
    uint64_t clock;                    /* cycles in which the core clock ran */
    uint64_t count;                    /* CYCCNT, before it is cut to 32 bits */
    uint64_t expiry_count, sync_count; /* when POSTCNT runs out, and when a sync is due; or NEVER */
    uint64_t due_cycle;                /* no packet is due before this */
    bool counting, stops_in_sleep;
};

bool dwt_has_lock(const struct chip *chip);
void dwt_power_on(struct chip *chip);
/* Must be called while the core still knows `due_cycle`, and before any setting changes. */
void dwt_advance(struct chip *chip, uint64_t cycle);
void dwt_update_due_cycle(struct chip *chip);
void dwt_configure(struct chip *chip);
uint32_t dwt_read(struct chip *chip, uint32_t offset);
void dwt_write_control(struct chip *chip, uint32_t value);
void dwt_write_counter(struct chip *chip, uint32_t value);
