/* Addresses are found through the line tables, since .debug_aranges, on which libdw's look-up rests, is
 * missing or wrong in files from Keil and IAR. */
#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/path.h"
#include "symbols/line_table.h"
#include "symbols/scopes.h"
#include "symbols/search.h"
#include "symbols/source_path.h"

enum {
    MAX_CALLS = 256, /* Inlined one within another. */
    MAX_CLAIMS = 1 << 18,
};

/* The least misfit of a sequence at 0 that no function's entry vouches for. */
#define UNVOUCHED (UINT64_C(1) << 34)

struct unit {
    uint32_t offset;
    Dwarf_Die die;
    struct pp_line_table lines;
    struct pp_scopes *functions, *outer_functions; /* NULL until they are asked for. */
    bool has_lines, has_discarded;
};

/* Where a unit says that it has code. */
struct claim {
    uint32_t start, end;
    size_t unit;
};

struct pp_debug_info {
    const struct pp_elf_file *file;
    struct pp_names *names;
    Dwarf *dwarf;
    struct unit *units; /* Sorted by offset. */
    size_t unit_count, unit_capacity;
    struct claim *claims;
    size_t claim_count, claim_capacity;
    struct pp_line_index index;
    bool has_units, has_lines;
    const char *name_at_zero;
    uint32_t end_at_zero;
};

struct pp_debug_info *pp_debug_info_new(const struct pp_elf_file *file, struct pp_names *names)
{
    struct pp_debug_info *debug = calloc(1, sizeof *debug);
    if (debug) {
        debug->file = file;
        debug->names = names;
        debug->index.address_mask = pp_elf_file_address_mask(file);
    }
    return debug;
}

void pp_debug_info_free(struct pp_debug_info *debug)
{
    if (!debug)
        return;
    for (size_t i = 0; i < debug->unit_count; i++) {
        pp_line_table_free(&debug->units[i].lines);
        pp_scopes_free(debug->units[i].functions);
        pp_scopes_free(debug->units[i].outer_functions);
    }
    free(debug->units);
    free(debug->claims);
    free(debug->index.rows);
    free(debug->index.sequences);
    dwarf_end(debug->dwarf);
    free(debug);
}

void pp_debug_info_keep_at_zero(struct pp_debug_info *debug, const char *linker_name, uint32_t end)
{
    debug->name_at_zero = linker_name;
    debug->end_at_zero = end;
}

/* 0 if it is absent. */
static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word value = 0;
    return dwarf_formudata(attribute, &value) == 0 ? (uint32_t)value : 0;
}

/* Whether a symbol such as "step.constprop.0" or "_ZL4stepv" may be the function that DWARF calls `name`. */
static bool is_named(const char *linker_name, const char *name)
{
    if (!linker_name || !name)
        return false;
    size_t length = strlen(name);
    if (strncmp(linker_name, name, length) == 0)
        return linker_name[length] == '\0' || linker_name[length] == '.';
    return strncmp(linker_name, "_Z", 2) == 0 && strstr(linker_name, name);
}

static struct pp_scopes *functions_of(struct pp_debug_info *debug, struct unit *unit)
{
    if (unit->functions)
        return unit->functions;
    struct pp_scopes *functions = pp_scopes_of_unit(&unit->die, debug->index.address_mask);
    if (!functions)
        return NULL;
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        struct pp_scope *function = &functions->items[i];
        if (function->start > 0 || is_named(debug->name_at_zero, pp_scope_name(function)))
            functions->items[kept++] = *function;
        else
            unit->has_discarded = true;
    }
    functions->count = kept;
    unit->functions = functions;
    return functions;
}

/* Whether any sequence begins within one that starts at 0. */
static bool covers_others(const struct pp_line_index *index, const struct pp_line_sequence *sequence)
{
    size_t next = PP_COUNT_UP_TO(index->sequences, index->sequence_count, 0);
    return next < index->sequence_count && index->sequences[next].start < sequence->end;
}

