/* analysis.h: an answer beside the hotspots, such as the table of interrupts. A new one is a file, a line in
 * analyses.c, and a pointer in struct pp_summary. Each core has its own, whose memory must not grow with the
 * length of the run. */
#pragma once
#include "profile/summary.h"
#include "profile/timeline.h"

struct pp_analysis_setup {
    struct pp_symbols *symbols;
    const struct pp_timeline *timeline; /* Of its core. Both outlive the analysis. */
};

struct pp_analysis {
    /* It is created at the first event for which this is true, and takes that event's whole batch. Samples
     * are never asked about, so a run that has only those pays nothing. */
    bool (*wakes_on)(const struct pp_event *event);

    /* Of its state, which begins as all zeros, and then with a copy of the setup. */
    size_t size;
    /* Optional. Frees what the state points to. */
    void (*release)(void *state);

    /* Optional. The events of its core, as they come; routine ones (see ledger.h) may be left out. False if
     * memory ran out. */
    bool (*add)(void *state, const struct pp_batch *batch);
    /* Optional, and after `add`: every trace packet, once it is dated. `context` is the state. */
    struct pp_timeline_sink dated;

    /* Forgets what has been counted, and keeps names and settings. Time ranges rely on this. */
    void (*clear)(void *state);

    /* Adds its part to a summary that is otherwise complete, in memory from pp_summary_allocate. It covers
     * all since the last clear. False if memory ran out. */
    bool (*summarise)(void *state, struct pp_summary *summary);
};

enum {
    PP_MOST_ANALYSES = 8
};

/* All those of one core. Must not move once it is set up. */
struct pp_analyses {
    struct pp_analysis_setup setup;
    struct pp_timeline timeline;
    void *states[PP_MOST_ANALYSES];
    bool awake, out_of_memory;
};

void pp_analyses_init(struct pp_analyses *analyses, struct pp_symbols *symbols, unsigned core);
void pp_analyses_free(struct pp_analyses *analyses);
void pp_analyses_add(struct pp_analyses *analyses, const struct pp_batch *batch, bool only_samples);
void pp_analyses_add_routine(struct pp_analyses *analyses, const struct pp_batch *batch, bool only_samples);
void pp_analyses_finish(struct pp_analyses *analyses);
void pp_analyses_clear(struct pp_analyses *analyses);
bool pp_analyses_summarise(struct pp_analyses *analyses, struct pp_summary *summary);

extern const struct pp_analysis pp_unit_analysis;
extern const struct pp_analysis pp_exception_analysis, pp_text_analysis;
extern const struct pp_analysis pp_task_analysis, pp_variable_analysis;
extern const struct pp_analysis pp_stack_analysis, pp_branch_analysis;
