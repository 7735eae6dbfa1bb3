/* stride.h: a piece of execution whose timing is always the same: a straight run of instructions, an
 * exception entry or return, or a spell of sleep. A core's whole history is a sequence of strides. */
#pragma once
#include "sim/core/core.h"

struct stride {
    uint32_t cycles;
    uint32_t first_pc; /* index into a table with a PC for each cycle; a sleep has only one entry */
    uint32_t asleep;
};

/* `cycle` counts from 0. */
static inline uint32_t stride_pc(const struct stride *stride, const uint32_t *pcs, uint64_t cycle)
{
    return pcs[stride->first_pc + (stride->asleep ? 0 : cycle)];
}

/* Add the first `cycles` of a stride, `times` over. */
static inline void stride_tally(const struct stride *stride, const uint32_t *pcs, uint32_t cycles,
                                uint64_t times, const struct image *image, struct tally *tally)
{
    if (stride->asleep)
        tally->cycles[SLOT_SLEEP] += cycles * times;
    else if (times)
        for (uint32_t i = 0; i < cycles; i++)
            tally->cycles[image_slot(image, pcs[stride->first_pc + i])] += times;
}
