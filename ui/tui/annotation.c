#include "ui/tui/annotation.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    LONGEST_CONTEXT = 12 /* Lines without code; a longer run is left out. */
};

/* An instruction, or without the ELF a sampled address. */
struct site {
    uint32_t address;
    const char *text;
    uint64_t samples;
    double share;
    size_t depth;
    struct pp_location path[PP_MAX_INLINE_DEPTH]; /* Outermost first. */
};

struct pp_annotation {
    struct pp_symbols *symbols;
    struct pp_sources *sources;
    const struct pp_function *function;
    struct pp_instruction *instructions;
    size_t instruction_count;
    struct site *sites;
    size_t site_count, site_capacity;
    struct pp_item *items;
    size_t item_count, item_capacity;
    bool out_of_memory;
};

struct pp_annotation *pp_annotation_new(struct pp_symbols *symbols, struct pp_sources *sources,
                                        const struct pp_function *function, pp_error *err)
{
    struct pp_annotation *annotation = malloc(sizeof *annotation);
    if (!annotation) {
        pp_fail_memory(err);
        return NULL;
    }
    *annotation = (struct pp_annotation){.symbols = symbols, .sources = sources, .function = function};
    if (!pp_disassemble(symbols, function, &annotation->instructions, &annotation->instruction_count, err)) {
        free(annotation);
        return NULL;
    }
    return annotation;
}

void pp_annotation_free(struct pp_annotation *annotation)
{
    if (!annotation)
        return;
    free(annotation->instructions);
    free(annotation->sites);
    free(annotation->items);
    free(annotation);
}

static void add_site(struct pp_annotation *annotation, uint32_t address, const char *text)
{
    if (!PP_RESERVE(annotation->sites, annotation->site_capacity, annotation->site_count + 1)) {
        annotation->out_of_memory = true;
        return;
    }
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    struct site *site = &annotation->sites[annotation->site_count++];
    *site = (struct site){.address = address, .text = text};
    site->depth = pp_symbols_locate(annotation->symbols, address, locations);
    for (size_t i = 0; i < site->depth; i++)
        site->path[i] = locations[site->depth - 1 - i];
}

/* A PC inside an instruction, as the wrong ELF gives, counts for that instruction. */
static void collect_sites(struct pp_annotation *annotation, const struct pp_summary *summary)
{
    const struct pp_function *function = annotation->function;
    annotation->site_count = 0;
    for (size_t i = 0; i < annotation->instruction_count; i++)
        add_site(annotation, annotation->instructions[i].address, annotation->instructions[i].text);

    size_t at = 0;
    for (size_t i = 0; i < summary->pc_count && summary->pcs[i].address < function->end; i++) {
        const struct pp_pc_count *pc = &summary->pcs[i];
        if (pc->address < function->start ||
            pp_symbols_function_at(annotation->symbols, pc->address) != function)
            continue;
        if (!annotation->instruction_count)
            add_site(annotation, pc->address, NULL);
        if (annotation->out_of_memory)
            return;
        while (at + 1 < annotation->site_count && annotation->sites[at + 1].address <= pc->address)
            at++;
        annotation->sites[at].samples += pc->samples;
        annotation->sites[at].share += pc->share;
    }
}

static int compare_functions(const struct pp_location *a, const struct pp_location *b)
{
    int order = strcmp(a->function, b->function);
    return order ? order : strcmp(a->file, b->file);
}

