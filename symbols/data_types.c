#include "symbols/data_types.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

enum {
    MAX_NESTING = 16, /* Of unnamed members and base classes. */
    MAX_DIMENSIONS = 8,
    MAX_ENUMERATORS = 1024,
};

/* The part of a variable that has been reached. */
struct place {
    Dwarf_Die type;     /* Without typedefs and qualifiers. */
    size_t dimension;   /* Of an array: so many have been indexed. */
    uint64_t bits;      /* From the start, in the order of memory. */
    uint64_t bit_count; /* Of a bit-field; else 0. */
};

struct walk {
    struct place place;
    struct pp_variable *variable;
    const char *path, *next;
    int done; /* The length of the path so far, for messages. */
};

struct member_search {
    const char *name;
    bool big_endian;
    char nearest[64];
    size_t least_distance;
};

static bool number(Dwarf_Die *entry, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), value) == 0;
}

static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool is_structure(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

/* Kernels hide their structures: most files only declare what one of them defines. */
static void complete(Dwarf_Die *type)
{
    const char *name = dwarf_diename(type);
    if (!name || !dwarf_hasattr(type, DW_AT_declaration))
        return;
    Dwarf *dwarf = dwarf_cu_getdwarf(type->cu);
    Dwarf_Die unit, entry;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
        for (int end = dwarf_child(&unit, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
            const char *its_name = is_structure(&entry) ? dwarf_diename(&entry) : NULL;
            if (its_name && strcmp(its_name, name) == 0 && !dwarf_hasattr(&entry, DW_AT_declaration)) {
                *type = entry;
                return;
            }
        }
    }
}

static uint64_t member_bits(Dwarf_Die *member, Dwarf_Die *type, bool big_endian)
{
    Dwarf_Word bits = 0, count = 0, size = 0;
    if (number(member, DW_AT_data_bit_offset, &bits))
        return bits;
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    uint64_t start = 0;
    if (dwarf_getlocation(dwarf_attr(member, DW_AT_data_member_location, &attribute), &operations, &length) ==
            0 &&
        length > 0)
        start = 8 * operations[0].number;
    if (!number(member, DW_AT_bit_offset, &bits) || !number(member, DW_AT_bit_size, &count))
        return start;
    /* Before DWARF 4 a bit-field is placed from the top bit of the unit that holds it. */
    if (!number(member, DW_AT_byte_size, &size))
        size = size_of(type);
    return start + (big_endian ? bits : 8 * size - bits - count);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING. */
static bool find_member(struct place *place, struct member_search *search, unsigned depth)
{
    Dwarf_Die member;
    complete(&place->type);
    for (int end = dwarf_child(&place->type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        struct place inner = {0};
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&member, DW_AT_declaration) || !type_of(&member, &inner.type))
            continue;
        inner.bits = place->bits + member_bits(&member, &inner.type, search->big_endian);
        number(&member, DW_AT_bit_size, &inner.bit_count);
        const char *name = dwarf_diename(&member);
        if (name ? strcmp(name, search->name) == 0
                 : depth < MAX_NESTING && is_structure(&inner.type) &&
                       find_member(&inner, search, depth + 1)) {
            *place = inner;
            return true;
        }
        if (name && pp_name_distance(name, search->name) < search->least_distance) {
            search->least_distance = pp_name_distance(name, search->name);
            snprintf(search->nearest, sizeof search->nearest, "%s", name);
        }
    }
    return false;
}

static bool refuse(const struct walk *walk, const char *why, pp_error *err)
{
    return pp_fail(err, PP_E_ARGUMENT, "%s: '%.*s' %s", walk->path, walk->done, walk->path, why);
}

static bool step_to_member(struct walk *walk, pp_error *err)
{
    char name[256];
    size_t length = strcspn(walk->next, ".[-");
    snprintf(name, sizeof name, "%.*s", (int)length, walk->next);
    walk->next += length;
    if (dwarf_tag(&walk->place.type) == DW_TAG_pointer_type)
        return refuse(walk, "is a pointer, so what it points to has no fixed address", err);
    if (!is_structure(&walk->place.type))
        return refuse(walk, "has no members", err);
    struct member_search search = {name, walk->variable->type.big_endian, "", SIZE_MAX};
    if (find_member(&walk->place, &search, 0))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "%s: '%.*s' has no member '%s'", walk->path, walk->done, walk->path, name);
    return search.nearest[0] && pp_hint(err, "did you mean '%s'?", search.nearest);
}

