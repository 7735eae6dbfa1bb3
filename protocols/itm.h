/* itm.h: the grammar of ITM and DWT packets (Armv7-M ARM, appendix D4). */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

enum {
    PP_ITM_HEADER_EXCEPTION = 0x0E,
    PP_ITM_HEADER_SLEEP = 0x15,
    PP_ITM_HEADER_PC = 0x17,
    PP_ITM_HEADER_OVERFLOW = 0x70,
    PP_ITM_SLEEP_BYTES = 2,
    PP_ITM_PC_BYTES = 5,
    PP_ITM_MAX_BYTES = 32, /* A sync packet may have any number of zeros; more than this is a dead line. */
};

enum pp_itm_type {
    PP_ITM_INCOMPLETE, /* More bytes are needed to tell. */
    PP_ITM_INVALID,    /* No core sends this. */
    PP_ITM_SYNC,
    PP_ITM_OVERFLOW,
    PP_ITM_LOCAL_TIME,
    PP_ITM_GLOBAL_TIME,
    PP_ITM_PORT_PAGE,
    PP_ITM_WRITE,
    PP_ITM_COUNTER_WRAP,
    PP_ITM_EXCEPTION,
    PP_ITM_PC,
    PP_ITM_SLEEP,
    PP_ITM_PC_HIDDEN, /* Armv8-M: sampling was not permitted. */
    PP_ITM_PMU_WRAP,
    PP_ITM_DATA_PC,
    PP_ITM_DATA_ADDRESS,
    PP_ITM_DATA_VALUE,
};

struct pp_itm_packet {
    enum pp_itm_type type;
    uint8_t header;
    uint8_t size;   /* With the header. */
    uint32_t value; /* The payload of a source packet, the ticks of a local timestamp, or the port page. */
};

/* Reads the packet that `bytes` begins with. `size` may be 0. */
struct pp_itm_packet pp_itm_parse(const uint8_t *bytes, size_t size);

/* Instructions are aligned, and the system space never executes. */
static inline bool pp_itm_is_pc(uint32_t value)
{
    return !(value & 1) && value < UINT32_C(0xE0000000);
}

/* Bits 13:12 are the action, and bit 14 marks a tail-chained entry on Armv8.1-M. The others are reserved. */
static inline bool pp_itm_is_exception(uint32_t value)
{
    return value & 0x3000 && !(value & 0x8E00);
}

/* The size of the valid samples that `bytes` begins with, or of most of them; much quicker than parsing. */
static inline size_t pp_itm_measure_samples(const uint8_t *bytes, size_t size)
{
    const uint8_t *next = bytes;
    for (const uint8_t *end = bytes + size; end - next >= PP_ITM_PC_BYTES;) {
        if (__builtin_expect(next[0] == PP_ITM_HEADER_PC, 1) && pp_itm_is_pc(pp_get_le32(next + 1)))
            next += PP_ITM_PC_BYTES;
        else if (pp_get_le16(next) == PP_ITM_HEADER_SLEEP)
            next += PP_ITM_SLEEP_BYTES;
        else
            break;
    }
    return (size_t)(next - bytes);
}
