/* annotation.h: a function as source lines, inlined calls and instructions, each with its samples. */
#pragma once
#include "profile/summary.h"
#include "symbols/listing.h"

enum pp_layout {
    PP_LAYOUT_MIXED,        /* In source order: each line once, above all of its instructions. */
    PP_LAYOUT_SOURCE,       /* The same without instructions, and with the lines in between. */
    PP_LAYOUT_INSTRUCTIONS, /* In address order. */
    PP_LAYOUT_COUNT
};

enum pp_item_kind {
    PP_ITEM_LINE,
    PP_ITEM_CONTEXT, /* A source line that gave no code. */
    PP_ITEM_INLINED,
    PP_ITEM_INSTRUCTION,
};

struct pp_item {
    enum pp_item_kind kind;
    int depth; /* How many inlined calls it is inside. */
    struct pp_location location;
    uint32_t address; /* Of the instruction, or the first one under this item. */
    const char *text; /* The source or the instruction; NULL if it is not at hand. */
    uint64_t samples;
    double share;
    bool innermost; /* It has samples that no item under it shows. */
};

struct pp_annotation;

/* Everything given must outlive the annotation. `sources` may be NULL. */
struct pp_annotation *pp_annotation_new(struct pp_symbols *symbols, struct pp_sources *sources,
                                        const struct pp_function *function, pp_error *err);

/* NULL is harmless. */
void pp_annotation_free(struct pp_annotation *annotation);

/* Lays the items out afresh. Without the ELF they cover only the addresses that were sampled. */
bool pp_annotation_update(struct pp_annotation *annotation, const struct pp_summary *summary,
                          enum pp_layout layout, pp_error *err);

/* Valid until the next update. */
const struct pp_item *pp_annotation_items(const struct pp_annotation *annotation, size_t *count);

bool pp_annotation_has_instructions(const struct pp_annotation *annotation);
