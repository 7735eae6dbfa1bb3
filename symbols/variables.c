#include "symbols/variables.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/path.h"
#include "base/text.h"
#include "symbols/data_types.h"
#include "symbols/elf_tables.h"
#include "symbols/internal.h"

enum {
    NAME_SIZE = 256,
    MAX_SCOPES = 32,
};

struct match {
    uint32_t address, size;
    bool typed, big_endian;
    Dwarf_Die entry;
    char label[NAME_SIZE]; /* A path that tells it from others of its name. */
};

struct search {
    const char *path, *steps;
    char file[NAME_SIZE], name[NAME_SIZE];
    const struct pp_elf_file *elf;
    const char *unit_name;
    struct match first, second;
    size_t match_count;
    bool optimised_out;
    char nearest[NAME_SIZE];
    size_t least_distance;
    struct pp_variable *variable;
    pp_error *err;
};

/* A static of a function or namespace also goes by the end of its full name. */
static bool is_wanted(struct search *search, const char *full_name)
{
    const char *last = strrchr(full_name, ':');
    const char *compared = last && !strchr(search->name, ':') ? last + 1 : full_name;
    size_t distance = pp_name_distance(compared, search->name);
    if (distance < search->least_distance) {
        search->least_distance = distance;
        snprintf(search->nearest, sizeof search->nearest, "%s", compared);
    }
    size_t length = strlen(full_name), wanted = strlen(search->name);
    return length >= wanted && strcmp(full_name + length - wanted, search->name) == 0 &&
           (length == wanted || full_name[length - wanted - 1] == ':');
}

static void add_match(struct search *search, struct match *match)
{
    match->big_endian = search->elf->identity.big_endian;
    if (search->match_count == 0)
        search->first = *match;
    else if (match->address != search->first.address)
        search->second = *match;
    else
        return;
    search->match_count++;
}

/* Linkers move discarded variables to address 0, or to all ones. */
static bool fixed_address(Dwarf_Die *entry, uint32_t *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &location), &operations, &count) != 0 ||
        count == 0)
        return false;
    Dwarf_Addr value = operations[0].number;
    bool is_indexed = operations[0].atom == DW_OP_addrx || operations[0].atom == DW_OP_GNU_addr_index;
    if (is_indexed ? dwarf_getlocation_attr(&location, operations, &indexed) != 0 ||
                         dwarf_formaddr(&indexed, &value) != 0
                   : operations[0].atom != DW_OP_addr)
        return false;
    /* Clang merges globals, and places each from the first. */
    bool offset = count == 2 && operations[1].atom == DW_OP_plus_uconst;
    *address = (uint32_t)(value + (offset ? operations[1].number : 0));
    return (count == 1 || offset) && value != 0 && (uint32_t)value < UINT32_MAX - 1;
}

static void consider_entry(struct search *search, struct pp_names *names, Dwarf_Die *entry, const char *scope)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(entry);
    if (!name || dwarf_hasattr(entry, DW_AT_declaration))
        return;
    struct match match = {.typed = true, .entry = *entry};
    bool placed = fixed_address(entry, &match.address);
    if (!placed) {
        search->optimised_out |= !scope[0] && strcmp(name, search->name) == 0;
        return;
    }
    /* C++ defines a member of a class or namespace outside it. */
    const char *linker_name = dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    char full_name[NAME_SIZE / 2];
    snprintf(full_name, sizeof full_name, "%s%s", scope,
             linker_name && !scope[0] ? pp_names_demangle(names, linker_name) : name);
    if (!is_wanted(search, full_name))
        return;
    const char *file = dwarf_decl_file(entry);
    file = pp_path_name(file ? file : search->unit_name);
    if (search->file[0] && strcmp(file, search->file) != 0 &&
        strcmp(pp_path_name(search->unit_name), search->file) != 0)
        return;
    snprintf(match.label, sizeof match.label, "%.100s:%s", file, full_name);
    add_match(search, &match);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_SCOPES. */
static void search_scope(struct search *search, struct pp_names *names, Dwarf_Die *parent, const char *scope,
                         unsigned depth)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable) {
            consider_entry(search, names, &entry, scope);
        } else if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
                   depth < MAX_SCOPES) {
            char inner[NAME_SIZE / 2];
            const char *name = dwarf_diename(&entry);
            snprintf(inner, sizeof inner, "%s%s%s", scope, name ? name : "", name ? "::" : "");
            search_scope(search, names, &entry, inner, depth + 1);
        }
    }
}

static void search_debug_info(void *context, const struct pp_elf_parts *parts)
{
    struct search *search = context;
    search->elf = parts->file;
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL;
         parts->dwarf && dwarf_get_units(parts->dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
        search->unit_name = dwarf_diename(&unit) ? dwarf_diename(&unit) : "";
        search_scope(search, parts->names, &unit, "", 0);
    }
}

