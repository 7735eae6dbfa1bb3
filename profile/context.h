/* context.h: limits the hotspots to the samples that were taken in one context. */
#pragma once
#include "profile/handler_names.h"
#include "profile/ledger.h"
#include "profile/summary.h"
#include "profile/task_filter.h"

/* Follows where the core is, by the order of the events alone. Start with one that is all zeros. */
struct pp_context_filter {
    struct pp_context wanted;
    struct pp_ledger *ledger; /* Of the samples that passed; NULL while nothing is filtered. */

    bool known; /* Whether `exception` is. */
    unsigned exception;
    struct pp_handler_names names;
    uint8_t verdicts[PP_EXCEPTIONS];
    bool traced;     /* Some event has told of a context. */
    bool matched;    /* One of the kind wanted. */
    uint64_t placed; /* Samples whose context was known. */
    struct pp_task_filter task;
};

/* Counts afresh, from where `whole` is now. False if memory ran out. */
bool pp_context_filter_start(struct pp_context_filter *filter, const struct pp_context *wanted,
                             const struct pp_ledger *whole);
void pp_context_filter_free(struct pp_context_filter *filter);

/* Must get every batch with more than samples, even while nothing is filtered. */
void pp_context_filter_add(struct pp_context_filter *filter, const struct pp_batch *batch);

/* The same for one event, which is not counted. Says whether `*passed` should be. */
bool pp_context_filter_take(struct pp_context_filter *filter, const struct pp_batch *batch,
                            const struct pp_event *event, struct pp_event *passed);

/* Gives the filter's ledger its part of the whole's losses, and describes it in a summary that has the
 * whole's totals. */
void pp_context_filter_describe(struct pp_context_filter *filter, const struct pp_ledger *whole,
                                struct pp_summary *summary);

/* Says why no sample passed, if none did. `aliased` is true of the whole's samples. False if memory ran out.
 */
bool pp_context_filter_warn(const struct pp_context_filter *filter, bool aliased, struct pp_summary *summary);
