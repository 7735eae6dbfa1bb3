#include "protocols/pc_filter.h"

#include <string.h>

#include "base/array.h"
#include "protocols/itm.h"

enum {
    SAMPLE_WEIGHT = 2, /* A damaged place takes 1 away, and at most one in five puts a PC in any one area. */
    BELIEF = PP_AREA_MAX_PARKED * SAMPLE_WEIGHT, /* More than one damaged TPIU frame can supply. */
};

void pp_pc_filter_init(struct pp_pc_filter *filter, struct pp_image code)
{
    memset(filter, 0, sizeof *filter);
    filter->code = code;
    for (size_t i = 0; i < code.count; i++) {
        const struct pp_segment *segment = &code.segments[i];
        uint32_t skipped = segment->run_address & 1;
        struct pp_pc_range range = {segment->run_address + skipped,
                                    (uint32_t)(((uint64_t)segment->size + 1 - skipped) / 2)};
        if (range.halfwords > filter->main.halfwords)
            filter->main = range;
    }
}

static size_t find_area(const struct pp_pc_filter *filter, uint32_t pc)
{
    size_t index = 0;
    while (index < filter->area_count && filter->areas[index].number != pc >> PP_AREA_SHIFT)
        index++;
    return index;
}

bool pp_pc_filter_knows(const struct pp_pc_filter *filter, uint32_t pc)
{
    if (pp_pc_filter_is_sure(filter, pc) || pp_image_bytes(&filter->code, pc, 1))
        return true;
    return filter->weights[pc >> PP_AREA_SHIFT] > 0 && filter->areas[find_area(filter, pc)].believed;
}

static void release_parked(struct pp_code_area *area, struct pp_pc_ruling *ruling)
{
    for (size_t i = 0; i < area->parked_count; i++)
        ruling->believed[ruling->believed_count++] = area->parked[i];
    area->parked_count = 0;
}

static void forget_area(struct pp_pc_filter *filter, size_t index, struct pp_pc_ruling *ruling)
{
    ruling->refused_count += filter->areas[index].parked_count;
    filter->weights[filter->areas[index].number] = 0;
    filter->areas[index] = filter->areas[--filter->area_count];
}

static size_t lightest_area(const struct pp_pc_filter *filter)
{
    size_t lightest = 0;
    for (size_t i = 1; i < filter->area_count; i++) {
        if (filter->weights[filter->areas[i].number] < filter->weights[filter->areas[lightest].number])
            lightest = i;
    }
    return lightest;
}

static struct pp_code_area *area_for(struct pp_pc_filter *filter, uint32_t pc, struct pp_pc_ruling *ruling)
{
    size_t index = find_area(filter, pc);
    if (index < filter->area_count)
        return &filter->areas[index];
    if (filter->area_count == PP_MAX_AREAS)
        forget_area(filter, lightest_area(filter), ruling);
    filter->areas[filter->area_count] = (struct pp_code_area){.number = pc >> PP_AREA_SHIFT};
    return &filter->areas[filter->area_count++];
}

/* A packet that loses a byte ends with the next one's header. Most do so alike, and would add up to an area.
 */
static bool is_known_code_less_a_byte(const struct pp_pc_filter *filter, uint32_t pc)
{
    if (pc >> 24 != PP_ITM_HEADER_PC && pc >> 24 != PP_ITM_HEADER_SLEEP)
        return false;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t below = pc & ((UINT32_C(1) << shift) - 1);
        for (uint32_t lost = 0; lost <= UINT8_MAX; lost++)
            if (pp_pc_filter_knows(filter, (pc - below) << 8 | lost << shift | below))
                return true;
    }
    return false;
}

void pp_pc_filter_offer(struct pp_pc_filter *filter, uint32_t pc, struct pp_pc_ruling *ruling)
{
    ruling->believed_count = ruling->refused_count = 0;
    if (pp_pc_filter_is_sure(filter, pc) || pp_image_bytes(&filter->code, pc, 1)) {
        ruling->believed[ruling->believed_count++] = pc;
        return;
    }

    if (filter->seen_damage && !pp_pc_filter_knows(filter, pc) && is_known_code_less_a_byte(filter, pc)) {
        ruling->refused_count++;
        return;
    }

    struct pp_code_area *area = area_for(filter, pc, ruling);
    uint8_t *weight = &filter->weights[area->number];
    *weight = (uint8_t)PP_MIN(*weight + SAMPLE_WEIGHT, PP_AREA_FULL_WEIGHT);
    area->believed |= *weight >= BELIEF;
    if (area->believed) {
        release_parked(area, ruling);
        ruling->believed[ruling->believed_count++] = pc;
    } else if (area->parked_count < PP_AREA_MAX_PARKED) {
        area->parked[area->parked_count++] = pc;
    } else {
        ruling->refused_count++;
    }
}

void pp_pc_filter_note_damage(struct pp_pc_filter *filter, struct pp_pc_ruling *ruling)
{
    ruling->believed_count = ruling->refused_count = 0;
    filter->seen_damage = true;
    for (size_t i = filter->area_count; i-- > 0;) {
        if (--filter->weights[filter->areas[i].number] == 0)
            forget_area(filter, i, ruling);
    }
}

/* Whether a change to one of its upper bytes would make this a PC in known code. */
static bool resembles_known_code(const struct pp_pc_filter *filter, uint32_t pc)
{
    for (uint32_t change = 1; change <= UINT8_MAX; change++) {
        if (pp_pc_filter_knows(filter, pc ^ change << 16) || pp_pc_filter_knows(filter, pc ^ change << 24))
            return true;
    }
    return false;
}

void pp_pc_filter_finish(struct pp_pc_filter *filter, struct pp_pc_ruling *ruling)
{
    ruling->believed_count = ruling->refused_count = 0;
    for (size_t i = 0; i < filter->area_count; i++) {
        struct pp_code_area *area = &filter->areas[i];
        bool is_doubtful = area->parked_count == 1 && resembles_known_code(filter, area->parked[0]);
        if (!filter->seen_damage && !is_doubtful)
            release_parked(area, ruling);
        ruling->refused_count += area->parked_count;
        area->parked_count = 0;
    }
}
