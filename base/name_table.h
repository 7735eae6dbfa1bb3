/* name_table.h: gives each distinct string of bytes a number, from 0. Start with one that is all zeros. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

struct pp_name_table {
    struct pp_buffer bytes;
    size_t *ends; /* Of each name in `bytes`, after a NUL. */
    size_t count, capacity;
    uint32_t *slots; /* A number plus 1, or 0. */
    size_t slot_count;
    bool out_of_memory;
};

/* False if the name is new and the table has `most` already, or if memory ran out. */
bool pp_name_table_number(struct pp_name_table *table, const void *name, size_t size, size_t most,
                          uint32_t *number);

/* With a NUL after it. Valid until a name is added. */
const char *pp_name_table_text(const struct pp_name_table *table, uint32_t number);

void pp_name_table_free(struct pp_name_table *table);

/* Start with a `hash` of 0, or go on from an earlier result. */
uint64_t pp_hash_bytes(uint64_t hash, const void *bytes, size_t size);
