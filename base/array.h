/* array.h: growable arrays, held by their owner as a pointer, a count and a capacity. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define PP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Makes room for `needed` items; new room is zeroed. On failure the array is left as it was. */
#define PP_RESERVE(items, capacity, needed) pp_array_reserve(&(items), &(capacity), needed, sizeof *(items))

bool pp_array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);
