/* model.h: the figures on show: when they are fetched, and what a pause holds still. */
#pragma once
#include "api/session.h"

enum {
    PP_GROUPINGS = PP_BY_LINE + 1,
    PP_SUMMARY_KINDS = PP_GROUPINGS * 2 * 2, /* One for each value of the options. */
};

/* Start with one that is all zeros but for `session`, `live` and `counts`. */
struct pp_model {
    struct pp_session *session;
    bool live, paused, cleared;
    struct pp_summary *summaries[PP_SUMMARY_KINDS];
    struct pp_count_options counts; /* Of every summary. */
    uint64_t stale_at_ns;
    unsigned empty_fetches;
};

/* Valid until the model forgets it, resumes or is cleared. */
const struct pp_summary *pp_model_summary(struct pp_model *model, const struct pp_summary_options *options,
                                          pp_error *err);

/* How long the figures stay fresh: 0 if it is time to forget them. */
uint64_t pp_model_fresh_for_ns(const struct pp_model *model);

/* Frees the summaries, so that the next is fetched anew. */
void pp_model_forget(struct pp_model *model);

/* Keeps this moment under every grouping and range, while capture goes on. */
bool pp_model_pause(struct pp_model *model, pp_error *err);
void pp_model_resume(struct pp_model *model);

/* Also ends a pause. */
void pp_model_clear(struct pp_model *model);
