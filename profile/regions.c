#include "profile/regions.h"

#include <stdlib.h>
#include <string.h>

#include "base/event.h"
#include "base/text.h"

enum pp_area pp_area_of(uint32_t address)
{
    static const enum pp_area by_top_bits[] = {
        PP_AREA_CODE,     PP_AREA_RAM,      PP_AREA_PERIPHERALS, PP_AREA_EXTERNAL,
        PP_AREA_EXTERNAL, PP_AREA_EXTERNAL, PP_AREA_EXTERNAL,    PP_AREA_SYSTEM,
    };
    return address == PP_PC_HIDDEN ? PP_AREA_HIDDEN : by_top_bits[address >> 29];
}

/* Cuts the text after the name. END may be the last address or the one after it: no instruction starts at
 * an odd address, so one rule serves both. */
static bool parse(char *text, struct pp_region *region)
{
    char *start = strrchr(text, '=');
    char *end = start ? strchr(start, '-') : NULL;
    if (!end || start == text)
        return false;
    *start++ = '\0';
    *end++ = '\0';
    uint32_t limit;
    if (!pp_parse_u32(pp_text_trim(start), &region->first) || !pp_parse_u32(pp_text_trim(end), &limit))
        return false;
    region->last = limit - 1;
    return limit > region->first;
}

bool pp_regions_add(struct pp_regions *regions, const char *text)
{
    struct pp_region region = {.name = pp_text_printable_copy(text)};
    if (!region.name)
        return false;
    if (!parse(region.name, &region)) {
        free(region.name);
        return true;
    }
    if (regions->count == PP_MAX_REGIONS) {
        free(regions->items[0].name);
        memmove(regions->items, regions->items + 1, --regions->count * sizeof region);
    }
    regions->items[regions->count++] = region;
    return true;
}

void pp_regions_free(struct pp_regions *regions)
{
    while (regions->count)
        free(regions->items[--regions->count].name);
}

const char *pp_regions_name(const struct pp_regions *regions, uint32_t address)
{
    static const char *const area_names[PP_AREAS] = {"code",     "RAM",    "peripherals",
                                                     "external", "system", "hidden"};
    for (size_t i = regions->count; i-- > 0;) {
        if (address >= regions->items[i].first && address <= regions->items[i].last)
            return regions->items[i].name;
    }
    return area_names[pp_area_of(address)];
}
