/* features.h: the features of one capture. Each function calls its namesake of feature.h in all of them. */
#pragma once
#include "targets/cortex_m/feature.h"

enum {
    PP_MOST_FEATURES = 8
};

/* Start with one that is all zeros. It must not move. */
struct pp_features {
    struct pp_feature_request request;
    struct pp_run_context *run;
    struct {
        void *state; /* NULL if it is not wanted, or could not start. */
        bool set_aside;
    } items[PP_MOST_FEATURES];
    size_t journal_depth; /* Before their set-up. */
    bool were_set_up;
};

/* The option of one that is asked for, or NULL. */
const char *pp_features_any_wanted(const struct pp_feature_request *request);

/* Whether one of them has no other way than SWO to get its events. */
bool pp_features_need_traced_events(const struct pp_feature_request *request);

bool pp_features_start(struct pp_features *features, const struct pp_feature_setup *setup, pp_error *err);
void pp_features_free(struct pp_features *features);

/* Undoes their set-up. SWO must be closed. */
bool pp_features_undo(struct pp_features *features, pp_error *err);
bool pp_features_set_up(struct pp_features *features, pp_error *err);
bool pp_features_arm(struct pp_features *features, pp_error *err);
bool pp_features_translate(struct pp_features *features, struct pp_event_list *trace, pp_error *err);
bool pp_features_take_trace(struct pp_features *features, const struct pp_batch *trace, pp_error *err);
bool pp_features_step(struct pp_features *features, enum pp_trace_state trace, uint64_t leeway_ns,
                      pp_error *err);
bool pp_features_finish(struct pp_features *features, pp_error *err);

bool pp_features_send_events(const struct pp_features *features);
bool pp_features_fill_queue(const struct pp_features *features);

/* Sets aside those that need SWO. `why` is a sentence. */
void pp_features_lose_trace(struct pp_features *features, const char *why);

/* SWO will be tried again, so they come back. */
void pp_features_regain_trace(struct pp_features *features);
