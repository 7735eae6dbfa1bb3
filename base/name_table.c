#include "base/name_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* FNV-1a, with the high bits folded into the low ones, which choose a slot. */
uint64_t pp_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    hash ^= UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001B3);
    return hash ^ hash >> 32;
}

static size_t start_of(const struct pp_name_table *table, size_t number)
{
    return number ? table->ends[number - 1] : 0;
}

static size_t size_of(const struct pp_name_table *table, size_t number)
{
    return table->ends[number] - start_of(table, number) - 1;
}

const char *pp_name_table_text(const struct pp_name_table *table, uint32_t number)
{
    return table->bytes.data + start_of(table, number);
}

static uint32_t *slot_of(const struct pp_name_table *table, const void *name, size_t size)
{
    for (size_t at = (size_t)pp_hash_bytes(0, name, size);; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        if (!*slot || (size_of(table, *slot - 1) == size &&
                       memcmp(pp_name_table_text(table, *slot - 1), name, size) == 0))
            return slot;
    }
}

static bool grow(struct pp_name_table *table)
{
    size_t count = PP_MAX(2 * table->slot_count, 64);
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (uint32_t i = 0; i < table->count; i++)
        *slot_of(table, pp_name_table_text(table, i), size_of(table, i)) = i + 1;
    return true;
}

bool pp_name_table_number(struct pp_name_table *table, const void *name, size_t size, size_t most,
                          uint32_t *number)
{
    table->out_of_memory |= 2 * table->count >= table->slot_count && !grow(table);
    if (table->out_of_memory)
        return false;
    uint32_t *slot = slot_of(table, name, size);
    if (!*slot) {
        if (table->count >= most)
            return false;
        pp_buffer_append(&table->bytes, name, size);
        pp_buffer_append(&table->bytes, "", 1);
        table->out_of_memory =
            table->bytes.out_of_memory || !PP_RESERVE(table->ends, table->capacity, table->count + 1);
        if (table->out_of_memory)
            return false;
        table->ends[table->count++] = table->bytes.size;
        *slot = (uint32_t)table->count;
    }
    *number = *slot - 1;
    return true;
}

void pp_name_table_free(struct pp_name_table *table)
{
    pp_buffer_free(&table->bytes);
    free(table->ends);
    free(table->slots);
    *table = (struct pp_name_table){0};
}
