/* utf16.h: text as Windows tools save it. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool pp_utf16_has_mark(const uint8_t *bytes, size_t size, bool *big_endian);

/* Converts the whole characters at the front, and says how many bytes they `used`. `out` has room for twice
 * `size`. Returns the bytes written. Half a surrogate pair becomes '?'. */
size_t pp_utf16_to_utf8(const uint8_t *bytes, size_t size, bool big_endian, uint8_t *out, size_t *used);
