/* debug_info.h: lines and inlined calls from one ELF file's DWARF, read when first asked for.
 * Damaged or missing DWARF gives fewer answers, never an error. For one thread at a time. */
#pragma once
#include <elfutils/libdw.h>

#include "symbols/elf_file.h"
#include "symbols/names.h"

struct pp_debug_info;

/* `file` and `names` must outlive it. NULL if memory ran out. */
struct pp_debug_info *pp_debug_info_new(const struct pp_elf_file *file, struct pp_names *names);
void pp_debug_info_free(struct pp_debug_info *debug);

/* NULL if the file has none. */
Dwarf *pp_debug_info_dwarf(struct pp_debug_info *debug);

/* Linkers move the records of discarded code to address 0. They are all ignored, except those of the real
 * function that this names, before the first look-up. */
void pp_debug_info_keep_at_zero(struct pp_debug_info *debug, const char *linker_name, uint32_t end);

/* As pp_symbols_locate. `function` is the name for the outermost location, or NULL to take DWARF's. */
size_t pp_debug_info_locate(struct pp_debug_info *debug, uint32_t address, const char *function,
                            struct pp_location locations[PP_MAX_INLINE_DEPTH]);

struct pp_location pp_debug_info_origin(struct pp_debug_info *debug, const struct pp_function *function);

/* Visits the functions that DWARF describes, for a file that has no symbol table. */
void pp_debug_info_functions(struct pp_debug_info *debug,
                             void (*visit)(void *context, const char *name, uint32_t start, uint32_t end),
                             void *context);
