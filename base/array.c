#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool pp_array_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    size_t grown = PP_MAX(needed, PP_MAX(*capacity * 2, 8));
    if (grown > SIZE_MAX / 2 / item_size)
        return false;

    /* The caller's pointer has its own type, so it is copied rather than accessed as a void pointer. */
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}
