/* random.h: a small seeded generator (SplitMix64), for jitter. Any state is a good seed. */
#pragma once
#include <stdint.h>

static inline uint64_t pp_random(uint64_t *state)
{
    *state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = (*state ^ *state >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

/* From `least` to `most`, both included. */
static inline uint64_t pp_random_between(uint64_t *state, uint64_t least, uint64_t most)
{
    return least + pp_random(state) % (most - least + 1);
}
