/* tape.h: a recording of real execution that can be read at any cycle. A tape is a build product: only the
 * build that wrote it can read it.
 *
 * The file is the header and then its tables, in the order of `struct sim_tape`. */
#pragma once
#include "sim/chip/chip.h"
#include "sim/core/stride.h"

#define TAPE_MAGIC "simtape1"

enum {
    TAPE_INDEX_CYCLES = 128,
    TAPE_CHECKPOINT_CYCLES = 1 << 18
};

struct tape_header {
    char magic[8];
    uint64_t header_bytes;
    uint64_t first_cycle; /* the core's count when `system` was taken, just before the tape's first cycle */
    uint32_t cycles, slept;
    uint32_t stride_count, pc_count, played_count;
    char chip[16];
    struct image image;
    struct system system;
};

/* Where a multiple of TAPE_INDEX_CYCLES falls. */
struct tape_index {
    uint32_t played;       /* index of the stride's place in `played` */
    uint32_t start, slept; /* cycles, and cycles asleep, before that stride */
};

struct sim_tape {
    const struct tape_header *header;
    /* At each multiple of TAPE_CHECKPOINT_CYCLES, the cycles of each function before its index entry's
     * stride. */
    const uint32_t *checkpoints;
    const struct tape_index *index;
    const struct stride *strides;
    const uint32_t *pcs;
    const uint16_t *played; /* stride numbers; the tape may end inside the last */
    size_t file_bytes;
};

static inline size_t tape_index_count(const struct tape_header *header)
{
    return (header->cycles - 1) / TAPE_INDEX_CYCLES + 1;
}

static inline size_t tape_checkpoint_words(const struct tape_header *header)
{
    return ((size_t)(header->cycles - 1) / TAPE_CHECKPOINT_CYCLES + 1) * header->image.function_count;
}
