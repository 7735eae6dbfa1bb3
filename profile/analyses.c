#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event_list.h"
#include "profile/analysis.h"

static const struct pp_analysis *const ANALYSES[] = {
    &pp_stack_analysis, &pp_branch_analysis, &pp_exception_analysis, &pp_text_analysis,
    &pp_unit_analysis,  &pp_task_analysis,   &pp_variable_analysis,
};

_Static_assert(PP_COUNT(ANALYSES) <= PP_MOST_ANALYSES, "each needs a place for its state");

static void give_packet(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct pp_analyses *analyses = context;
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++)
        if (analyses->states[i] && ANALYSES[i]->dated.packet)
            ANALYSES[i]->dated.packet(analyses->states[i], event, moment);
}

static void give_entry(void *context, unsigned exception, unsigned depth, const struct pp_moment *moment)
{
    struct pp_analyses *analyses = context;
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++)
        if (analyses->states[i] && ANALYSES[i]->dated.entry)
            ANALYSES[i]->dated.entry(analyses->states[i], exception, depth, moment);
}

static void give_span(void *context, const struct pp_span *span)
{
    struct pp_analyses *analyses = context;
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++)
        if (analyses->states[i] && ANALYSES[i]->dated.span)
            ANALYSES[i]->dated.span(analyses->states[i], span);
}

void pp_analyses_init(struct pp_analyses *analyses, struct pp_symbols *symbols, unsigned core)
{
    *analyses = (struct pp_analyses){
        .setup = {symbols, &analyses->timeline},
        .timeline = {.clock.core = (uint8_t)core, .sink = {NULL, give_entry, give_span, analyses}},
    };
}

void pp_analyses_free(struct pp_analyses *analyses)
{
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++) {
        if (analyses->states[i] && ANALYSES[i]->release)
            ANALYSES[i]->release(analyses->states[i]);
        free(analyses->states[i]);
    }
    pp_timeline_free(&analyses->timeline);
}

static bool wakes(const struct pp_analysis *analysis, const struct pp_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (!pp_event_is_sample(&batch->events[i]) && analysis->wakes_on(&batch->events[i]))
            return true;
    return false;
}

static void create(struct pp_analyses *analyses, size_t index)
{
    analyses->states[index] = calloc(1, ANALYSES[index]->size);
    analyses->out_of_memory |= !analyses->states[index];
    if (analyses->states[index])
        memcpy(analyses->states[index], &analyses->setup, sizeof analyses->setup);
    analyses->awake = true;
    if (ANALYSES[index]->dated.packet)
        analyses->timeline.sink.packet = give_packet;
}

static void wake_and_add(struct pp_analyses *analyses, const struct pp_batch *batch, bool only_samples)
{
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++) {
        if (!analyses->states[i] && !only_samples && wakes(ANALYSES[i], batch))
            create(analyses, i);
        if (analyses->states[i] && ANALYSES[i]->add)
            analyses->out_of_memory |= !ANALYSES[i]->add(analyses->states[i], batch);
    }
}

void pp_analyses_add(struct pp_analyses *analyses, const struct pp_batch *batch, bool only_samples)
{
    if (only_samples && !analyses->awake)
        return;
    wake_and_add(analyses, batch, only_samples);
    pp_timeline_add(&analyses->timeline, batch);
}

void pp_analyses_add_routine(struct pp_analyses *analyses, const struct pp_batch *batch, bool only_samples)
{
    if (only_samples && !analyses->awake)
        return;
    /* What one exception packet wakes, any does. */
    struct pp_batch first_exception = {.events = batch->events, .timing = batch->timing};
    while (!only_samples && !first_exception.count && first_exception.events < batch->events + batch->count) {
        first_exception.count = first_exception.events->kind == PP_EVENT_EXCEPTION;
        first_exception.events += !first_exception.count;
    }
    wake_and_add(analyses, &first_exception, only_samples);
    pp_timeline_add_routine(&analyses->timeline, batch);
}

void pp_analyses_finish(struct pp_analyses *analyses)
{
    pp_timeline_finish(&analyses->timeline);
}

/* What began before now must give no span afterwards. */
void pp_analyses_clear(struct pp_analyses *analyses)
{
    analyses->timeline.depth = 0;
    pp_lanes_clear(&analyses->timeline.lanes);
    for (size_t i = 0; i < PP_COUNT(ANALYSES); i++)
        if (analyses->states[i])
            ANALYSES[i]->clear(analyses->states[i]);
}

bool pp_analyses_summarise(struct pp_analyses *analyses, struct pp_summary *summary)
{
    bool ok = !analyses->out_of_memory;
    for (size_t i = 0; ok && i < PP_COUNT(ANALYSES); i++)
        ok = !analyses->states[i] || ANALYSES[i]->summarise(analyses->states[i], summary);
    return ok;
}
