/* vectors.h: a Cortex-M's vector table. */
#pragma once
#include "symbols/symbols.h"

/* Copies up to `most` words of the table in the ELF files. Stores nothing if there is none, or if there are
 * several, as with a bootloader: then only the target knows which is in use. */
void pp_vector_table(struct pp_symbols *symbols, uint32_t *vectors, size_t most);

/* The function that begins where a vector points; NULL if none does. */
const struct pp_function *pp_vector_function(const struct pp_symbols *symbols, uint32_t vector);