/* How unlike the real function at 0 a sequence that starts there is; UINT64_MAX if it cannot be the one. */
static uint64_t misfit_at_zero(struct pp_debug_info *debug, const struct pp_line_sequence *sequence)
{
    if (!debug->name_at_zero || covers_others(&debug->index, sequence))
        return UINT64_MAX;
    struct unit *unit = &debug->units[sequence->unit];
    struct pp_scope *function = pp_scopes_at(functions_of(debug, unit), 0);
    if (!function) { /* Assembly may have lines and no entries. */
        if (unit->has_discarded || sequence->end < debug->end_at_zero)
            return UINT64_MAX;
        return UNVOUCHED | (sequence->end - debug->end_at_zero);
    }
    if (sequence->end < function->end)
        return UINT64_MAX;
    Dwarf_Attribute attribute;
    uint32_t declared = number_of(dwarf_attr_integrate(&function->die, DW_AT_decl_line, &attribute));
    uint32_t lines_later = debug->index.rows[sequence->first_row].line - declared;
    return (uint64_t)(function->end != debug->end_at_zero) << 33 |
           (uint64_t)(sequence->end != function->end) << 32 | lines_later;
}

/* Of the sorted sequences, leaves one at 0: the real one, or else an empty one. */
static void drop_discarded_sequences(struct pp_debug_info *debug)
{
    struct pp_line_sequence *sequences = debug->index.sequences;
    size_t count = PP_COUNT_UP_TO(sequences, debug->index.sequence_count, 0);
    struct pp_line_sequence real = {0};
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint64_t misfit = misfit_at_zero(debug, &sequences[i]);
        if (misfit < least) {
            least = misfit;
            real = sequences[i];
        } else if (misfit == least && least >= UNVOUCHED) {
            real = (struct pp_line_sequence){0}; /* No line is better than a guess. */
        }
    }
    if (count == 0)
        return;
    sequences[count - 1] = real;
    debug->index.sequence_count -= count - 1;
    memmove(sequences, sequences + count - 1, debug->index.sequence_count * sizeof *sequences);
}

/* Only after dwarf_begin_elf, which unpacks compressed sections. */
static struct pp_reader section_reader(const struct pp_elf_file *file, const char *name)
{
    const Elf_Data *data = elf_getdata(pp_elf_file_debug_section(file, name), NULL);
    struct pp_reader reader = {.big_endian = file->identity.big_endian};
    if (data && data->d_buf) {
        reader.next = data->d_buf;
        reader.left = data->d_size;
    }
    return reader;
}

static void add_claims(struct pp_debug_info *debug, struct unit *unit)
{
    Dwarf_Addr base = 0, low = 0, high = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->die, next, &base, &low, &high)) > 0;) {
        if (debug->claim_count == MAX_CLAIMS)
            return;
        if (low > 1 && low < high && high <= UINT32_MAX &&
            PP_RESERVE(debug->claims, debug->claim_capacity, debug->claim_count + 1))
            debug->claims[debug->claim_count++] =
                (struct claim){(uint32_t)low & debug->index.address_mask, (uint32_t)high, debug->unit_count};
    }
}

static void add_unit(struct pp_debug_info *debug, const struct pp_line_sections *sections, Dwarf_Off offset)
{
    struct unit unit = {.offset = (uint32_t)offset};
    if (!dwarf_offdie(debug->dwarf, offset, &unit.die) ||
        !PP_RESERVE(debug->units, debug->unit_capacity, debug->unit_count + 1))
        return;
    Dwarf_Attribute attribute;
    Dwarf_Word table = 0;
    unit.has_lines = dwarf_formudata(dwarf_attr(&unit.die, DW_AT_stmt_list, &attribute), &table) == 0 &&
                     pp_line_table_read(&unit.lines, sections, table);
    add_claims(debug, &unit);
    debug->units[debug->unit_count++] = unit;
}

Dwarf *pp_debug_info_dwarf(struct pp_debug_info *debug)
{
    if (!debug->dwarf)
        debug->dwarf = dwarf_begin_elf(debug->file->elf, DWARF_C_READ, NULL);
    return debug->dwarf;
}

