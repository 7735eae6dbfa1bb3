/* internal.h: what the disassembler needs of a pp_symbols. */
#pragma once
#include "symbols/code_map.h"

struct pp_code {
    const struct pp_elf_file *file;
    const struct pp_code_map *map;
};

/* The ELF file that the address belongs to; `file` is NULL if there is none. */
struct pp_code pp_symbols_code_at(const struct pp_symbols *symbols, uint32_t address);