static bool step_through_pointer(struct walk *walk, pp_error *err)
{
    struct pp_variable *variable = walk->variable;
    struct place target = {0};
    if (dwarf_tag(&walk->place.type) != DW_TAG_pointer_type || !type_of(&walk->place.type, &target.type))
        return refuse(walk, "is no pointer to a structure", err);
    if (variable->indirect)
        return refuse(walk, "is a second pointer on the way, and only one can be followed", err);
    variable->indirect = true;
    variable->pointer_address = variable->address + (uint32_t)(walk->place.bits / 8);
    variable->address = 0;
    walk->place = target;
    return step_to_member(walk, err);
}

/* Returns how many there are. One whose length is not given is 0. */
static size_t read_dimensions(Dwarf_Die *array, uint64_t lengths[MAX_DIMENSIONS])
{
    size_t count = 0;
    Dwarf_Die range;
    for (int end = dwarf_child(array, &range); !end && count < MAX_DIMENSIONS;
         end = dwarf_siblingof(&range, &range)) {
        Dwarf_Word bound = 0;
        if (dwarf_tag(&range) == DW_TAG_subrange_type)
            lengths[count++] = number(&range, DW_AT_upper_bound, &bound) ? (uint32_t)(bound + 1)
                               : number(&range, DW_AT_count, &bound)     ? bound
                                                                         : 0;
    }
    return count;
}

/* The size of what is left of an array after so many indices. */
static uint64_t size_within(Dwarf_Die *array, size_t dimension)
{
    uint64_t lengths[MAX_DIMENSIONS];
    size_t count = read_dimensions(array, lengths);
    Dwarf_Die element;
    uint64_t size = type_of(array, &element) ? size_of(&element) : 0;
    while (dimension < count)
        size *= lengths[dimension++];
    return size;
}

static bool step_to_element(struct walk *walk, pp_error *err)
{
    struct place *place = &walk->place;
    char digits[24];
    size_t length = strcspn(walk->next, "]");
    snprintf(digits, sizeof digits, "%.*s", (int)length, walk->next);
    uint32_t index;
    if (walk->next[length] != ']' || !pp_parse_u32(pp_text_trim(digits), &index))
        return refuse(walk, "must be followed by a number in brackets", err);
    walk->next += length + 1;

    uint64_t lengths[MAX_DIMENSIONS];
    size_t count = dwarf_tag(&place->type) == DW_TAG_array_type ? read_dimensions(&place->type, lengths) : 0;
    if (place->dimension >= count)
        return refuse(walk, "is no array", err);
    if (lengths[place->dimension] && index >= lengths[place->dimension])
        return pp_fail(err, PP_E_ARGUMENT, "%s: '%.*s' has %" PRIu64 " elements, numbered from 0", walk->path,
                       walk->done, walk->path, lengths[place->dimension]);
    place->bits += 8 * size_within(&place->type, ++place->dimension) * index;
    if (place->dimension < count)
        return true;
    place->dimension = 0;
    return type_of(&place->type, &place->type) || refuse(walk, "has elements of no known type", err);
}

static enum pp_value_kind kind_of_number(Dwarf_Die *type)
{
    Dwarf_Word encoding = 0;
    number(type, DW_AT_encoding, &encoding);
    switch (encoding) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return PP_VALUE_SIGNED;
    case DW_ATE_float:
        return PP_VALUE_FLOAT;
    case DW_ATE_boolean:
        return PP_VALUE_BOOL;
    case DW_ATE_complex_float:
        return PP_VALUE_AGGREGATE;
    default:
        return PP_VALUE_UNSIGNED;
    }
}