static void each_object(const struct pp_elf_parts *parts,
                        void (*visit)(void *context, const char *name, const Elf32_Sym *symbol),
                        void *context)
{
    Elf *elf = parts->file->elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf32_Shdr header = pp_elf_section_header(section);
        const Elf_Data *data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        for (size_t at = 0; data && data->d_buf && at + sizeof(Elf32_Sym) <= data->d_size;
             at += sizeof(Elf32_Sym)) {
            Elf32_Sym symbol;
            memcpy(&symbol, (const char *)data->d_buf + at, sizeof symbol);
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && ELF32_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF)
                visit(context, pp_names_demangle(parts->names, name), &symbol);
        }
    }
}

static void consider_symbol(void *context, const char *name, const Elf32_Sym *symbol)
{
    struct match match = {.address = symbol->st_value, .size = symbol->st_size};
    if (is_wanted(context, name))
        add_match(context, &match);
}

static void search_symbol_table(void *context, const struct pp_elf_parts *parts)
{
    ((struct search *)context)->elf = parts->file;
    each_object(parts, consider_symbol, context);
}

/* Runs as a visit, since libdw is for one thread at a time. */
static void follow_steps(void *context, const struct pp_elf_parts *parts)
{
    struct search *search = context;
    if (parts->dwarf == dwarf_cu_getdwarf(search->first.entry.cu))
        search->variable->typed =
            pp_data_follow(&search->first.entry, search->path, search->steps, search->variable, search->err);
}

/* "file.c:name" has a lone colon, before any step. */
static void split_path(struct search *search)
{
    const char *name = search->path;
    const char *colon = strchr(name, ':');
    if (colon && colon[1] != ':') {
        snprintf(search->file, sizeof search->file, "%.*s", (int)(colon - name), name);
        name = colon + 1;
    }
    search->steps = name + strcspn(name, ".[-");
    snprintf(search->name, sizeof search->name, "%.*s", (int)(search->steps - name), name);
}

static bool explain_absence(const struct search *search, pp_error *err)
{
    if (search->optimised_out) {
        pp_fail(err, PP_E_ARGUMENT, "the variable '%s' was optimised away", search->name);
        return pp_hint(err, "make it volatile, and use it");
    }
    pp_fail(err, PP_E_ARGUMENT, "the ELF has no global or static variable '%s'%s%s", search->name,
            search->file[0] ? " in " : "", search->file);
    if (search->least_distance <= 2 + strlen(search->name) / 4)
        return pp_hint(err, "did you mean '%s'?", search->nearest);
    return pp_hint(err, "variables on the stack or the heap have no fixed address");
}

bool pp_variable_find(struct pp_symbols *symbols, const char *path, struct pp_variable *variable,
                      pp_error *err)
{
    struct search search = {.path = path, .least_distance = SIZE_MAX, .variable = variable, .err = err};
    *variable = (struct pp_variable){0};
    split_path(&search);
    if (!search.name[0])
        return pp_fail(err, PP_E_ARGUMENT, "'%s' names no variable", path);
    pp_symbols_each_elf(symbols, search_debug_info, &search);
    if (!search.match_count && !search.file[0])
        pp_symbols_each_elf(symbols, search_symbol_table, &search);
    if (!search.match_count)
        return explain_absence(&search, err);
    if (search.match_count > 1) {
        pp_fail(err, PP_E_ARGUMENT, "several variables are called '%s'", search.name);
        return search.first.typed
                   ? pp_hint(err, "say which, as in %s or %s", search.first.label, search.second.label)
                   : pp_hint(err, "build with -g, so that they can be told apart");
    }

    variable->address = search.first.address;
    variable->type.big_endian = search.first.big_endian;
    if (search.first.typed) {
        pp_symbols_each_elf(symbols, follow_steps, &search);
        if (!variable->typed)
            pp_variable_free(variable);
        return variable->typed;
    }
    if (*search.steps) {
        pp_fail(err, PP_E_ARGUMENT, "%s: the ELF does not give the type of '%s'", path, search.name);
        return pp_hint(err, "build with -g, which does not change the code");
    }
    uint32_t size = variable->type.size = search.first.size;
    variable->type.kind = size == 1 || size == 2 || size == 4 ? PP_VALUE_UNSIGNED : PP_VALUE_AGGREGATE;
    return true;
}

void pp_variable_free(struct pp_variable *variable)
{
    free(variable->type.enumerators);
    *variable = (struct pp_variable){0};
}

struct holder {
    uint32_t address, start;
    const char *name;
};

static void consider_holder(void *context, const char *name, const Elf32_Sym *symbol)
{
    struct holder *holder = context;
    if (!holder->name && holder->address - symbol->st_value < symbol->st_size) {
        holder->name = name;
        holder->start = symbol->st_value;
    }
}

static void search_holder(void *context, const struct pp_elf_parts *parts)
{
    each_object(parts, consider_holder, context);
}

bool pp_variable_at(struct pp_symbols *symbols, uint32_t address, char *name, size_t size, uint32_t *start)
{
    struct holder holder = {.address = address};
    pp_symbols_each_elf(symbols, search_holder, &holder);
    pp_text_printable(name, size, holder.name ? holder.name : "");
    *start = holder.start;
    return holder.name;
}
