/* pc_filter.h: which sampled PCs to believe.
 *
 * A PC in the firmware's code is believed. Any other is parked until its area of memory is sampled more often
 * than damage alone would explain: each sample adds to the area's weight, and each damaged place takes some
 * away. A damaged address byte is thereby told from a boot ROM, a radio stack or the wrong ELF. */
#pragma once
#include "base/image.h"

enum {
    PP_AREA_SHIFT = 18, /* 256 KiB: code that is spread thinly still adds up. */
    PP_AREA_FULL_WEIGHT = 32,
    PP_AREA_MAX_PARKED = 4,
    PP_MAX_AREAS = 64,
};

struct pp_code_area {
    uint32_t number;
    bool believed;
    uint32_t parked[PP_AREA_MAX_PARKED];
    size_t parked_count;
};

struct pp_pc_range {
    uint32_t start, halfwords;
};

/* Open to view only so that pp_pc_filter_is_sure can be inlined. */
struct pp_pc_filter {
    struct pp_image code;
    struct pp_pc_range main; /* The largest segment. */
    bool seen_damage;
    struct pp_code_area areas[PP_MAX_AREAS];
    size_t area_count;
    uint8_t weights[1 << (32 - PP_AREA_SHIFT)];
};

/* The fate of some parked samples. */
struct pp_pc_ruling {
    uint32_t believed[PP_MAX_AREAS * PP_AREA_MAX_PARKED];
    size_t believed_count, refused_count;
};

void pp_pc_filter_init(struct pp_pc_filter *filter, struct pp_image code);

/* The rotation sends odd addresses out of range. */
static inline bool pp_pc_range_has(struct pp_pc_range range, uint32_t pc)
{
    uint32_t offset = pc - range.start;
    return (offset >> 1 | offset << 31) < range.halfwords;
}

/* Whether the PC is believed and has nothing to teach, so that it need not be offered. */
static inline bool pp_pc_filter_is_sure(const struct pp_pc_filter *filter, uint32_t pc)
{
    return pp_pc_range_has(filter->main, pc) ||
           (!(pc & 1) && filter->weights[pc >> PP_AREA_SHIFT] == PP_AREA_FULL_WEIGHT);
}

bool pp_pc_filter_knows(const struct pp_pc_filter *filter, uint32_t pc);

/* Each of these fills `ruling`. */
void pp_pc_filter_offer(struct pp_pc_filter *filter, uint32_t pc, struct pp_pc_ruling *ruling);
void pp_pc_filter_note_damage(struct pp_pc_filter *filter, struct pp_pc_ruling *ruling);
void pp_pc_filter_finish(struct pp_pc_filter *filter, struct pp_pc_ruling *ruling);
