#include "base/heap.h"

#include "base/array.h"

bool pp_heap_push(struct pp_heap *heap, void *item)
{
    if (!PP_RESERVE(heap->items, heap->capacity, heap->count + 1))
        return false;
    size_t at = heap->count++;
    for (; at && heap->compare(item, heap->items[(at - 1) / 2]) < 0; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
    return true;
}

void *pp_heap_pop(struct pp_heap *heap)
{
    void **items = heap->items;
    void *least = items[0], *last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->compare(items[child + 1], items[child]) < 0;
        if (heap->compare(last, items[child]) <= 0)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}
