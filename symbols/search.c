#include "symbols/search.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_ITEMS = 64, /* Fewer are sorted sooner by comparing them. */
    DIGIT_BITS = 8,
    DIGIT_VALUES = 1 << DIGIT_BITS,
};

static int compare_addresses(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void sort_by_digit(char *to, const char *from, size_t count, size_t item_size, unsigned shift)
{
    size_t places[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(pp_address_of_item(from, i, item_size) >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = places[(pp_address_of_item(from, i, item_size) >> shift) % DIGIT_VALUES]++;
        memcpy(to + place * item_size, from + i * item_size, item_size);
    }
}

/* A radix sort, since qsort takes half the time of opening a large file. */
void pp_sort_by_address(void *items, size_t count, size_t item_size)
{
    char *spare = count >= FEW_ITEMS ? calloc(count, item_size) : NULL;
    if (!spare) {
        if (count > 1)
            qsort(items, count, item_size, compare_addresses);
        return;
    }
    for (unsigned shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(spare, items, count, item_size, shift);
        sort_by_digit(items, spare, count, item_size, shift + DIGIT_BITS);
    }
    free(spare);
}
