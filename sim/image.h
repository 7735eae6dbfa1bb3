/* image.h: a firmware's flash contents and functions. Plain data, so that a tape can hold it. */
#pragma once
#include "sim/support.h"

enum {
    FLASH_BYTES = 64 * 1024,
    RAM_BASE = 0x20000000,
    RAM_BYTES = 20 * 1024,
    MAX_FUNCTIONS = 1024,
    /* A tally has a slot for each function, and these two. */
    SLOT_UNKNOWN = MAX_FUNCTIONS,
    SLOT_SLEEP,
    SLOT_COUNT
};

struct image_function {
    uint32_t address, size;
    char name[120];
};

struct image {
    uint8_t flash[FLASH_BYTES];
    uint32_t current_task; /* where pxCurrentTCB is; 0 without an RTOS */
    uint32_t function_count;
    struct image_function functions[MAX_FUNCTIONS]; /* in order of address */
};

struct tally {
    uint64_t cycles[SLOT_COUNT];
};

/* The function that holds `pc`, or SLOT_UNKNOWN. */
static inline uint32_t image_slot(const struct image *image, uint32_t pc)
{
    uint32_t low = 0, high = image->function_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const struct image_function *function = &image->functions[middle];
        if (pc < function->address)
            high = middle;
        else if (pc - function->address >= function->size)
            low = middle + 1;
        else
            return middle;
    }
    return SLOT_UNKNOWN;
}
