/* heap.h: pointers, of which the least is always at hand. Start with all zeros but for `compare`. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct pp_heap {
    int (*compare)(const void *a, const void *b); /* Gets the items themselves. */
    void **items;                                 /* The first is the least. The owner frees the array. */
    size_t count, capacity;
};

/* False if memory ran out. */
bool pp_heap_push(struct pp_heap *heap, void *item);

/* The heap must not be empty. */
void *pp_heap_pop(struct pp_heap *heap);
