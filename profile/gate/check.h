/* check.h: holds a run to a budget. docs/ci.md says when a limit counts as exceeded, or cannot be judged. */
#pragma once
#include "base/buffer.h"
#include "profile/gate/budget.h"

/* The later one prevails. */
enum pp_outcome {
    PP_WITHIN,
    PP_UNJUDGED,
    PP_OVER,
};

/* On one rule, or on a fault that keeps a run from being judged. */
struct pp_ruling {
    struct pp_phrase title;
    enum pp_subject subject;
    int line; /* In the budget; 0 for a fault. */
    enum pp_outcome outcome;
    struct pp_buffer findings; /* Lines, each with its line feed. */
};

struct pp_check {
    struct pp_ruling *rulings;
    size_t count, capacity;
};

struct pp_check_inputs {
    const struct pp_budget *budget;
    const struct pp_summary *run;
    const struct pp_symbols *symbols;  /* The run's. */
    const struct pp_summary *baseline; /* May be NULL. */
};

/* Fails only if memory ran out. The check must be freed either way. */
bool pp_check_make(struct pp_check *check, const struct pp_check_inputs *inputs, pp_error *err);
void pp_check_free(struct pp_check *check);

/* Adds a ruling for inputs that could not be read. False if memory ran out. */
bool pp_check_add_failure(struct pp_check *check, const pp_error *cause);

size_t pp_check_count(const struct pp_check *check, enum pp_outcome outcome);

/* PP_E_OVER_BUDGET if a limit is exceeded. Otherwise PP_E_UNSUPPORTED if anything could not be judged. */
bool pp_check_verdict(const struct pp_check *check, pp_error *err);
