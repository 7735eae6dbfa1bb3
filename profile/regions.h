/* regions.h: names for the memory that unknown PCs fall in. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The default memory map (Armv7-M ARM, B3.1), and one more place for PCs that the core did not give. */
enum pp_area {
    PP_AREA_CODE,
    PP_AREA_RAM,
    PP_AREA_PERIPHERALS,
    PP_AREA_EXTERNAL,
    PP_AREA_SYSTEM,
    PP_AREA_HIDDEN,
    PP_AREAS
};

enum {
    PP_MAX_REGIONS = 256
};

struct pp_region {
    char *name;
    uint32_t first, last;
};

/* Start with one that is all zeros. */
struct pp_regions {
    struct pp_region items[PP_MAX_REGIONS];
    size_t count;
};

enum pp_area pp_area_of(uint32_t address);

/* Takes "NAME=START-END" and ignores any other text. Past the limit the oldest region is forgotten. False if
 * memory ran out. */
bool pp_regions_add(struct pp_regions *regions, const char *text);
void pp_regions_free(struct pp_regions *regions);

/* The name of the latest region that holds the address, or else that of its area. */
const char *pp_regions_name(const struct pp_regions *regions, uint32_t address);
