/* elf_contents.h: an ELF file's bytes, copied so that a rebuild during the run cannot change them. */
#pragma once
#include "symbols/elf_file.h"

/* Fills `bytes` and `size`. Sections that nothing here reads are left as zeros, which take no memory. */
bool pp_elf_read_contents(struct pp_elf_file *file, const char *path, pp_error *err);
