/* elf_check.h: telling a linked firmware from the other files that get passed in its place. */
#pragma once
#include <libelf.h>

#include "base/error.h"

/* The end of a path, short enough to leave room for the cause in a message. */
const char *pp_elf_short_path(const char *path);

/* Judges a file by its first bytes; 64 are enough. */
bool pp_elf_check_start(const char *path, const uint8_t *bytes, size_t size, pp_error *err);

/* Checks the kind of ELF file, and that everything its headers describe lies within its `size` bytes. */
bool pp_elf_check_headers(const char *path, Elf *elf, size_t size, pp_error *err);

bool pp_elf_fail_damaged(const char *path, const char *what, pp_error *err);
