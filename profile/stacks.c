#include "profile/stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/call_graph.h"
#include "profile/flow_reader.h"
#include "profile/summarise.h"

enum {
    FIRST_SLOTS = 64
};

struct kept_stack {
    struct pp_stack_row row;
    size_t order; /* Of its first sample. */
    struct pp_named_frame frames[];
};

struct stacks {
    struct pp_analysis_setup setup;
    struct pp_flow_reader reader;
    struct pp_call_graph graph;
    htab_t kept;
    struct pp_stack_summary totals;
    struct pp_named_frame names[PP_MOST_FRAMES * PP_MAX_INLINE_DEPTH];
};

const char *pp_stack_end_name(enum pp_stack_end end)
{
    static const char *const names[PP_STACK_ENDS] = {"complete", "no_unwind_tables", "corrupt", "cut",
                                                     "secure"};
    return names[end];
}

size_t pp_frame_names(struct pp_symbols *symbols, struct pp_frame frame,
                      struct pp_named_frame names[PP_MAX_INLINE_DEPTH])
{
    const struct pp_function *function = pp_symbols_function_at(symbols, pp_frame_site(frame));
    struct pp_location places[PP_MAX_INLINE_DEPTH];
    size_t count = function ? pp_symbols_locate(symbols, pp_frame_site(frame), places) : 0;
    names[0] =
        (struct pp_named_frame){frame, function ? function->name : "[unknown]", "", 0, false, function};
    for (size_t i = 0; i < count; i++)
        names[i] = (struct pp_named_frame){frame,          places[i].function, places[i].file,
                                           places[i].line, i + 1 < count,      function};
    return count ? count : 1;
}

static hashval_t hash_stack(const void *item)
{
    const struct pp_stack_row *row = item;
    hashval_t hash = row->exception;
    for (size_t i = 0; i < row->depth; i++)
        hash = hash * 31 + row->frames[i].frame.address;
    return hash;
}

static int same_stack(const void *first, const void *second)
{
    const struct pp_stack_row *a = first, *b = second;
    bool same =
        a->depth == b->depth && a->exception == b->exception && a->end == b->end && a->asleep == b->asleep;
    for (size_t i = 0; same && i < a->depth; i++)
        same = a->frames[i].frame.address == b->frames[i].frame.address &&
               a->frames[i].frame.calling == b->frames[i].frame.calling;
    return same;
}

static bool keep(struct stacks *stacks, const struct pp_stack_row *row)
{
    if (!stacks->kept)
        stacks->kept = htab_create_alloc(FIRST_SLOTS, hash_stack, same_stack, free, calloc, free);
    if (!stacks->kept)
        return false;
    struct kept_stack *kept = htab_find(stacks->kept, row);
    size_t count = htab_elements(stacks->kept);
    if (kept || count == PP_MOST_STACK_ROWS) {
        ++*(kept ? &kept->row.samples : &stacks->totals.unlisted);
        return true;
    }
    kept = malloc(sizeof *kept + row->depth * sizeof *kept->frames);
    void **slot = kept ? htab_find_slot(stacks->kept, row, INSERT) : NULL;
    if (!slot) {
        free(kept);
        return false;
    }
    *kept = (struct kept_stack){*row, count};
    kept->row.frames = memcpy(kept->frames, row->frames, row->depth * sizeof *kept->frames);
    *slot = kept;
    return true;
}

static bool count_stack(struct stacks *stacks, const struct pp_stack *stack)
{
    struct pp_stack_row row = {stacks->names, 0, stack->exception, stack->end, stack->asleep, 1};
    for (size_t i = 0; i < stack->depth; i++)
        row.depth += pp_frame_names(stacks->setup.symbols, stack->frames[i], stacks->names + row.depth);
    stacks->totals.samples++;
    stacks->totals.by_end[stack->end]++;
    return keep(stacks, &row) && pp_call_graph_add(&stacks->graph, &row);
}

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_STACK ||
           (event->kind == PP_EVENT_SETTING && event->detail == PP_SETTING_STACKS);
}

