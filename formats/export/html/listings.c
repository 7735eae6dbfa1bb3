/* listings.c: the instructions of the hottest functions, with their samples, lines and source text. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "formats/export/html/page.h"
#include "symbols/listing.h"

enum {
    MOST_INSTRUCTIONS = 40000,
    MOST_SOURCE_BYTES = 2 * 1000 * 1000,
    LINES_BEFORE = 2,
    LINES_BETWEEN = 40, /* Of comments and the like, between two lines that gave code. */
};

struct listings {
    struct pp_page *page;
    json_t *by_address, *sources;
    struct pp_sources *files; /* NULL if the text is left out. */
    size_t instruction_count, source_bytes;
};

struct key {
    char text[12];
};

static struct key key_of(uint32_t number)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%" PRIu32, number);
    return key;
}

static void add_lines(struct listings *l, const char *file, uint32_t first, uint32_t last)
{
    struct writer *w = &l->page->w;
    struct key name = key_of(pp_page_string(l->page, file));
    for (uint64_t line = first; l->files && line <= last && l->source_bytes < MOST_SOURCE_BYTES; line++) {
        json_t *lines = json_object_get(l->sources, name.text);
        struct key number = key_of((uint32_t)line);
        const char *text =
            json_object_get(lines, number.text) ? NULL : pp_sources_line(l->files, file, (uint32_t)line);
        if (!text)
            continue;
        l->source_bytes += strlen(text) + sizeof number;
        put(w, lines ? lines : put(w, l->sources, name.text, json_object()), number.text, json_string(text));
    }
}

/* With the lines back to `origin`, if that is near. */
static void add_source(struct listings *l, struct pp_location location, const struct pp_location *origin)
{
    if (!location.line)
        return;
    uint32_t first = location.line - PP_MIN(location.line - 1, LINES_BEFORE);
    if (origin && origin->line && origin->line < first && strcmp(origin->file, location.file) == 0)
        first = PP_MAX(origin->line, location.line - PP_MIN(location.line - 1, LINES_BETWEEN));
    add_lines(l, location.file, first, location.line + 1);
}

static const struct pp_pc_count *first_pc_from(const struct pp_summary *core, uint64_t address)
{
    size_t low = 0, high = core->pc_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (core->pcs[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return core->pcs + low;
}

static void push_heat(struct writer *w, json_t *row, const struct pp_instruction *instruction)
{
    for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
        const struct pp_pc_count *end =
            first_pc_from(core, (uint64_t)instruction->address + instruction->size);
        struct pp_pc_count heat = {0};
        for (const struct pp_pc_count *pc = first_pc_from(core, instruction->address); pc < end; pc++) {
            heat.samples += pc->samples;
            heat.share += pc->share;
        }
        push_count(w, row, heat.samples);
        push(w, row, heat.share > 0 ? json_real(heat.share) : json_integer(0));
    }
}

static void add_instruction(struct listings *l, json_t *listing, const struct pp_instruction *instruction,
                            const struct pp_location *origin)
{
    struct pp_page *page = l->page;
    struct pp_location locations[PP_MAX_INLINE_DEPTH], none = {"", "", 0};
    size_t depth = pp_symbols_locate(page->export->symbols, instruction->address, locations);
    struct pp_location own = depth ? locations[depth - 1] : none, inlined = depth > 1 ? locations[0] : none;
    const uint32_t fields[] = {instruction->address,
                               pp_page_string(page, instruction->text),
                               pp_page_string(page, own.file),
                               own.line,
                               pp_page_string(page, inlined.function),
                               pp_page_string(page, inlined.file),
                               inlined.line};
    json_t *row = push(&page->w, listing, json_array());
    for (size_t i = 0; i < PP_COUNT(fields); i++)
        push_count(&page->w, row, fields[i]);
    push_heat(&page->w, row, instruction);
    add_source(l, own, origin);
    add_source(l, inlined, NULL);
    l->instruction_count++;
}

/* Without the ELF, the addresses that any core sampled stand in for the instructions. */
static void add_sampled(struct listings *l, json_t *listing, const struct pp_function *function,
                        const struct pp_location *origin)
{
    for (uint32_t from = function->start;;) {
        uint32_t next = function->end;
        for (const struct pp_summary *core = l->page->w.summary; core; core = core->next_core) {
            const struct pp_pc_count *pc = first_pc_from(core, from);
            if (pc < core->pcs + core->pc_count)
                next = PP_MIN(next, pc->address);
        }
        if (next == function->end)
            return;
        add_instruction(l, listing, &(struct pp_instruction){.address = next, .size = 1}, origin);
        from = next + 1;
    }
}

static bool add_function(struct listings *l, const struct pp_function *function, pp_error *err)
{
    struct pp_symbols *symbols = l->page->export->symbols;
    struct key key = key_of(function->start);
    struct pp_instruction *instructions = NULL;
    size_t count = 0;
    if (json_object_get(l->by_address, key.text))
        return true;
    if (!pp_disassemble(symbols, function, &instructions, &count, err))
        return false;
    if (count <= MOST_INSTRUCTIONS) {
        struct pp_location origin = pp_symbols_function_origin(symbols, function);
        json_t *listing = put(&l->page->w, l->by_address, key.text, json_array());
        for (size_t i = 0; i < count; i++)
            add_instruction(l, listing, &instructions[i], &origin);
        if (!count)
            add_sampled(l, listing, function, &origin);
    }
    free(instructions);
    return true;
}

bool pp_page_add_listings(struct pp_page *page, pp_error *err)
{
    struct writer *w = &page->w;
    struct listings l = {.page = page,
                         .by_address = put(w, w->root, "listings", json_object()),
                         .sources = put(w, w->root, "sources", json_object()),
                         .files = page->export->options.no_source ? NULL : page->export->sources};
    put(w, w->root, "with_source", json_boolean(l.files));
    size_t most_rows = 0;
    for (const struct pp_summary *core = w->summary; core; core = core->next_core)
        most_rows = PP_MAX(most_rows, core->function_count);
    for (size_t rank = 0; rank < most_rows; rank++) {
        if (l.instruction_count >= MOST_INSTRUCTIONS || l.source_bytes >= MOST_SOURCE_BYTES)
            break;
        for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
            const struct pp_function *function =
                rank < core->function_count ? core->functions[rank].function : NULL;
            if (function && !add_function(&l, function, err))
                return false;
        }
    }
    return true;
}
