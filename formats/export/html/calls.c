/* calls.c: stacks for the flame graph, and taken branches. */
#include "base/array.h"
#include "formats/export/html/page.h"
#include "profile/branches.h"

enum {
    MOST_FRAMES = 300 * 1000,
    MOST_BRANCHES = 2000,
};

static void put_stack(struct pp_page *page, json_t *array, const struct pp_stack_row *row)
{
    push_count(&page->w, array, row->samples);
    for (size_t depth = row->depth; depth-- > 0;)
        push_count(&page->w, array, pp_page_string(page, row->frames[depth].name));
    if (row->asleep)
        push_count(&page->w, array, pp_page_string(page, "[sleep]"));
}

static void put_function(struct writer *w, json_t *object, const struct pp_call_row *row)
{
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "total_samples", row->total_samples);
    put_share(w, put(w, object, "own", json_object()), row->own);
    put_share(w, put(w, object, "total", json_object()), row->total);
}

static void put_calls(struct pp_page *page, json_t *object, const struct pp_stack_summary *calls)
{
    struct writer *w = &page->w;
    json_t *stacks = put(w, object, "stacks", json_array());
    uint64_t listed = 0;
    for (size_t i = 0, frames = 0; i < calls->stack_count && frames < MOST_FRAMES; i++) {
        put_stack(page, push(w, stacks, json_array()), &calls->stacks[i]);
        frames += calls->stacks[i].depth;
        listed += calls->stacks[i].samples;
    }
    put_count(w, object, "unlisted", calls->samples - listed);
    put_count(w, object, "incomplete", calls->samples - calls->by_end[PP_STACK_COMPLETE]);
    json_t *functions = put(w, object, "functions", json_array());
    for (size_t i = 0; i < calls->function_count; i++)
        put_function(w, push(w, functions, json_object()), &calls->functions[i]);
}

static json_t *add_of_core(struct writer *w, const char *key, const struct pp_summary *core)
{
    json_t *object = push(w, shared_array(w, key), json_object());
    put_count(w, object, "core", core->core_index);
    return object;
}

static void put_branch(struct writer *w, json_t *object, const struct pp_branch_row *row, uint64_t records)
{
    put(w, object, "from", json_string(row->source.name));
    put(w, object, "to", json_string(row->destination.name));
    put_count(w, object, "from_address", row->from);
    put_count(w, object, "to_address", row->to);
    put(w, object, "kind", json_string(pp_branch_kind_name(row->kind)));
    put_count(w, object, "count", row->count);
    put(w, object, "share", json_real((double)row->count / (double)records));
}

void pp_page_add_calls(struct pp_page *page)
{
    struct writer *w = &page->w;
    for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
        if (core->stacks && core->stacks->samples)
            put_calls(page, add_of_core(w, "calls", core), core->stacks);
        for (size_t i = 0; core->branches && i < PP_MIN(core->branches->count, MOST_BRANCHES); i++)
            put_branch(w, add_of_core(w, "branches", core), &core->branches->branches[i],
                       core->branches->records);
    }
}
