/* estimate.h: each unit's share of the time, with its interval. docs/accuracy.md has the method. */
#pragma once
#include "profile/interval.h"
#include "profile/ledger.h"

struct pp_estimate {
    struct pp_share share;
    double drawn_samples, effective_samples;
    double below, above; /* What the interval allows for bias, beyond sampling error. */
    double pc_doubt;     /* The fraction of the share that may belong to other PCs of the unit. */
    bool from_polling;
    double swo_share; /* What SWO samples alone would say. */
};

struct pp_estimates {
    const struct pp_ledger_view *view;
    enum pp_sampler method;
    bool awake;                /* Shares are of the time awake, and sleep's is 0. */
    struct pp_estimate *units; /* One for each of the ledger's. */
    bool polled_beside, aliased;
    double lost_fraction;
    double unclocked_weight_per_s;
    double unclocked_share; /* Of the time that the shares are of. */

    /* With their wholes, and no parts. */
    struct pp_series samples, beside;
    double beside_sleep_added[PP_MAX_STRETCHES + 1];
};

/* False if memory ran out. The estimates must be freed either way. */
bool pp_estimates_make(struct pp_estimates *estimates, const struct pp_ledger_view *view, bool awake);
void pp_estimates_free(struct pp_estimates *estimates);

/* The estimate for several units together. */
struct pp_estimate pp_estimates_join(const struct pp_estimates *estimates, const uint32_t *units,
                                     size_t count);
