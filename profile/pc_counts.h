/* pc_counts.h: the samples of each address, and the unit that it belongs to.
 *
 * The firmware's largest segment has a cell for each halfword, so that counting is one load and one store.
 * Addresses elsewhere are hashed. */
#pragma once
#include "base/event.h"
#include "base/image.h"
#include "profile/sites.h"

struct pp_pc_counts {
    uint32_t start, halfwords;
    uint32_t *cells; /* A count and a unit; 0 until the unit is known. Sleep has one more. */
    struct pp_sites elsewhere;
};

/* `code` may be empty. False if memory ran out. */
bool pp_pc_counts_init(struct pp_pc_counts *counts, struct pp_image code);
void pp_pc_counts_free(struct pp_pc_counts *counts);

static inline bool pp_pc_counts_covers(const struct pp_pc_counts *counts, uint32_t address)
{
    return (address - counts->start) / 2 < counts->halfwords;
}

/* Adds samples to an address, and returns its unit; 0, with nothing added, if that is not known yet or
 * memory ran out. */
uint32_t pp_pc_counts_add(struct pp_pc_counts *counts, uint32_t address, uint32_t samples);

/* Gives `address` its unit, which is also that of the others from `first` up to `end`. False if memory ran
 * out. */
bool pp_pc_counts_assign(struct pp_pc_counts *counts, uint32_t address, uint32_t unit, uint32_t first,
                         uint32_t end);

enum {
    PP_RUN_EVENTS = 256
};

struct pp_sample_run {
    size_t events, samples;
    uint32_t missed[PP_RUN_EVENTS]; /* PCs among the samples that are left to pp_pc_counts_add. */
    size_t missed_count;
};

/* The fast path, for at most PP_RUN_EVENTS. Counts the core's single SWO samples, here and in `by_unit`, and
 * passes over its exceptions and timestamps. Stops at any other event, and at a PC that has no cell. */
void pp_pc_counts_add_run(struct pp_pc_counts *counts, const struct pp_event *events, size_t count,
                          unsigned core, uint64_t *by_unit, struct pp_sample_run *run);

/* Its unit is 0 if the address has no samples. */
struct pp_site pp_pc_counts_get(const struct pp_pc_counts *counts, uint32_t address);

/* Goes through the sampled addresses, from a `*cursor` of 0. Those with cells come first, in order. */
bool pp_pc_counts_next(const struct pp_pc_counts *counts, size_t *cursor, struct pp_site *site);
