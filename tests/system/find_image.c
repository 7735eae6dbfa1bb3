/* find_image IMAGE TEXT: prints each line of TEXT that holds four bytes of IMAGE in a row, and then ends
 * with 1.
 *
 * They are looked for as a number in either byte order, as raw bytes, in a list of hexadecimal or decimal
 * bytes, and at any bit of a run of hexadecimal bytes, as a wire carries them. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_IMAGE_BYTES = 1 << 18,
    LONGEST_LINE = 1 << 16,
    LEAST_WORDS = 100,
};

static uint32_t words[2 * MOST_IMAGE_BYTES];
static size_t word_count;

static int compare(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Small numbers, masks and the addresses of registers are in any traffic, and prove nothing. */
static bool is_telling(const uint8_t *bytes)
{
    for (int i = 0; i < 4; i++)
        if (bytes[i] < 0x10 || bytes[i] == 0xFF || bytes[i] == 0xE0 || bytes[i] == bytes[(i + 1) % 4])
            return false;
    return true;
}

static void load(FILE *file)
{
    static uint8_t image[MOST_IMAGE_BYTES];
    size_t size = fread(image, 1, sizeof image, file);
    for (size_t at = 0; at + 4 <= size; at += 4) {
        if (!is_telling(image + at))
            continue;
        memcpy(&words[word_count], image + at, 4);
        words[word_count + 1] = __builtin_bswap32(words[word_count]);
        word_count += 2;
    }
    qsort(words, word_count, sizeof *words, compare);
}

static bool is_in_image(uint32_t word)
{
    return bsearch(&word, words, word_count, sizeof *words, compare);
}

static bool push_byte(uint32_t *window, unsigned long byte)
{
    *window = *window >> 8 | (uint32_t)byte << 24;
    return is_in_image(*window);
}

static bool is_in_bits(const char *digits, size_t length)
{
    uint32_t window = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        unsigned long byte = strtoul((const char[]){digits[i], digits[i + 1], '\0'}, NULL, 16);
        for (int bit = 0; bit < 8; bit++) {
            window = window >> 1 | (uint32_t)(byte >> bit) << 31;
            if (is_in_image(window))
                return true;
        }
    }
    return false;
}

static bool is_in_line(const char *line)
{
    uint32_t raw = 0, hexadecimal = 0, decimal = 0;
    for (const char *next = line; *next; next++)
        if (push_byte(&raw, (unsigned char)*next))
            return true;
    for (const char *next = line; *next;) {
        next += strncmp(next, "0x", 2) == 0 ? 2 : 0;
        size_t length = strspn(next, "0123456789abcdefABCDEF");
        unsigned long as_decimal = strtoul(next, NULL, 10);
        if (length > 8 && is_in_bits(next, length))
            return true;
        if (length >= 8 && length <= 10 &&
            (is_in_image((uint32_t)strtoul(next, NULL, 16)) || is_in_image((uint32_t)as_decimal)))
            return true;
        if (length && length <= 3 &&
            (push_byte(&hexadecimal, strtoul(next, NULL, 16)) || push_byte(&decimal, as_decimal)))
            return true;
        next += length ? length : *next != '\0';
    }
    return false;
}

int main(int count, char **arguments)
{
    FILE *image = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!image)
        return 2;
    load(image);
    fclose(image);
    FILE *text = word_count >= LEAST_WORDS ? fopen(arguments[2], "r") : NULL;
    if (!text)
        return 2;
    static char line[LONGEST_LINE];
    bool found = false;
    while (fgets(line, sizeof line, text))
        if (is_in_line(line))
            found = printf("%.300s\n", line) > 0;
    fclose(text);
    return found;
}
