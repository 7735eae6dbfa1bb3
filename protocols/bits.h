/* bits.h: fields in a stream of bits, least significant first, as SWD and JTAG send them. */
#pragma once
#include <stddef.h>
#include <stdint.h>

static inline size_t pp_bits_bytes(size_t bits)
{
    return (bits + 7) / 8;
}

/* Writes at the end of a stream: the rest of the last byte that it touches becomes 0. At most 64 bits. */
static inline void pp_bits_put(uint8_t *bytes, size_t at, uint64_t value, unsigned count)
{
    while (count) {
        unsigned shift = at % 8;
        unsigned taken = count < 8 - shift ? count : 8 - shift;
        unsigned kept = shift ? bytes[at / 8] & ((1U << shift) - 1) : 0;
        bytes[at / 8] = (uint8_t)(kept | (value & ((UINT64_C(1) << taken) - 1)) << shift);
        value >>= taken;
        at += taken;
        count -= taken;
    }
}

/* At most 64 bits. */
static inline uint64_t pp_bits_get(const uint8_t *bytes, size_t at, unsigned count)
{
    uint64_t value = 0;
    for (unsigned done = 0; done < count;) {
        unsigned shift = at % 8;
        unsigned taken = count - done < 8 - shift ? count - done : 8 - shift;
        value |= (uint64_t)((unsigned)bytes[at / 8] >> shift & ((UINT64_C(1) << taken) - 1)) << done;
        at += taken;
        done += taken;
    }
    return value;
}
