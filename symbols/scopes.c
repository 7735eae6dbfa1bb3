#include "symbols/scopes.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/array.h"
#include "symbols/search.h"

enum {
    MAX_NESTING = 64, /* Of namespaces, classes and blocks. */
};

static void add_ranges(struct pp_scopes *scopes, Dwarf_Die *die)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;) {
        uint32_t start = (uint32_t)low & scopes->address_mask;
        uint32_t end = (uint32_t)high & scopes->address_mask;
        if (start < end && high <= UINT32_MAX &&
            PP_RESERVE(scopes->items, scopes->capacity, scopes->count + 1))
            scopes->items[scopes->count++] = (struct pp_scope){start, end, *die, NULL};
    }
}

/* Whether an entry with the `wanted` tag may be among the descendants of one with `tag`. */
static bool may_hold(int tag, int wanted)
{
    switch (tag) {
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return true;
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_subprogram: /* Lambdas and the methods of local classes. */
        return wanted == DW_TAG_subprogram;
    default:
        return false;
    }
}

static struct pp_scopes *collect(Dwarf_Die *parent, int wanted, bool within_functions, uint32_t address_mask)
{
    struct pp_scopes *scopes = calloc(1, sizeof *scopes);
    if (!scopes)
        return NULL;
    scopes->address_mask = address_mask;

    Dwarf_Die path[MAX_NESTING];
    size_t depth = dwarf_child(parent, &path[0]) == 0 ? 1 : 0;
    const char *reached = parent->addr;
    while (depth > 0) {
        Dwarf_Die *die = &path[depth - 1];
        /* A damaged sibling link could lead back, and round for ever. */
        if ((const char *)die->addr > reached) {
            reached = die->addr;
            int tag = dwarf_tag(die);
            if (tag == wanted)
                add_ranges(scopes, die);
            if (may_hold(tag, wanted) && (within_functions || tag != DW_TAG_subprogram) &&
                depth < MAX_NESTING && dwarf_child(die, &path[depth]) == 0) {
                depth++;
                continue;
            }
        } else {
            depth--;
        }
        while (depth > 0 && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
            depth--;
    }
    PP_SORT_BY_ADDRESS(scopes->items, scopes->count);
    return scopes;
}

struct pp_scopes *pp_scopes_of_unit(Dwarf_Die *unit, uint32_t address_mask)
{
    return collect(unit, DW_TAG_subprogram, true, address_mask);
}

struct pp_scopes *pp_outer_scopes_of_unit(Dwarf_Die *unit, uint32_t address_mask)
{
    return collect(unit, DW_TAG_subprogram, false, address_mask);
}

void pp_scopes_free(struct pp_scopes *scopes) /* NOLINT(misc-no-recursion): as deep as the inlining. */
{
    if (!scopes)
        return;
    for (size_t i = 0; i < scopes->count; i++)
        pp_scopes_free(scopes->items[i].inlined);
    free(scopes->items);
    free(scopes);
}

struct pp_scope *pp_scopes_at(const struct pp_scopes *scopes, uint32_t address)
{
    size_t after = scopes ? PP_COUNT_UP_TO(scopes->items, scopes->count, address) : 0;
    for (size_t i = after; i > 0 && scopes->items[i - 1].start == scopes->items[after - 1].start; i--)
        if (address < scopes->items[i - 1].end)
            return &scopes->items[i - 1];
    return NULL;
}

struct pp_scope *pp_scope_inlined_at(struct pp_scope *scope, uint32_t address, uint32_t address_mask)
{
    if (!scope->inlined)
        scope->inlined = collect(&scope->die, DW_TAG_inlined_subroutine, false, address_mask);
    return pp_scopes_at(scope->inlined, address);
}

const char *pp_scope_name(struct pp_scope *scope)
{
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < PP_COUNT(attributes); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(&scope->die, attributes[i], &attribute));
        if (name && name[0])
            return name;
    }
    return NULL;
}
