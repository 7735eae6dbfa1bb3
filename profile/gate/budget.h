/* budget.h: the limits in a budget file. docs/ci.md describes it. */
#pragma once
#include "base/ini.h"
#include "profile/gate/readings.h"

enum pp_rule_kind {
    PP_RULE_LIMIT,
    PP_RULE_INCREASE, /* Of a share, in points. Of a rate, as a fraction of the baseline's. */
    PP_RULE_MIN_SAMPLES,
    PP_RULE_MAX_LOST,
    PP_RULE_MAX_MARGIN,
};

struct pp_rule {
    enum pp_rule_kind kind;
    enum pp_subject subject;
    enum pp_aspect aspect;
    char pattern[PP_INI_LONGEST_LINE + 1]; /* "" for the CPU and the quality. */
    const char *key;
    double limit; /* A percentage is a fraction here. */
    int line;
};

struct pp_budget {
    struct pp_rule *rules;
    size_t count, capacity;
};

enum {
    PP_LARGEST_BUDGET = 1 << 20,
    PP_MOST_RULES = 2000,
};

/* Refuses a budget without rules. It must be freed either way. */
bool pp_budget_parse(struct pp_budget *budget, const char *text, size_t size, const char *origin,
                     pp_error *err);
void pp_budget_free(struct pp_budget *budget);

/* "[function fir_filter] max_share = 30%", however it was typed. */
struct pp_phrase pp_rule_title(const struct pp_rule *rule);
