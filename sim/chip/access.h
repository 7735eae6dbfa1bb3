/* access.h: what every block on the bus is told about an access. */
#pragma once
#include "sim/support.h"

struct chip;

enum master {
    BY_CHIP,
    BY_DEBUGGER
};

struct word_write {
    uint32_t address; /* of the word */
    uint32_t value;   /* 0 outside the lanes */
    uint32_t lanes;   /* the bits that are written */
};

static inline uint32_t write_over(uint32_t old, struct word_write write)
{
    return (old & ~write.lanes) | write.value;
}
