/* bytes.h: little-endian fields in byte buffers. */
#pragma once
#include <stdint.h>
#include <string.h>

static inline uint16_t pp_get_le16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t pp_get_le32(const uint8_t *bytes)
{
    return pp_get_le16(bytes) | (uint32_t)pp_get_le16(bytes + 2) << 16;
}

static inline uint64_t pp_get_le64(const uint8_t *bytes)
{
    return pp_get_le32(bytes) | (uint64_t)pp_get_le32(bytes + 4) << 32;
}

static inline void pp_put_le16(uint8_t *bytes, uint16_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
}

static inline void pp_put_le32(uint8_t *bytes, uint32_t value)
{
    pp_put_le16(bytes, (uint16_t)value);
    pp_put_le16(bytes + 2, (uint16_t)(value >> 16));
}

static inline void pp_put_le64(uint8_t *bytes, uint64_t value)
{
    /* GCC would turn two of these in a row into shifts of single bytes. */
    uint64_t ordered = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
    memcpy(bytes, &ordered, sizeof ordered);
}
