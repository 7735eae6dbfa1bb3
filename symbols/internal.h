/* internal.h: what the rest of this folder needs of a pp_symbols. */
#pragma once
#include "symbols/code_map.h"
#include "symbols/debug_info.h"

struct pp_code {
    const struct pp_elf_file *file;
    const struct pp_code_map *map;
};

/* The ELF file that the address belongs to; `file` is NULL if there is none. */
struct pp_code pp_symbols_code_at(const struct pp_symbols *symbols, uint32_t address);

struct pp_elf_parts {
    const struct pp_elf_file *file;
    Dwarf *dwarf; /* NULL if it has none. */
    struct pp_names *names;
};

/* Visits each ELF file with the lock held, so `visit` must call no pp_symbols function. */
void pp_symbols_each_elf(struct pp_symbols *symbols,
                         void (*visit)(void *context, const struct pp_elf_parts *parts), void *context);
