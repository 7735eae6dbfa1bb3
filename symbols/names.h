/* names.h: a pool of printable strings, each kept once, and demangling. For one thread at a time. */
#pragma once
#include <stddef.h>

struct pp_names;

/* NULL if memory ran out. */
struct pp_names *pp_names_new(void);
void pp_names_free(struct pp_names *names);

/* A printable copy of `text` that lives as long as the pool; "" for NULL, or if memory ran out. */
const char *pp_names_keep(struct pp_names *names, const char *text);

/* The same for the name that the programmer wrote, given the one that the linker saw. */
const char *pp_names_demangle(struct pp_names *names, const char *linker_name);

enum {
    PP_BYTES_AN_ALLOCATION = 48 /* What the heap and a hash table add to each item, roughly. */
};

/* The memory that the strings take. */
size_t pp_names_bytes(const struct pp_names *names);
