/* packing.h: long runs of numbers, as a string that is small and quick for the page to read. */
#pragma once
#include <jansson.h>
#include <stdint.h>

#include "base/buffer.h"

/* Seven bits a byte, lowest first. The top bit says that more follow. */
void pp_pack_whole(struct pp_buffer *bytes, uint64_t value);

/* IEEE 754, little-endian. */
void pp_pack_real(struct pp_buffer *bytes, double value);

/* The bytes in base64; NULL if memory ran out. Frees the buffer. */
json_t *pp_pack_finish(struct pp_buffer *bytes);
