/* text.h: making foreign text safe, reading quantities, and suggesting names. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies `text` as valid UTF-8 with no control characters: each offending one becomes '?', and a tab or
 * line break a blank. Cuts between characters if `size` is too small. `out` may be `text`. */
void pp_text_printable(char *out, size_t size, const char *text);

/* The same, into a new string that the caller frees. NULL if memory ran out. */
char *pp_text_printable_copy(const char *text);

/* Removes white space from both ends, in place. */
char *pp_text_trim(char *text);

/* "72MHz", "72M", "72 mhz", "1.5k", "2Mbaud" or "72000000". Refuses 0 and anything over 32 bits. */
bool pp_parse_hz(const char *text, uint32_t *hz);

/* "10s", "1.5", "500ms", "20us", "2m", "2min" or "1h". A bare number is seconds. At most a year. */
bool pp_parse_duration(const char *text, uint64_t *ns);

/* Decimal, or hexadecimal after "0x". */
bool pp_parse_u32(const char *text, uint32_t *value);

/* "4096", "0x1000", "4K", "4 KiB", "1.5kB" or "1M", where K is 1,024 as in a linker script. Refuses 0. */
bool pp_parse_bytes(const char *text, uint32_t *bytes);

/* "72 MHz", "71.98 MHz", "35.2 k" and the like: four significant digits, then the prefix and `unit`. */
void pp_format_si(char *out, size_t size, double value, const char *unit);

/* "14 ns", "1.235 ms" and the like: four significant digits. */
void pp_format_ns(char *out, size_t size, double ns);

/* The edit distance between two names, ignoring letter case. Only their first 63 bytes count. */
size_t pp_name_distance(const char *a, const char *b);

/* Digits with perhaps a point. Returns the text after them, or NULL if there are none. */
const char *pp_parse_decimal(const char *text, double *value);

/* Takes the next word of a list with blanks or commas between them. False at its end. */
bool pp_text_next_word(const char **text, char *word, size_t size);
bool pp_text_has_word(const char *list, const char *word);

/* The best suggestion so far for a mistyped name. Start with one that is all zeros. */
struct pp_nearest {
    char name[96];
    size_t distance;
};

void pp_nearest_consider(struct pp_nearest *nearest, const char *wanted, const char *name);
