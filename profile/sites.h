/* sites.h: a count for each sampled address.
 *
 * An address's home is its halfword's place in the table, so code that fits the table is counted in a dense
 * array. Addresses that collide are hashed, so scattered ones cost no more memory than neighbours. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_site {
    uint32_t address;
    uint32_t unit; /* 0 marks a free place: that unit is sleep, which has no address. */
    uint64_t samples;
};

struct pp_sites {
    struct pp_site *places;
    size_t capacity, count;
};

bool pp_sites_init(struct pp_sites *sites);
void pp_sites_free(struct pp_sites *sites);

/* The address's site, or else the free place that it would take. */
struct pp_site *pp_sites_find(const struct pp_sites *sites, uint32_t address);

/* Adds an address that is not there yet. NULL if memory ran out. */
struct pp_site *pp_sites_add(struct pp_sites *sites, uint32_t address, uint32_t unit);
