/* variables.h: where a firmware's variables are, and what they hold. */
#pragma once
#include "base/value.h"
#include "symbols/symbols.h"

struct pp_variable {
    /* If `indirect`, it lies `address` bytes after whatever the pointer at `pointer_address` points to. */
    uint32_t address, pointer_address;
    bool indirect;
    bool typed; /* False if only the symbol table knows it: then it is taken to be unsigned. */
    struct pp_value_type type;
};

/* Finds a variable with a fixed address, or a part of one: "ticks", "motor.speed", "grid[1][2]", "ns::count",
 * "function::its_static", "file.c:its_static", or with one pointer on the way, "current->name". Bad paths are
 * PP_E_ARGUMENT, with the nearest name as a hint. The caller frees the result. */
bool pp_variable_find(struct pp_symbols *symbols, const char *path, struct pp_variable *variable,
                      pp_error *err);

void pp_variable_free(struct pp_variable *variable);

/* The name and address of the data object that holds `address`. False if there is none. */
bool pp_variable_at(struct pp_symbols *symbols, uint32_t address, char *name, size_t size, uint32_t *start);
