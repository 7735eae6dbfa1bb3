#include "profile/sites.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    LEAST_CAPACITY = 1 << 12,
    MOST_HINTED_CAPACITY = 1 << 20,
};

static bool allocate(struct pp_sites *sites, size_t capacity)
{
    *sites = (struct pp_sites){.places = calloc(capacity, sizeof *sites->places), .capacity = capacity};
    return sites->places != NULL;
}

bool pp_sites_init(struct pp_sites *sites, size_t code_bytes)
{
    size_t capacity = LEAST_CAPACITY;
    while (capacity < code_bytes / 2 && capacity < MOST_HINTED_CAPACITY)
        capacity *= 2;
    return allocate(sites, capacity);
}

void pp_sites_free(struct pp_sites *sites)
{
    free(sites->places);
    *sites = (struct pp_sites){0};
}

struct pp_site *pp_sites_find(const struct pp_sites *sites, uint32_t address)
{
    struct pp_site *site = pp_sites_home(sites, address);
    uint64_t hash_state = address;
    while (site->unit && site->address != address)
        site = &sites->places[pp_random(&hash_state) & (sites->capacity - 1)];
    return site;
}

static bool grow(struct pp_sites *sites)
{
    struct pp_sites larger;
    if (!allocate(&larger, sites->capacity * 2))
        return false;
    for (size_t i = 0; i < sites->capacity; i++) {
        if (sites->places[i].unit)
            *pp_sites_find(&larger, sites->places[i].address) = sites->places[i];
    }
    larger.count = sites->count;
    free(sites->places);
    *sites = larger;
    return true;
}

struct pp_site *pp_sites_add(struct pp_sites *sites, uint32_t address, uint32_t unit)
{
    if (sites->count >= sites->capacity / 8 * 7 && !grow(sites))
        return NULL;
    struct pp_site *site = pp_sites_find(sites, address);
    *site = (struct pp_site){.address = address, .unit = unit};
    sites->count++;
    return site;
}
