#include "profile/branches.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "profile/analysis.h"
#include "profile/call_graph.h"
#include "profile/flow_reader.h"
#include "profile/summarise.h"

enum {
    FIRST_SLOTS = 256
};

struct branches {
    struct pp_analysis_setup setup;
    struct pp_flow_reader reader;
    htab_t rows;
    struct pp_branch_summary totals;
};

const char *pp_branch_kind_name(enum pp_branch_kind kind)
{
    static const char *const names[PP_BRANCH_KINDS] = {
        "unknown", "call", "return", "conditional", "jump", "exception", "exception-return"};
    return names[kind];
}

bool pp_branch_kinds_parse(const char *text, unsigned *kinds)
{
    static const char separators[] = ",; \t\r\n";
    unsigned found = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        unsigned bit = 0;
        for (unsigned kind = 0; kind < PP_BRANCH_KINDS; kind++) {
            const char *name = pp_branch_kind_name(kind);
            if (strlen(name) == length && strncasecmp(name, text, length) == 0)
                bit = 1U << kind;
        }
        if (!bit)
            return false;
        found |= bit;
        text += length;
    }
    *kinds |= found;
    return found;
}

static hashval_t hash_row(const void *item)
{
    const struct pp_branch_row *row = item;
    return row->from * 31 + row->to;
}

static int same_row(const void *first, const void *second)
{
    const struct pp_branch_row *a = first, *b = second;
    return a->from == b->from && a->to == b->to && a->kind == b->kind;
}

static struct pp_named_frame name_place(struct pp_symbols *symbols, uint32_t address)
{
    struct pp_named_frame names[PP_MAX_INLINE_DEPTH];
    pp_frame_names(symbols, (struct pp_frame){address, false}, names);
    return names[0];
}

static bool count_branch(struct branches *branches, const struct pp_branch *branch)
{
    if (!branches->rows)
        branches->rows = htab_create_alloc(FIRST_SLOTS, hash_row, same_row, free, calloc, free);
    if (!branches->rows)
        return false;
    const struct pp_branch_row key = {.from = branch->from, .to = branch->to, .kind = branch->kind};
    struct pp_branch_row *row = htab_find(branches->rows, &key);
    if (!row) {
        row = malloc(sizeof *row);
        void **slot = row ? htab_find_slot(branches->rows, &key, INSERT) : NULL;
        if (!slot) {
            free(row);
            return false;
        }
        *row = key;
        row->source = name_place(branches->setup.symbols, key.from);
        row->destination = name_place(branches->setup.symbols, key.to);
        *slot = row;
    }
    row->count++;
    branches->totals.records++;
    branches->totals.runs += branch->first;
    branches->totals.by_kind[branch->kind]++;
    return true;
}

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_BRANCH_FROM;
}

static bool add(void *state, const struct pp_batch *batch)
{
    struct branches *branches = state;
    for (size_t i = 0; i < batch->count; i++)
        if (pp_flow_read(&branches->reader, &batch->events[i]) == PP_FLOW_BRANCH &&
            !count_branch(branches, &branches->reader.branch))
            return false;
    return true;
}

static void clear(void *state)
{
    struct branches *branches = state;
    if (branches->rows)
        htab_delete(branches->rows);
    branches->rows = NULL;
    branches->totals = (struct pp_branch_summary){0};
}

static int compare_rows(const void *first, const void *second)
{
    const struct pp_branch_row *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return a->to != b->to ? (a->to < b->to ? -1 : 1) : (int)a->kind - (int)b->kind;
}

static bool summarise(void *state, struct pp_summary *summary)
{
    const struct branches *branches = state;
    struct pp_branch_summary *out = pp_summary_allocate(summary, sizeof *out);
    if (!out)
        return false;
    *out = branches->totals;
    summary->branches = out;
    if (!out->records)
        return true;
    size_t count = htab_elements(branches->rows);
    struct pp_branch_row *rows = pp_summary_allocate(summary, count * sizeof *rows);
    void **sorted = rows ? pp_table_items(branches->rows, compare_rows) : NULL;
    if (!sorted)
        return false;
    unsigned kinds = summary->options.branch_kinds;
    for (size_t i = 0; i < count; i++) {
        const struct pp_branch_row *row = sorted[i];
        if (!kinds || kinds >> row->kind & 1)
            rows[out->count++] = *row;
    }
    free(sorted);
    out->branches = rows;
    return true;
}

const struct pp_analysis pp_branch_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct branches),
    .release = clear,
    .add = add,
    .clear = clear,
    .summarise = summarise,
};
