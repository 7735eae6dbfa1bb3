/* engine.h: single attempts to reach an Arm debug port, and the memory behind it. What to do after a failed
 * one is decided in debug_port.c. An ST-Link's firmware is one engine; swd_engine.c is the other. */
#pragma once
#include "base/error.h"
#include "protocols/swd.h"

#define PP_DEBUG_PORT UINT32_MAX /* In place of an access port's number. */

enum pp_outcome {
    PP_OUTCOME_OK,
    PP_OUTCOME_WAIT,
    PP_OUTCOME_FAULT,
    PP_OUTCOME_GARBLED,
    PP_OUTCOME_SILENT,
    PP_OUTCOME_ERROR, /* The probe failed, or cannot do it. Only this one fills in `err`. */
};

struct pp_mem_ap {
    uint32_t number;
    uint32_t control; /* The bits of CSW that do not depend on the access. */
    bool large_addresses;
    uint32_t upper_address; /* Not the engine's concern: it is in TAR already. */
};

struct pp_read {
    const uint32_t *addresses; /* One for each word; or NULL, and then: */
    uint32_t address, step;    /* `step` is 4, or 0 to read one address repeatedly. */
    uint32_t *words;
    size_t count;
};

static inline uint32_t pp_read_address(const struct pp_read *read, size_t index)
{
    return read->addresses ? read->addresses[index] : read->address + (uint32_t)index * read->step;
}

/* Drops the first `count` words. */
static inline void pp_read_advance(struct pp_read *read, size_t count)
{
    if (read->addresses)
        read->addresses += count;
    read->address += (uint32_t)count * read->step;
    read->words += count;
    read->count -= count;
}

struct pp_engine;
struct pp_quick_stop;

struct pp_engine_ops {
    /* Resets the line, reads DPIDR (0 if the engine cannot), and clears the sticky errors. */
    enum pp_outcome (*connect)(struct pp_engine *engine, enum pp_swd_wake from, uint32_t target_select,
                               uint32_t *id, pp_error *err);

    /* A debug port register's `offset` has its bank in bits 7:4. */
    enum pp_outcome (*access)(struct pp_engine *engine, uint32_t port, uint32_t offset, bool read,
                              uint32_t *value, pp_error *err);

    /* Consecutive words lie within one KiB. Sets `*done` to the number of good words at the start, which is
     * at least 1 on success. */
    enum pp_outcome (*read)(struct pp_engine *engine, const struct pp_mem_ap *port,
                            const struct pp_read *read, size_t *done, pp_error *err);
    enum pp_outcome (*write)(struct pp_engine *engine, const struct pp_mem_ap *port, uint32_t address,
                             uint32_t value, unsigned size, pp_error *err);

    /* Optional: see probe/snapshot.h. PP_OUTCOME_WAIT if the core was not ready for some step of it. */
    enum pp_outcome (*quick_stop)(struct pp_engine *engine, const struct pp_mem_ap *port,
                                  struct pp_quick_stop *stop, pp_error *err);
};

struct pp_engine {
    const struct pp_engine_ops *ops;
    struct pp_traffic *traffic; /* May be NULL. */
    bool detects_overruns;      /* It needs CTRL/STAT.ORUNDETECT set; the others need it clear. */
    bool wakes_itself;          /* It ignores `from`, and knows neither multidrop nor ADIv6. */
    bool memory_only;           /* `access` does not work. */
    bool first_port_only;       /* It reaches memory only through access port 0, and no banked register. */
};