static bool add(void *state, const struct pp_batch *batch)
{
    struct stacks *stacks = state;
    for (size_t i = 0; i < batch->count; i++)
        if (pp_flow_read(&stacks->reader, &batch->events[i]) == PP_FLOW_STACK &&
            !count_stack(stacks, &stacks->reader.stack))
            return false;
    return true;
}

static void clear(void *state)
{
    struct stacks *stacks = state;
    pp_call_graph_free(&stacks->graph);
    if (stacks->kept)
        htab_delete(stacks->kept);
    stacks->kept = NULL;
    stacks->totals = (struct pp_stack_summary){0};
}

static int compare_stacks(const void *first, const void *second)
{
    const struct kept_stack *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->row.samples != b->row.samples)
        return a->row.samples < b->row.samples ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool list_stacks(const struct stacks *stacks, struct pp_summary *summary, struct pp_stack_summary *out)
{
    void **kept = pp_table_items(stacks->kept, compare_stacks);
    if (!kept)
        return false;
    size_t count = htab_elements(stacks->kept), frame_count = 0;
    for (size_t i = 0; i < count; i++)
        frame_count += ((const struct kept_stack *)kept[i])->row.depth;
    struct pp_stack_row *rows = pp_summary_allocate(summary, count * sizeof *rows);
    struct pp_named_frame *frames = pp_summary_allocate(summary, frame_count * sizeof *frames);
    for (size_t i = 0; rows && frames && i < count; i++) {
        rows[i] = ((const struct kept_stack *)kept[i])->row;
        rows[i].frames = memcpy(frames, rows[i].frames, rows[i].depth * sizeof *frames);
        frames += rows[i].depth;
    }
    free(kept);
    out->stacks = rows;
    out->stack_count = count;
    return rows && frames;
}

static bool warn_of_ends(const struct pp_stack_summary *stacks, struct pp_summary *summary)
{
    static const char *const reasons[PP_STACK_ENDS] = {
        [PP_STACK_NO_TABLES] =
            "reached code with no unwind tables: build it with -g, give its ELF file, or add "
            ".cfi directives to assembly",
        [PP_STACK_CORRUPT] =
            "held a false return address or stack pointer: look for a stack overflow, an ELF "
            "that is not the firmware, or assembly that moves the stack",
        [PP_STACK_CUT] = "went deeper than was read: later stops read more, up to 8 KiB and 64 frames",
        [PP_STACK_SECURE] = "went on in the other TrustZone state, which is not followed",
    };
    if (stacks->by_end[PP_STACK_COMPLETE] == stacks->samples)
        return true;
    struct pp_buffer text = {0};
    for (size_t end = PP_STACK_COMPLETE + 1; end < PP_STACK_ENDS; end++)
        if (stacks->by_end[end])
            pp_buffer_printf(&text, " %" PRIu64 " %s.", stacks->by_end[end], reasons[end]);
    bool ok =
        !text.out_of_memory && pp_summary_warn(summary, PP_WARN_STACKS_INCOMPLETE,
                                               "%" PRIu64 " of %" PRIu64
                                               " stacks end early, so outer callers' totals are too low.%s",
                                               stacks->samples - stacks->by_end[PP_STACK_COMPLETE],
                                               stacks->samples, pp_buffer_text(&text));
    pp_buffer_free(&text);
    return ok;
}

static bool summarise(void *state, struct pp_summary *summary)
{
    struct stacks *stacks = state;
    struct pp_stack_summary *out = pp_summary_allocate(summary, sizeof *out);
    if (!out)
        return false;
    *out = stacks->totals;
    summary->stacks = out;
    return !out->samples ||
           (list_stacks(stacks, summary, out) && pp_call_graph_summarise(&stacks->graph, summary, out) &&
            warn_of_ends(out, summary));
}

const struct pp_analysis pp_stack_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct stacks),
    .release = clear,
    .add = add,
    .clear = clear,
    .summarise = summarise,
};
