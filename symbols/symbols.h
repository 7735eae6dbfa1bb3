/* symbols.h: what the addresses of a firmware mean.
 *
 * Once its files are added, a pp_symbols may be used from several threads. Every string is printable UTF-8,
 * never NULL ("" if unknown), and lives until pp_symbols_free. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/image.h"

struct pp_symbols;

struct pp_function {
    const char *name; /* Demangled. */
    const char *linker_name;
    uint32_t start, end; /* `end` is the first address after it. */
    uint32_t index;      /* Dense, from 0; stays the same when more functions are added. */
};

struct pp_location {
    const char *function; /* The function, inlined or not, that this line belongs to. */
    const char *file;     /* As the compiler wrote it, joined to its compilation folder. */
    uint32_t line;        /* 0 if unknown. */
};

struct pp_elf_identity {
    const char *path;
    uint16_t machine; /* The ELF header's e_machine. */
    bool big_endian, has_lines;
};

enum {
    PP_MAX_INLINE_DEPTH = 16
};

/* NULL if memory ran out. */
struct pp_symbols *pp_symbols_new(void);
void pp_symbols_free(struct pp_symbols *symbols);

/* Reads the functions now, and lines when they are first asked for. Refuses a file that is no ELF, is not
 * linked, is stripped, or whose code overlaps that of an earlier one. Where two files copy code to
 * the same RAM, the earlier one names it. */
bool pp_symbols_add_elf(struct pp_symbols *symbols, const char *path, pp_error *err);

size_t pp_symbols_elf_count(const struct pp_symbols *symbols);
const struct pp_elf_identity *pp_symbols_elf(const struct pp_symbols *symbols, size_t index);

/* Of an ELF's executable segments and their addresses. It is worked out at each call. */
uint64_t pp_symbols_code_hash(const struct pp_symbols *symbols, size_t index);

/* The code of every ELF. Valid until another is added. */
struct pp_image pp_symbols_image(const struct pp_symbols *symbols);

size_t pp_symbols_function_count(const struct pp_symbols *symbols);
const struct pp_function *pp_symbols_function(const struct pp_symbols *symbols, size_t index);

/* NULL if the address is in no function. */
const struct pp_function *pp_symbols_function_at(const struct pp_symbols *symbols, uint32_t address);

/* Where the function begins in the source, as a line of its own and not of something inlined there. */
struct pp_location pp_symbols_function_origin(struct pp_symbols *symbols, const struct pp_function *function);

/* The source line of an address, then the line of each call that it was inlined through, innermost first.
 * Returns how many were stored; 0 if the address has no line. */
size_t pp_symbols_locate(struct pp_symbols *symbols, uint32_t address,
                         struct pp_location locations[PP_MAX_INLINE_DEPTH]);

enum pp_code_fit {
    PP_FIT_OUTSIDE,     /* Not in the code of any ELF. */
    PP_FIT_INSTRUCTION, /* The first byte of an instruction. */
    PP_FIT_MISPLACED,   /* Inside an instruction, or in data among the code: no core runs this. */
};

enum pp_code_fit pp_symbols_fit(struct pp_symbols *symbols, uint32_t address);

/* What a recording kept, for use without the ELF. The strings are copied. These must not be called while
 * another thread uses `symbols`. */
bool pp_symbols_restore_function(struct pp_symbols *symbols, const struct pp_function *function,
                                 const struct pp_location *origin, pp_error *err);
bool pp_symbols_restore_locations(struct pp_symbols *symbols, uint32_t address,
                                  const struct pp_location *locations, size_t count, pp_error *err);
