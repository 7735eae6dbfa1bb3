/* timing.h: the cycle model, and a cache of the strides that have been run. */
#pragma once
#include "sim/core/stride.h"

enum {
    ENTRY_CYCLES = 12,
    RETURN_CYCLES = 10,
    TAIL_CHAIN_CYCLES = 6,
    TIMING_BUCKETS = 1 << 15
};

enum stride_kind {
    STRIDE_CODE,
    STRIDE_STALL,
    STRIDE_SLEEP
};

struct timed_stride {
    uint64_t key;
    uint64_t runs;
    struct stride stride;
    uint32_t number;            /* in order of first use */
    uint32_t last_address;      /* of its last instruction */
    uint32_t it_from, it_bytes; /* the instructions under its last IT, which cannot be interrupted here */
    bool waits;                 /* ends with WFI or WFE */
    uint32_t end_address;
    unsigned last_traits;
    uint32_t events[SIM_EVENT_COUNT];
    struct timed_stride *next_in_bucket, *older;
};

struct timing {
    struct timed_stride *buckets[TIMING_BUCKETS];
    struct timed_stride *newest;
    uint32_t *pcs;
    uint32_t pc_count, stride_count;
};

struct chip;

/* `size` is in bytes for code, and in cycles for the other kinds. */
struct timed_stride *timing_add(struct timing *timing, struct chip *chip, enum stride_kind kind,
                                uint32_t address, uint32_t size);
void timing_clear(struct timing *timing);

static inline uint64_t timing_key(enum stride_kind kind, uint32_t address, uint32_t size)
{
    return (uint64_t)kind << 60 | (uint64_t)size << 32 | address;
}

static inline size_t timing_bucket(uint32_t address, uint32_t size)
{
    return (address / 2 + (size << 8)) % TIMING_BUCKETS;
}

static inline struct timed_stride *timing_find(const struct timing *timing, enum stride_kind kind,
                                               uint32_t address, uint32_t size)
{
    struct timed_stride *found = timing->buckets[timing_bucket(address, size)];
    while (found && found->key != timing_key(kind, address, size))
        found = found->next_in_bucket;
    return found;
}
