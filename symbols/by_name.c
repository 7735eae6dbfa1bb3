#include "symbols/by_name.h"

#include "base/text.h"
#include "symbols/elf_tables.h"
#include "symbols/internal.h"

struct search {
    const char *wanted;
    enum pp_symbol_kind kind;
    struct pp_named_symbol *found;
    size_t matches;
    struct pp_nearest nearest;
};

static void search_table(struct search *search, const struct pp_elf_file *file, Elf_Scn *table)
{
    const Elf_Data *data = elf_getdata(table, NULL);
    size_t strings = pp_elf_section_header(table).sh_link;
    for (size_t i = 0; data && data->d_buf && i < data->d_size / sizeof(Elf32_Sym); i++) {
        Elf32_Sym symbol;
        memcpy(&symbol, (const char *)data->d_buf + i * sizeof symbol, sizeof symbol);
        unsigned type = ELF32_ST_TYPE(symbol.st_info);
        bool in_code = symbol.st_shndx < file->section_count && file->sections[symbol.st_shndx].executable;
        bool is_code = type == STT_FUNC || (type == STT_NOTYPE && in_code);
        const char *name = elf_strptr(file->elf, strings, symbol.st_name);
        if (!name || !name[0] || name[0] == '$' || symbol.st_shndx == SHN_UNDEF || type > STT_FUNC ||
            is_code != (search->kind == PP_SYMBOL_CODE))
            continue;
        pp_nearest_consider(&search->nearest, search->wanted, name);
        uint32_t address = symbol.st_value & (is_code ? pp_elf_file_address_mask(file) : UINT32_MAX);
        if (strcmp(name, search->wanted) != 0 || (search->matches && search->found->address == address))
            continue;
        *search->found = (struct pp_named_symbol){address, symbol.st_size};
        search->matches++;
    }
}

bool pp_symbols_by_name(const struct pp_symbols *symbols, const char *name, enum pp_symbol_kind kind,
                        struct pp_named_symbol *found, pp_error *err)
{
    struct search search = {.wanted = name, .kind = kind, .found = found};
    size_t elf_count = symbols ? pp_symbols_elf_count(symbols) : 0;
    for (size_t i = 0; i < elf_count; i++) {
        /* A file begins with its identity. */
        const struct pp_elf_file *file = (const struct pp_elf_file *)pp_symbols_elf(symbols, i);
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
            if (pp_elf_section_header(section).sh_type == SHT_SYMTAB)
                search_table(&search, file, section);
    }
    if (search.matches == 1)
        return true;
    const char *what = kind == PP_SYMBOL_CODE ? "function or label" : "variable";
    if (!elf_count) {
        pp_fail(err, PP_E_ARGUMENT, "'%.80s' cannot be looked up without the firmware's ELF file", name);
        return pp_hint(err, "name the file, or give an address");
    }
    pp_fail(err, PP_E_ARGUMENT, "the firmware has %s %s named '%.80s'",
            search.matches ? "more than one" : "no", what, name);
    if (search.matches || !search.nearest.name[0])
        return pp_hint(err, "give its address");
    return pp_hint(err, "did you mean %s?%s", search.nearest.name,
                   kind == PP_SYMBOL_CODE ? " A function that was inlined has no address" : "");
}
