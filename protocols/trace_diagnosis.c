#include "protocols/trace_diagnosis.h"

#include <stdbool.h>

#include "base/array.h"

enum {
    FEWEST_BYTES = 16,
};

static bool is_zero(unsigned byte)
{
    return byte == 0;
}

static bool is_idle(unsigned byte)
{
    return byte == 0xFF;
}

static bool is_text(unsigned byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
}

/* A bit for each place where the line changed, from the start bit on. */
static unsigned edges(unsigned byte)
{
    return (byte ^ byte << 1) & 0xFF;
}

/* The start bit covers bit 0 too, and the rest come in pairs. */
static bool has_paired_bits(unsigned byte)
{
    return (edges(byte) & 0x55) == 0;
}

/* No level lasts less than three bits. */
static bool has_long_bits(unsigned byte)
{
    unsigned changes = edges(byte) << 1 | 1;
    return (changes & (changes >> 1 | changes >> 2)) == 0;
}

/* No level lasts more than two bits. */
static bool has_manchester_bits(unsigned byte)
{
    unsigned steady = ~edges(byte) & 0xFF;
    return (steady & steady >> 1) == 0;
}

/* Each byte is made of two, so the second one's start bit, or the idle line, shows in the middle. */
static bool holds_a_start_bit(unsigned byte)
{
    return !(byte & 0x10) || byte >= 0xF0;
}

/* The same, when the receiver samples a little later. */
static bool holds_a_stop_bit(unsigned byte)
{
    return byte & 0x08;
}

/* The stop bit or the idle line was read as data. */
static bool ends_high(unsigned byte)
{
    return byte & 0x80;
}

/* The first that fits wins. */
static const struct {
    bool (*fits)(unsigned byte);
    size_t least_percent;
    size_t least_values; /* One or two values that repeat fit many patterns by chance. */
    const char *cause;
} patterns[] = {
    {is_zero, 98, 1, "the bytes are all zeros: the line is held low, or the baud rate is far off"},
    {is_idle, 98, 1,
     "the bytes are all ones: the line carries only glitches, or the receiver runs far too slowly"},
    {has_long_bits, 90, 2, "the receiver seems to run at three or more times the line's baud rate"},
    {has_paired_bits, 90, 2, "the receiver seems to run at twice the line's baud rate"},
    {has_manchester_bits, 60, 3,
     "the line seems to carry Manchester code, which the receiver reads as NRZ (UART)"},
    {is_text, 98, 8, "the bytes are plain text, as from a UART, and not ITM packets"},
    {holds_a_start_bit, 97, 8, "the receiver seems to run at half the line's baud rate"},
    {holds_a_stop_bit, 97, 8, "the receiver seems to run at half the line's baud rate"},
    {ends_high, 66, 1, "the receiver seems to run more slowly than the line's baud rate"},
};

static size_t count_values(const uint8_t *bytes, size_t size)
{
    bool seen[UINT8_MAX + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        count += !seen[bytes[i]];
        seen[bytes[i]] = true;
    }
    return count;
}

const char *pp_trace_diagnose(const uint8_t *bytes, size_t size)
{
    if (size < FEWEST_BYTES)
        return "there are too few bytes to tell what they are";
    size_t values = count_values(bytes, size);
    for (size_t pattern = 0; pattern < PP_COUNT(patterns); pattern++) {
        size_t fitting = 0;
        for (size_t i = 0; i < size; i++)
            fitting += patterns[pattern].fits(bytes[i]);
        if (fitting * 100 >= size * patterns[pattern].least_percent &&
            values >= patterns[pattern].least_values)
            return patterns[pattern].cause;
    }
    return "the receiver's baud rate probably differs from the line's, or the bytes are not SWO at all";
}
