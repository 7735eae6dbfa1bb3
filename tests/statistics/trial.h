/* trial.h: seeded runs of the real capture code on a tape of real firmware, beside the board's truth.
 *
 * PP_FULL_TESTS=1 makes a series 100 runs long. PP_FIRST_SEED=N gives other runs than the usual ones. */
#pragma once
#include "profile/summary.h"
#include "sim/truth.h"
#include "targets/cortex_m/capture.h"
#include "tests/test.h"

struct trial {
    const char *firmware;
    const char *tape;  /* NULL if it has the firmware's name. */
    const char *fault; /* NULL for none. */
    enum pp_method method;
    uint32_t samples_per_s;
    unsigned repeats; /* So many series in one; 0 means 1. */
    bool single_reads;
};

typedef void trial_judge(void *context, const struct pp_summary *summary, const struct sim_truth *truth);

/* Runs a series, ten seconds a run, and returns how many runs it had. */
unsigned trial_run(struct trial trial, trial_judge *judge, void *context);

/* For runs that are compared with each other. */
struct trial_series {
    struct pp_symbols *symbols;
    struct pp_summary **summaries;
    unsigned count;
    double true_share; /* Of the function that was named, as a mean of the runs. */
};

bool trial_is_full(void);

/* The seeds count on from `first_seed`. */
struct trial_series trial_keep(struct trial trial, uint64_t first_seed, unsigned count, const char *function);
void trial_series_free(struct trial_series *series);

/* 0 for a row that the truth does not have. */
double true_share(const struct sim_truth *truth, const struct pp_row *row);

/* 0 for a function without a row. */
double share_of(const struct pp_summary *summary, const char *function);

bool is_warned_of(const struct pp_summary *summary, enum pp_warning code);
