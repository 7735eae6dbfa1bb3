/* search.h: arrays whose items begin with a uint32_t address, sorted by it. They may be NULL while empty. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* How many items have an address of at most `address`. */
#define PP_COUNT_UP_TO(items, count, address) pp_count_up_to(items, count, sizeof *(items), address)

#define PP_SORT_BY_ADDRESS(items, count) pp_sort_by_address(items, count, sizeof *(items))

void pp_sort_by_address(void *items, size_t count, size_t item_size);

static inline uint32_t pp_address_of_item(const void *items, size_t index, size_t item_size)
{
    return *(const uint32_t *)((const char *)items + index * item_size);
}

static inline size_t pp_count_up_to(const void *items, size_t count, size_t item_size, uint32_t address)
{
    if (count == 0)
        return 0;
    /* Written to compile without a branch on the data, which would be mispredicted half the time. */
    size_t low = 0;
    for (size_t half = 0; (half = count / 2) > 0; count -= half)
        low = pp_address_of_item(items, low + half, item_size) <= address ? low + half : low;
    return low + (pp_address_of_item(items, low, item_size) <= address);
}
