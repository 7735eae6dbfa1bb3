/* support.h: small helpers that every part of the board uses. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/board.h"

#define BIT(n) (UINT32_C(1) << (n))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER UINT64_MAX

/* Both abort when memory runs out. sim_allocate() zeroes. */
void *sim_allocate(size_t count, size_t size);
void *sim_resize(void *memory, size_t count, size_t size);

/* Fills `err` and returns false. */
__attribute__((format(printf, 2, 3))) bool sim_fail(struct sim_error *err, const char *format, ...);

/* A whole decimal or 0x number from `least` to `most`. */
bool sim_parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);

/* SplitMix64 */
static inline uint64_t sim_random(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint32_t load_le(const uint8_t *bytes, unsigned size)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

static inline void store_le(uint8_t *bytes, unsigned size, uint32_t value)
{
    for (unsigned i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t size_mask(unsigned size)
{
    return size == 4 ? UINT32_MAX : BIT(8 * size) - 1;
}
