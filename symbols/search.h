/* search.h: arrays whose items begin with a uint32_t address, sorted by it. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* How many items have an address of at most `address`. */
#define PP_COUNT_UP_TO(items, count, address) pp_count_up_to(items, count, sizeof *(items), address)

#define PP_SORT_BY_ADDRESS(items, count) pp_sort(items, count, sizeof *(items), pp_compare_addresses)

static inline size_t pp_count_up_to(const void *items, size_t count, size_t item_size, uint32_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static inline int pp_compare_addresses(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* qsort, for an array that may be NULL while it is empty. */
static inline void pp_sort(void *items, size_t count, size_t item_size,
                           int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
