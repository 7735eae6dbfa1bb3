#include "profile/sites.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    LEAST_CAPACITY = 1 << 12
};

static bool allocate(struct pp_sites *sites, size_t capacity)
{
    *sites = (struct pp_sites){.places = calloc(capacity, sizeof *sites->places), .capacity = capacity};
    return sites->places != NULL;
}

bool pp_sites_init(struct pp_sites *sites)
{
    return allocate(sites, LEAST_CAPACITY);
}

void pp_sites_free(struct pp_sites *sites)
{
    free(sites->places);
    *sites = (struct pp_sites){0};
}

struct pp_site *pp_sites_find(const struct pp_sites *sites, uint32_t address)
{
    /* The top byte moves code in RAM away from code in flash. */
    struct pp_site *site =
        &sites->places[((address >> 1) + (address >> 24) * UINT32_C(0x9E37)) & (sites->capacity - 1)];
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
