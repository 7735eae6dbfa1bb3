/* functions.h: from a symbol table, with each toolchain's habits, to functions that do not overlap. */
#pragma once
#include "symbols/code_map.h"
#include "symbols/debug_info.h"

struct pp_raw_function {
    uint32_t start, end;
    const char *name; /* As it is in the file: mangled, and not checked. */
};

/* Also fills `map`. The functions are sorted, and the caller frees them. Without a symbol table they come
 * from `debug`. False if memory ran out. */
bool pp_find_functions(const struct pp_elf_file *file, struct pp_debug_info *debug, struct pp_code_map *map,
                       struct pp_raw_function **functions, size_t *count);
