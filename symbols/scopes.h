/* scopes.h: the addresses of a unit's functions, and of the calls inlined into them. */
#pragma once
#include <elfutils/libdw.h>
#include <stdbool.h>

/* One address range of a function or of an inlined call. */
struct pp_scope {
    uint32_t start, end;
    Dwarf_Die die;
    struct pp_scopes *inlined; /* The calls directly within it; NULL until they are asked for. */
};

struct pp_scopes {
    struct pp_scope *items; /* Sorted by start. */
    size_t count, capacity;
    uint32_t address_mask;
};

/* The functions of a unit. NULL if memory ran out. */
struct pp_scopes *pp_scopes_of_unit(Dwarf_Die *unit, uint32_t address_mask);

/* The same, much sooner, without those that are defined inside another. */
struct pp_scopes *pp_outer_scopes_of_unit(Dwarf_Die *unit, uint32_t address_mask);
void pp_scopes_free(struct pp_scopes *scopes);

/* NULL if none holds the address, or if `scopes` is NULL. */
struct pp_scope *pp_scopes_at(const struct pp_scopes *scopes, uint32_t address);

/* The call directly within `scope` that holds the address, or NULL. */
struct pp_scope *pp_scope_inlined_at(struct pp_scope *scope, uint32_t address, uint32_t address_mask);

/* The linker's name if the entry or its abstract origin has one, else the source's; NULL if neither. */
const char *pp_scope_name(struct pp_scope *scope);
