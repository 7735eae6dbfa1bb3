/* core.h: what the chip needs from its processor, be it emulated or replayed from a tape. */
#pragma once
#include "sim/image.h"

/* What the core did in one cycle. Cycles are numbered from 1. */
struct moment {
    uint32_t pc;
    bool asleep;
    uint64_t slept;        /* cycles asleep so far, this one included */
    uint64_t steady_until; /* `asleep` holds at least up to this cycle */
};

struct core {
    const struct core_ops *ops;
    uint64_t cycle; /* cycles done, sleep included; it stands still in a halt */
};

struct core_ops {
    /* Run until `cycle` is done, or until the chip has a request. May go a few instructions further. */
    void (*run)(struct core *core, uint64_t cycle);
    void (*step)(struct core *core);
    void (*halted)(struct core *core);
    /* Only the cycles of the last few instructions are sure to be known. */
    struct moment (*moment)(const struct core *core, uint64_t cycle);
    /* Cycles by function so far. Only differences between two tallies have a meaning. */
    void (*tally)(const struct core *core, struct tally *tally);
    void (*reset)(struct core *core);
    /* `selector` is as in DCRSR. */
    uint32_t (*read_register)(struct core *core, unsigned selector);
    void (*write_register)(struct core *core, unsigned selector, uint32_t value);
    void (*memory_changed)(struct core *core, uint32_t address, uint32_t size);
    void (*free)(struct core *core);
};

enum {
    SELECT_SP = 13,
    SELECT_LR,
    SELECT_PC,
    SELECT_XPSR,
    SELECT_MSP,
    SELECT_PSP,
    SELECT_MASKS = 20, /* CONTROL, FAULTMASK, BASEPRI and PRIMASK, a byte each */
    SELECT_FPSCR = 33,
    SELECT_S0 = 64,
    SELECT_COUNT = SELECT_S0 + 32
};
