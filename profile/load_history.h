/* load_history.h: the CPU load in each of the latest half seconds. Start with one that is all zeros. */
#pragma once
#include "profile/summary.h"

struct pp_load_bin {
    double swo_awake, swo_total; /* Weights. */
    double unclocked_s;
    double polled_awake, polled_total;
};

struct pp_load_history {
    struct pp_load_bin bins[PP_LOAD_HISTORY + 1]; /* A ring, whose newest bin is still being filled. */
    uint64_t newest;
};

/* Times count from the start of the profile. */
void pp_load_history_add(struct pp_load_history *history, uint64_t time_ns, const struct pp_load_bin *more);

/* Stores the load of the half seconds that were over at `now_ns`. */
void pp_load_history_read(const struct pp_load_history *history, uint64_t now_ns, double weight_per_s,
                          bool prefer_polled, struct pp_summary *summary);
