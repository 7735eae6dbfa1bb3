/* json_flow.c: the "call_stacks" and "branch_records" arrays, which have an item for each core. */
#include "formats/export/json_writer.h"
#include "profile/branches.h"

static void put_place(struct writer *w, json_t *object, const struct pp_named_frame *place)
{
    put_count(w, object, "address", place->frame.address);
    put(w, object, "name", json_string(place->name));
    put_known_text(w, object, "file", place->file);
    put_known_count(w, object, "line", place->line);
    if (place->inlined)
        put(w, object, "inlined", json_true());
}

static void put_stack(struct writer *w, json_t *object, const struct pp_stack_row *row)
{
    put_count(w, object, "samples", row->samples);
    put_count(w, object, "exception", row->exception);
    put(w, object, "asleep", json_boolean(row->asleep));
    put(w, object, "end", json_string(pp_stack_end_name(row->end)));
    json_t *frames = put(w, object, "frames", json_array());
    for (size_t i = 0; i < row->depth; i++) {
        json_t *frame = push(w, frames, json_object());
        put_place(w, frame, &row->frames[i]);
        if (!row->frames[i].frame.calling && i && !row->frames[i - 1].inlined)
            put(w, frame, "interrupted", json_true());
    }
}

static void put_links(struct writer *w, json_t *array, const struct pp_stack_summary *stacks,
                      const struct pp_call_link *links, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_t *object = push(w, array, json_object());
        put(w, object, "name", json_string(stacks->functions[links[i].function].name));
        put_count(w, object, "function", links[i].function);
        put_count(w, object, "samples", links[i].samples);
    }
}

static void put_part(struct writer *w, json_t *object, uint64_t samples, struct pp_share share)
{
    put_count(w, object, "samples", samples);
    put_share(w, object, share);
}

void pp_json_stacks(struct writer *w, const struct pp_summary *core)
{
    const struct pp_stack_summary *stacks = core->stacks;
    if (!stacks)
        return;
    json_t *all = push(w, shared_array(w, "call_stacks"), json_object());
    put_count(w, all, "core", core->core_index);
    put_count(w, all, "samples", stacks->samples);
    put_count(w, all, "unlisted", stacks->unlisted);
    json_t *ends = put(w, all, "ends", json_object());
    for (unsigned end = 0; end < PP_STACK_ENDS; end++)
        put_count(w, ends, pp_stack_end_name(end), stacks->by_end[end]);
    json_t *functions = put(w, all, "functions", json_array());
    for (size_t i = 0; i < stacks->function_count; i++) {
        const struct pp_call_row *row = &stacks->functions[i];
        json_t *object = push(w, functions, json_object());
        put(w, object, "name", json_string(row->name));
        put_known_text(w, object, "file", row->file);
        put_part(w, put(w, object, "own", json_object()), row->own_samples, row->own);
        put_part(w, put(w, object, "total", json_object()), row->total_samples, row->total);
        put_links(w, put(w, object, "callers", json_array()), stacks, row->callers, row->caller_count);
        put_links(w, put(w, object, "callees", json_array()), stacks, row->callees, row->callee_count);
    }
    json_t *list = put(w, all, "stacks", json_array());
    for (size_t i = 0; i < stacks->stack_count; i++)
        put_stack(w, push(w, list, json_object()), &stacks->stacks[i]);
}

void pp_json_branches(struct writer *w, const struct pp_summary *core)
{
    const struct pp_branch_summary *branches = core->branches;
    if (!branches)
        return;
    json_t *all = push(w, shared_array(w, "branch_records"), json_object());
    put_count(w, all, "core", core->core_index);
    put_count(w, all, "records", branches->records);
    put_count(w, all, "runs", branches->runs);
    json_t *kinds = put(w, all, "kinds", json_object());
    for (unsigned kind = 0; kind < PP_BRANCH_KINDS; kind++)
        put_count(w, kinds, pp_branch_kind_name(kind), branches->by_kind[kind]);
    json_t *list = put(w, all, "branches", json_array());
    for (size_t i = 0; i < branches->count; i++) {
        const struct pp_branch_row *row = &branches->branches[i];
        json_t *object = push(w, list, json_object());
        put(w, object, "kind", json_string(pp_branch_kind_name(row->kind)));
        put_count(w, object, "count", row->count);
        put(w, object, "share", json_real((double)row->count / (double)branches->records));
        put_place(w, put(w, object, "from", json_object()), &row->source);
        put_place(w, put(w, object, "to", json_object()), &row->destination);
    }
}
