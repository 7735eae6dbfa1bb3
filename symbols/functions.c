#include "symbols/functions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "symbols/elf_tables.h"
#include "symbols/search.h"

/* From the least to the most reason to believe that a function begins there. */
enum role {
    ROLE_OBJECT,       /* Data: only ends a function that has no size. */
    ROLE_LOCAL_LABEL,  /* Begins a function only where there is none. */
    ROLE_GLOBAL_LABEL, /* Assembly without a .type directive. */
    ROLE_FUNCTION,
};

struct candidate {
    uint32_t start, size;
    uint32_t limit; /* The end of its section. */
    uint8_t role, binding;
    const char *name;
};

struct finder {
    const struct pp_elf_file *file;
    struct pp_code_map *map;
    struct candidate *candidates;
    size_t candidate_count, candidate_capacity;
    struct pp_raw_function *functions;
    size_t count, capacity;
    bool out_of_memory;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* "$t", "$d.12" and the like (AAELF32, "Mapping symbols"), but not Keil's "$Ven$..." or "$Sub$$main". */
static bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && islower((unsigned char)name[1]) && !isalpha((unsigned char)name[2]);
}

/* Branch targets and constants, which IAR and TI mark as functions, and names such as ".L3" or ".text_5". */
static bool is_compiler_label(const char *name)
{
    return starts_with(name, "??") || starts_with(name, "$C$") || name[0] == '.';
}

static void mark(struct finder *finder, uint32_t address, enum pp_code_kind kind, enum pp_mark_source source)
{
    if (finder->file->identity.machine == EM_ARM && !pp_code_map_mark(finder->map, address, kind, source))
        finder->out_of_memory = true;
}

static void add_mapping_symbol(struct finder *finder, uint32_t address, char letter)
{
    if (letter == 't')
        mark(finder, address & ~UINT32_C(1), PP_CODE_THUMB, PP_MARK_MAPPING_SYMBOL);
    else if (letter == 'a')
        mark(finder, address, PP_CODE_A32, PP_MARK_MAPPING_SYMBOL);
    else if (letter == 'd')
        mark(finder, address, PP_CODE_DATA, PP_MARK_MAPPING_SYMBOL);
}

static void add_candidate(struct finder *finder, struct candidate candidate)
{
    if (PP_RESERVE(finder->candidates, finder->candidate_capacity, finder->candidate_count + 1))
        finder->candidates[finder->candidate_count++] = candidate;
    else
        finder->out_of_memory = true;
}

/* A function in ROM or in another image has an absolute address, and counts only if it has a size. */
static struct pp_elf_section section_of(const struct pp_elf_file *file, const Elf32_Sym *symbol)
{
    if (symbol->st_shndx == SHN_ABS && symbol->st_size > 0)
        return (struct pp_elf_section){.start = 0, .end = UINT32_MAX};
    if (symbol->st_shndx < PP_MIN(file->section_count, SHN_LORESERVE))
        return file->sections[symbol->st_shndx];
    return (struct pp_elf_section){0};
}

static void add_symbol(struct finder *finder, const Elf32_Sym *symbol, const char *name)
{
    struct pp_elf_section section = section_of(finder->file, symbol);
    unsigned type = ELF32_ST_TYPE(symbol->st_info);
    struct candidate candidate = {
        .start =
            symbol->st_value & (type == STT_OBJECT ? UINT32_MAX : pp_elf_file_address_mask(finder->file)),
        .size = symbol->st_size,
        .limit = section.end,
        .binding = ELF32_ST_BIND(symbol->st_info),
        .name = name,
    };
    if (candidate.start < section.start || candidate.start >= section.end || is_compiler_label(name))
        return;
    if (is_mapping_symbol(name)) {
        add_mapping_symbol(finder, symbol->st_value, name[1]);
        return;
    }
    if (type == STT_FUNC) {
        candidate.role = ROLE_FUNCTION;
        mark(finder, candidate.start, symbol->st_value % 2 ? PP_CODE_THUMB : PP_CODE_A32, PP_MARK_FUNCTION);
    } else if (type == STT_NOTYPE && section.executable) {
        candidate.role = candidate.binding == STB_LOCAL ? ROLE_LOCAL_LABEL : ROLE_GLOBAL_LABEL;
    } else if (type != STT_OBJECT || !section.executable) {
        return;
    }
    add_candidate(finder, candidate);
}

static void read_symbol_table(struct finder *finder, Elf_Scn *table)
{
    const Elf_Data *data = elf_getdata(table, NULL);
    if (!data || !data->d_buf)
        return;
    size_t strings = pp_elf_section_header(table).sh_link;
    for (size_t i = 0; i < data->d_size / sizeof(Elf32_Sym); i++) {
        Elf32_Sym symbol;
        memcpy(&symbol, (const char *)data->d_buf + i * sizeof symbol, sizeof symbol);
        const char *name = elf_strptr(finder->file->elf, strings, symbol.st_name);
        if (name && name[0])
            add_symbol(finder, &symbol, name);
    }
}

