#include "symbols/segment_list.h"

#include <inttypes.h>

#include "base/array.h"
#include "symbols/elf_check.h"
#include "symbols/search.h"

static bool overlap(uint32_t start, uint32_t size, uint32_t other_start, uint32_t other_size)
{
    return start - other_start < other_size || other_start - start < size;
}

bool pp_segment_list_check(const struct pp_segment_list *list, struct pp_image image, pp_error *err)
{
    for (size_t i = 0; i < image.count; i++) {
        for (size_t j = 0; j < list->count; j++) {
            const struct pp_segment *added = &image.segments[i];
            const struct pp_segment *known = &list->items[j];
            /* A bootloader and its application may well copy code to the same RAM, each in its turn. */
            bool copied =
                added->run_address != added->load_address && known->run_address != known->load_address;
            uint32_t added_start = copied ? added->load_address : added->run_address;
            uint32_t known_start = copied ? known->load_address : known->run_address;
            if (!overlap(added_start, added->size, known_start, known->size))
                continue;
            pp_fail(err, PP_E_ARGUMENT, "the code of %s overlaps that of %s at 0x%08" PRIx32,
                    pp_elf_short_path(added->origin), pp_elf_short_path(known->origin),
                    PP_MAX(added_start, known_start));
            return pp_hint(err, "pass each image once, and only those that are on the chip together");
        }
    }
    return true;
}

/* Cuts `segment` down to a part that runs where `known` does not. */
static void make_way(struct pp_segment *segment, const struct pp_segment *known)
{
    if (!overlap(segment->run_address, segment->size, known->run_address, known->size))
        return;
    if (segment->run_address < known->run_address) {
        segment->size = known->run_address - segment->run_address;
        return;
    }
    uint32_t shared = PP_MIN(segment->size, known->run_address + known->size - segment->run_address);
    segment->run_address += shared;
    segment->load_address += shared;
    segment->bytes += shared;
    segment->size -= shared;
}

bool pp_segment_list_add(struct pp_segment_list *list, struct pp_image image)
{
    const size_t known = list->count;
    if (!PP_RESERVE(list->items, list->capacity, known + image.count + 1))
        return false;
    for (size_t i = 0; i < image.count; i++) {
        struct pp_segment segment = image.segments[i];
        for (size_t j = 0; j < known; j++)
            make_way(&segment, &list->items[j]);
        if (segment.size > 0)
            list->items[list->count++] = segment;
    }
    PP_SORT_BY_ADDRESS(list->items, list->count);
    return true;
}