static void load_units(struct pp_debug_info *debug)
{
    if (debug->has_units)
        return;
    debug->has_units = true;
    if (!pp_debug_info_dwarf(debug))
        return;
    const struct pp_line_sections sections = {
        .lines = section_reader(debug->file, "line"),
        .line_strings = section_reader(debug->file, "line_str"),
        .strings = section_reader(debug->file, "str"),
    };
    Dwarf_Off next = 0;
    size_t header_size = 0;
    for (Dwarf_Off offset = 0;
         dwarf_nextcu(debug->dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0 && next > offset;
         offset = next)
        add_unit(debug, &sections, offset + header_size);
    PP_SORT_BY_ADDRESS(debug->claims, debug->claim_count);
}

static void load_lines(struct pp_debug_info *debug)
{
    if (debug->has_lines)
        return;
    debug->has_lines = true;
    load_units(debug);
    for (size_t i = 0; i < debug->unit_count; i++)
        if (debug->units[i].has_lines)
            pp_line_table_run(&debug->units[i].lines, i, &debug->index);
    PP_SORT_BY_ADDRESS(debug->index.sequences, debug->index.sequence_count);
    drop_discarded_sequences(debug);
}

static const struct pp_line_sequence *sequence_at(struct pp_debug_info *debug, uint32_t address)
{
    load_lines(debug);
    const struct pp_line_sequence *sequences = debug->index.sequences;
    size_t after = PP_COUNT_UP_TO(sequences, debug->index.sequence_count, address);
    for (size_t i = after; i > 0 && sequences[i - 1].start == sequences[after - 1].start; i--)
        if (address < sequences[i - 1].end)
            return &sequences[i - 1];
    return NULL;
}

static const char *file_path(struct pp_debug_info *debug, struct unit *unit, uint32_t number)
{
    if (number >= unit->lines.file_count || !unit->lines.files[number].name[0])
        return "";
    struct pp_line_file *file = &unit->lines.files[number];
    if (!file->path) {
        Dwarf_Attribute attribute;
        const char *compiled_in = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
        char path[PP_PATH_SIZE] = "";
        pp_source_path_append(path, compiled_in ? compiled_in : "");
        pp_source_path_append(path, file->folder);
        pp_source_path_append(path, file->name);
        file->path = pp_names_keep(debug->names, path);
    }
    return file->path;
}

/* A file's number belongs to the unit that holds the attribute. After LTO that is not the code's unit. */
static const char *file_of(struct pp_debug_info *debug, Dwarf_Attribute *attribute)
{
    Dwarf_Die die;
    if (!attribute || !dwarf_cu_die(attribute->cu, &die, NULL, NULL, NULL, NULL, NULL, NULL))
        return "";
    size_t after = PP_COUNT_UP_TO(debug->units, debug->unit_count, (uint32_t)dwarf_dieoffset(&die));
    if (after == 0 || debug->units[after - 1].die.cu != attribute->cu)
        return "";
    return file_path(debug, &debug->units[after - 1], number_of(attribute));
}

static struct pp_location place_of(struct pp_debug_info *debug, struct pp_scope *scope,
                                   unsigned file_attribute, unsigned line_attribute)
{
    Dwarf_Attribute attribute;
    const char *file = file_of(debug, dwarf_attr_integrate(&scope->die, file_attribute, &attribute));
    return (struct pp_location){"", file,
                                number_of(dwarf_attr_integrate(&scope->die, line_attribute, &attribute))};
}

static const char *name_of(struct pp_debug_info *debug, struct pp_scope *scope)
{
    return scope ? pp_names_demangle(debug->names, pp_scope_name(scope)) : "";
}

size_t pp_debug_info_locate(struct pp_debug_info *debug, uint32_t address, const char *function,
                            struct pp_location locations[PP_MAX_INLINE_DEPTH])
{
    const struct pp_line_sequence *sequence = sequence_at(debug, address);
    if (!sequence)
        return 0;
    struct unit *unit = &debug->units[sequence->unit];
    const struct pp_line_row *rows = debug->index.rows + sequence->first_row;
    const struct pp_line_row *row = &rows[PP_COUNT_UP_TO(rows, sequence->row_count, address) - 1];

    struct pp_scope *outermost = pp_scopes_at(functions_of(debug, unit), address);
    /* IAR's last row of a function can reach on, over code from elsewhere. */
    if (!outermost && pp_scopes_at(unit->functions, row->address))
        return 0;
    struct pp_scope *calls[MAX_CALLS];
    size_t depth = 0;
    for (struct pp_scope *scope = outermost;
         scope && depth < MAX_CALLS &&
         (scope = pp_scope_inlined_at(scope, address, debug->index.address_mask));)
        calls[depth++] = scope;
    if (row->line == 0 && depth == 0)
        return 0;

    struct pp_location place = {"", file_path(debug, unit, row->file), row->line};
    size_t count = 0;
    while (depth-- > 0) {
        /* Of too long a chain, the inner calls and the function's own line are kept. */
        if (count < PP_MAX_INLINE_DEPTH - 1) {
            place.function = name_of(debug, calls[depth]);
            locations[count++] = place;
        }
        place = place_of(debug, calls[depth], DW_AT_call_file, DW_AT_call_line);
    }
    place.function = function ? function : name_of(debug, outermost);
    locations[count++] = place;
    return count;
}

/* A short cut past the line tables, for a table of functions. Claims can be wrong, so the entry that one
 * leads to must have the function's start and name. */
static struct pp_scope *claimed_scope(struct pp_debug_info *debug, const struct pp_function *function)
{
    load_units(debug);
    size_t after = PP_COUNT_UP_TO(debug->claims, debug->claim_count, function->start);
    if (after == 0 || function->start >= debug->claims[after - 1].end)
        return NULL;
    struct unit *unit = &debug->units[debug->claims[after - 1].unit];
    if (!unit->outer_functions)
        unit->outer_functions = pp_outer_scopes_of_unit(&unit->die, debug->index.address_mask);
    struct pp_scope *scope = pp_scopes_at(unit->outer_functions, function->start);
    return scope && scope->start == function->start && is_named(function->linker_name, pp_scope_name(scope))
               ? scope
               : NULL;
}

static struct pp_scope *scope_of(struct pp_debug_info *debug, const struct pp_function *function)
{
    struct pp_scope *scope = claimed_scope(debug, function);
    const struct pp_line_sequence *sequence = scope ? NULL : sequence_at(debug, function->start);
    return sequence ? pp_scopes_at(functions_of(debug, &debug->units[sequence->unit]), function->start)
                    : scope;
}

struct pp_location pp_debug_info_origin(struct pp_debug_info *debug, const struct pp_function *function)
{
    struct pp_location origin = {"", "", 0};
    struct pp_scope *scope = scope_of(debug, function);
    if (scope)
        origin = place_of(debug, scope, DW_AT_decl_file, DW_AT_decl_line);
    if (origin.line == 0 || !origin.file[0]) {
        struct pp_location locations[PP_MAX_INLINE_DEPTH];
        size_t count = pp_debug_info_locate(debug, function->start, function->name, locations);
        origin = count > 0 ? locations[count - 1] : (struct pp_location){"", "", 0};
    }
    origin.function = function->name;
    return origin;
}

void pp_debug_info_functions(struct pp_debug_info *debug,
                             void (*visit)(void *context, const char *name, uint32_t start, uint32_t end),
                             void *context)
{
    load_lines(debug);
    for (size_t i = 0; i < debug->unit_count; i++) {
        const struct pp_scopes *functions = functions_of(debug, &debug->units[i]);
        for (size_t j = 0; functions && j < functions->count; j++) {
            const char *name = pp_scope_name(&functions->items[j]);
            if (name)
                visit(context, name, functions->items[j].start, functions->items[j].end);
        }
    }
}