static void add_debug_function(void *context, const char *name, uint32_t start, uint32_t end)
{
    struct finder *finder = context;
    for (size_t i = 0; i < finder->file->section_count; i++) {
        const struct pp_elf_section *section = &finder->file->sections[i];
        if (section->executable && start >= section->start && start < section->end) {
            add_candidate(finder, (struct candidate){start, end - start, section->end, ROLE_FUNCTION,
                                                     STB_GLOBAL, name});
            return;
        }
    }
}

/* The higher, the better a name describes code that has several. */
static unsigned merit(const struct candidate *candidate)
{
    const bool reasons[] = {
        strcasestr(candidate->name, "default") != NULL, /* The handler that all unused vectors share. */
        candidate->size > 0,
        strchr(candidate->name, '.') == NULL, /* Not made up by the compiler, as "f.localalias" is. */
        candidate->binding != STB_WEAK,
        candidate->binding == STB_GLOBAL,
        candidate->name[0] != '_',
    };
    unsigned total = candidate->role;
    for (size_t i = 0; i < PP_COUNT(reasons); i++)
        total = total << 1 | reasons[i];
    return total;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (merit(a) != merit(b))
        return merit(a) > merit(b);
    size_t length_a = strlen(a->name);
    size_t length_b = strlen(b->name);
    return length_a != length_b ? length_a < length_b : strcmp(a->name, b->name) < 0;
}

/* Leaves one candidate at each address, and no labels of data. */
static void merge_aliases(struct finder *finder)
{
    PP_SORT_BY_ADDRESS(finder->candidates, finder->candidate_count);
    size_t kept = 0;
    for (size_t i = 0; i < finder->candidate_count; i++) {
        struct candidate next = finder->candidates[i];
        bool is_label = next.role == ROLE_LOCAL_LABEL || next.role == ROLE_GLOBAL_LABEL;
        if (is_label && pp_code_map_run(finder->map, next.start).kind == PP_CODE_DATA)
            continue;
        if (next.role == ROLE_OBJECT)
            next.size = 0;
        if (kept == 0 || finder->candidates[kept - 1].start != next.start) {
            finder->candidates[kept++] = next;
            continue;
        }
        struct candidate *best = &finder->candidates[kept - 1];
        uint32_t size = PP_MAX(best->size, next.size);
        if (is_better(&next, best))
            *best = next;
        best->size = size;
    }
    finder->candidate_count = kept;
}

/* Ends the latest function at `address`, if it reaches further. */
static void cut_at(struct finder *finder, uint32_t address)
{
    if (finder->count > 0 && finder->functions[finder->count - 1].end > address)
        finder->functions[finder->count - 1].end = address;
}

static uint32_t covered_to(const struct finder *finder)
{
    return finder->count > 0 ? finder->functions[finder->count - 1].end : 0;
}

static void add_function(struct finder *finder, const char *name, uint32_t start, uint32_t end)
{
    cut_at(finder, start);
    if (PP_RESERVE(finder->functions, finder->capacity, finder->count + 1))
        finder->functions[finder->count++] = (struct pp_raw_function){start, end, name};
    else
        finder->out_of_memory = true;
}

/* Gives a function back what is left of it, up to `address`, after another that lay within it. */
static void resume(struct finder *finder, const struct pp_raw_function *outer, uint32_t address)
{
    uint32_t end = PP_MIN(outer->end, address);
    if (covered_to(finder) < end)
        add_function(finder, outer->name, covered_to(finder), end);
}

static void lay_out(struct finder *finder)
{
    struct pp_raw_function outer = {0}; /* Of those with a size, the one that reaches furthest. */
    for (size_t i = 0; i < finder->candidate_count; i++) {
        const struct candidate *next = &finder->candidates[i];
        if (next->size == 0 && next->start < outer.end)
            continue;
        resume(finder, &outer, next->start);
        if (next->size > 0) {
            uint32_t end = next->start + PP_MIN(next->size, next->limit - next->start);
            add_function(finder, next->name, next->start, end);
            if (end > outer.end)
                outer = (struct pp_raw_function){next->start, end, next->name};
        } else if (next->role == ROLE_OBJECT) {
            cut_at(finder, next->start);
        } else if (next->role != ROLE_LOCAL_LABEL || next->start >= covered_to(finder)) {
            add_function(finder, next->name, next->start, next->limit);
        }
    }
    resume(finder, &outer, UINT32_MAX);
}

static bool has_functions(const struct finder *finder)
{
    for (size_t i = 0; i < finder->candidate_count; i++)
        if (finder->candidates[i].role != ROLE_OBJECT)
            return true;
    return false;
}

bool pp_find_functions(const struct pp_elf_file *file, struct pp_debug_info *debug, struct pp_code_map *map,
                       struct pp_raw_function **functions, size_t *count)
{
    struct finder finder = {.file = file, .map = map};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (pp_elf_section_header(section).sh_type == SHT_SYMTAB) {
            read_symbol_table(&finder, section);
            break;
        }
    }
    if (!has_functions(&finder))
        pp_debug_info_functions(debug, add_debug_function, &finder);
    if (!pp_code_map_finish(map, file))
        finder.out_of_memory = true;
    merge_aliases(&finder);
    lay_out(&finder);

    free(finder.candidates);
    *functions = finder.functions;
    *count = finder.count;
    return !finder.out_of_memory;
}
