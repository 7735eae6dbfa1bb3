/* listing.h: a function's instructions, and the text of its source. */
#pragma once
#include "symbols/symbols.h"

struct pp_instruction {
    uint32_t address;
    uint32_t size;
    char text[96]; /* "bl crc32_update", or ".word 0x20000000" for data among the code. */
};

/* In address order; the caller frees `*instructions`. There are none for a function without its ELF. */
bool pp_disassemble(struct pp_symbols *symbols, const struct pp_function *function,
                    struct pp_instruction **instructions, size_t *count, pp_error *err);

/* Source files, read once each. For one thread at a time. */
struct pp_sources;

/* NULL if memory ran out. */
struct pp_sources *pp_sources_new(void);
void pp_sources_free(struct pp_sources *sources);

/* `rule` is "OLD=NEW": files under OLD on the computer that built the firmware are under NEW on this one. */
bool pp_sources_map(struct pp_sources *sources, const char *rule, pp_error *err);

/* Printable text with tabs expanded, which lives until pp_sources_free. NULL if there is no such line. */
const char *pp_sources_line(struct pp_sources *sources, const char *file, uint32_t line);