static int compare_lines(const struct pp_location *a, const struct pp_location *b)
{
    int order = compare_functions(a, b);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* A line's own instructions come before the calls inlined at it, and those with no line come last. */
static int by_source(const void *first, const void *second)
{
    const struct site *a = first;
    const struct site *b = second;
    if (!a->depth != !b->depth)
        return a->depth ? -1 : 1;
    for (size_t level = 0; level < a->depth && level < b->depth; level++) {
        int order = compare_lines(&a->path[level], &b->path[level]);
        if (order)
            return order;
    }
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* Returns the item's index. */
static size_t add_item(struct pp_annotation *annotation, struct pp_item item)
{
    if (!PP_RESERVE(annotation->items, annotation->item_capacity, annotation->item_count + 1)) {
        annotation->out_of_memory = true;
        return 0;
    }
    annotation->items[annotation->item_count] = item;
    return annotation->item_count++;
}

static const char *source_of(const struct pp_annotation *annotation, const struct pp_location *location)
{
    if (!annotation->sources || !location->line)
        return NULL;
    return pp_sources_line(annotation->sources, location->file, location->line);
}

static void add_instruction(struct pp_annotation *annotation, const struct site *site, bool nested)
{
    const struct pp_location nowhere = {"", "", 0};
    add_item(annotation, (struct pp_item){.kind = PP_ITEM_INSTRUCTION,
                                          .depth = nested && site->depth ? (int)site->depth - 1 : 0,
                                          .location = site->depth ? site->path[site->depth - 1] : nowhere,
                                          .address = site->address,
                                          .text = site->text,
                                          .samples = site->samples,
                                          .share = site->share,
                                          .innermost = true});
}

/* The lines after `previous_line` and before that of `next`. */
static void add_context(struct pp_annotation *annotation, uint32_t previous_line, struct pp_item next)
{
    uint32_t end = next.location.line;
    if (!previous_line || end - previous_line > LONGEST_CONTEXT)
        return;
    next.kind = PP_ITEM_CONTEXT;
    for (next.location.line = previous_line + 1; next.location.line < end; next.location.line++) {
        next.text = source_of(annotation, &next.location);
        if (next.text)
            add_item(annotation, next);
    }
}

/* The items that the next site may still belong to, at each depth of inlining. */
struct open_items {
    size_t line[PP_MAX_INLINE_DEPTH], call[PP_MAX_INLINE_DEPTH];
};

/* Adds the lines and inlined calls above `site` that it does not share with the site before it. */
static void open_path(struct pp_annotation *annotation, struct open_items *open, const struct site *site,
                      const struct site *previous, bool with_context)
{
    size_t shared = 0;
    size_t comparable = previous ? PP_MIN(site->depth, previous->depth) : 0;
    while (shared < comparable && compare_lines(&site->path[shared], &previous->path[shared]) == 0)
        shared++;
    for (size_t level = shared; level < site->depth; level++) {
        struct pp_item item = {.depth = (int)level, .location = site->path[level], .address = site->address};
        bool continues = level == shared && level < comparable &&
                         compare_functions(&site->path[level], &previous->path[level]) == 0;
        if (continues && with_context)
            add_context(annotation, previous->path[level].line, item);
        if (!continues && level > 0) {
            item.kind = PP_ITEM_INLINED;
            open->call[level] = add_item(annotation, item);
        }
        item.kind = PP_ITEM_LINE;
        item.text = source_of(annotation, &item.location);
        open->line[level] = add_item(annotation, item);
    }
}

static void charge(struct pp_item *item, const struct site *site)
{
    item->samples += site->samples;
    item->share += site->share;
}

static void lay_out_by_source(struct pp_annotation *annotation, bool with_instructions)
{
    struct open_items open = {0};
    if (annotation->site_count)
        qsort(annotation->sites, annotation->site_count, sizeof *annotation->sites, by_source);
    for (size_t i = 0; i < annotation->site_count; i++) {
        struct site *site = &annotation->sites[i];
        bool has_line = site->depth > 0;
        bool any_lines = annotation->sites[0].path[0].line > 0;
        if (!has_line && any_lines)
            site->path[site->depth++] = (struct pp_location){"", "", 0};
        open_path(annotation, &open, site, i ? site - 1 : NULL, !with_instructions);
        if (annotation->out_of_memory)
            return;
        for (size_t level = 0; level < site->depth; level++) {
            charge(&annotation->items[open.line[level]], site);
            if (level > 0)
                charge(&annotation->items[open.call[level]], site);
        }
        if (with_instructions || !site->depth)
            add_instruction(annotation, site, true);
        else if (site->samples)
            annotation->items[open.line[site->depth - 1]].innermost = true;
    }
}

bool pp_annotation_update(struct pp_annotation *annotation, const struct pp_summary *summary,
                          enum pp_layout layout, pp_error *err)
{
    annotation->item_count = 0;
    collect_sites(annotation, summary);
    if (layout == PP_LAYOUT_INSTRUCTIONS) {
        for (size_t i = 0; i < annotation->site_count; i++)
            add_instruction(annotation, &annotation->sites[i], false);
    } else {
        lay_out_by_source(annotation, layout == PP_LAYOUT_MIXED);
    }
    return !annotation->out_of_memory || pp_fail_memory(err);
}

const struct pp_item *pp_annotation_items(const struct pp_annotation *annotation, size_t *count)
{
    *count = annotation->item_count;
    return annotation->items;
}

bool pp_annotation_has_instructions(const struct pp_annotation *annotation)
{
    return annotation->instruction_count > 0;
}
