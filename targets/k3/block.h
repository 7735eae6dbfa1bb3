/* block.h: one CTSET2 block: finding a route to it, and reaching its registers. */
#pragma once
#include "targets/k3/layout.h"

/* A counter that we hold. Notes on disk store these words, in this order. */
struct pp_k3_claim {
    uint32_t owner; /* CTOWN's CURRENT_OWNER bit, as it reads for us. */
    uint32_t old_control, old_filter;
    uint32_t control, filter;
    uint32_t last_control, last_filter; /* What the registers may still hold, while a change is under way. */
};

struct pp_k3_block {
    struct pp_probe *probe;
    const struct pp_k3_site *site;

    bool found;
    char silence[PP_REASON_SIZE]; /* Why not. */
    struct pp_k3_place base;
    bool by_axi;
    uint32_t id, features; /* CTSETID and CTCNTL. */
    unsigned counter_count;

    /* A bit for each counter. */
    uint32_t ours, running;
    uint32_t shunned; /* The firmware uses them without owning them. */
    struct pp_k3_claim claims[PP_MOST_COUNTERS];
};

/* Only reads. A block that answers on neither route is not `found`, which is no failure. */
bool pp_k3_block_find(struct pp_k3_block *block, const struct pp_k3_layout *layout, pp_error *err);

/* PP_E_TARGET if it no longer shows its ID. A block without power may read as zeros, and give no fault. */
bool pp_k3_block_check_power(struct pp_k3_block *block, pp_error *err);

bool pp_k3_block_read(struct pp_k3_block *block, uint32_t offset, uint32_t *words, size_t count,
                      pp_error *err);
bool pp_k3_block_write(struct pp_k3_block *block, uint32_t offset, uint32_t word, pp_error *err);

/* Reads the register at `offset` + 4n into `words[n]`, for each bit n of `counters` and no other: reading
 * another's CTCR would consume its overflow flag. */
bool pp_k3_block_read_each(struct pp_k3_block *block, uint32_t offset, uint32_t counters,
                           uint32_t words[PP_MOST_COUNTERS], pp_error *err);

/* The count of each slot, a chain's without tearing. */
bool pp_k3_block_read_counts(struct pp_k3_block *block, const struct pp_counter_plan *plan,
                             struct pp_counter_reading *readings, pp_error *err);

/* Loops over the numbers of a set's counters. */
#define PP_K3_FOR_EACH(counter, set)                                                    \
    for (uint32_t counter##_rest = (set), (counter) = 0;                                \
         counter##_rest && ((counter) = (uint32_t)__builtin_ctz(counter##_rest), true); \
         counter##_rest &= counter##_rest - 1)