/* Older files give an enum no sign, but write its negative values in the signed form. */
static bool read_enumerators(Dwarf_Die *entry, struct pp_value_type *type, pp_error *err)
{
    Dwarf_Die item;
    type->kind = kind_of_number(type_of(entry, &item) ? &item : entry);
    size_t capacity = 0;
    for (int end = dwarf_child(entry, &item); !end && type->enumerator_count < MAX_ENUMERATORS;
         end = dwarf_siblingof(&item, &item)) {
        Dwarf_Word value;
        if (!dwarf_diename(&item) || !number(&item, DW_AT_const_value, &value))
            continue;
        if (!PP_RESERVE(type->enumerators, capacity, type->enumerator_count + 1))
            return pp_fail_memory(err);
        struct pp_enumerator *enumerator = &type->enumerators[type->enumerator_count++];
        enumerator->value = value;
        pp_text_printable(enumerator->name, sizeof enumerator->name, dwarf_diename(&item));
        if ((int64_t)value < 0 && type->size < sizeof value)
            type->kind = PP_VALUE_SIGNED;
    }
    return true;
}

static bool is_text(struct place *place)
{
    uint64_t lengths[MAX_DIMENSIONS];
    Dwarf_Die element;
    return read_dimensions(&place->type, lengths) == place->dimension + 1 &&
           type_of(&place->type, &element) && dwarf_tag(&element) == DW_TAG_base_type &&
           size_of(&element) == 1;
}

static bool describe(struct place *place, struct pp_variable *variable, pp_error *err)
{
    struct pp_value_type *type = &variable->type;
    int tag = dwarf_tag(&place->type);
    variable->address += (uint32_t)(place->bits / 8);
    type->size = (uint32_t)(tag == DW_TAG_array_type ? size_within(&place->type, place->dimension)
                                                     : size_of(&place->type));
    if (place->bit_count > 0 && place->bit_count <= 64) {
        uint32_t end = (uint32_t)(place->bits % 8 + place->bit_count);
        type->size = (end + 7) / 8;
        type->bit_count = (uint8_t)place->bit_count;
        type->first_bit = (uint8_t)(type->big_endian ? 8 * type->size - end : place->bits % 8);
    }
    if (tag == DW_TAG_enumeration_type)
        return read_enumerators(&place->type, type, err);
    type->kind = tag == DW_TAG_base_type                      ? kind_of_number(&place->type)
                 : tag == DW_TAG_pointer_type                 ? PP_VALUE_POINTER
                 : tag == DW_TAG_array_type && is_text(place) ? PP_VALUE_TEXT
                                                              : PP_VALUE_AGGREGATE;
    return true;
}

static bool take(struct walk *walk, const char *mark)
{
    bool found = strncmp(walk->next, mark, strlen(mark)) == 0;
    walk->next += found ? strlen(mark) : 0;
    return found;
}

bool pp_data_follow(Dwarf_Die *entry, const char *path, const char *steps, struct pp_variable *variable,
                    pp_error *err)
{
    struct walk walk = {.variable = variable, .path = path, .next = steps, .done = (int)(steps - path)};
    bool ok = type_of(entry, &walk.place.type) || refuse(&walk, "has no type in the ELF", err);
    while (ok && *walk.next) {
        walk.done = (int)(walk.next - path);
        ok = take(&walk, ".")    ? step_to_member(&walk, err)
             : take(&walk, "->") ? step_through_pointer(&walk, err)
             : take(&walk, "[")  ? step_to_element(&walk, err)
                                 : refuse(&walk, "must be followed by .member or [index]", err);
    }
    return ok && describe(&walk.place, variable, err);
}
