/* stretches.h: each unit's samples in each stretch of the run. Their spread is where intervals come from.
 * Neighbours are merged as the run grows, so there are never more than PP_MAX_STRETCHES. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_MAX_STRETCHES = 64
};

enum pp_channel {
    PP_CHANNEL_SWO,    /* Weighted by time. */
    PP_CHANNEL_BESIDE, /* Polled while SWO samples came. */
    PP_CHANNEL_ALONE,  /* Polled while none did. */
    PP_CHANNELS
};

struct pp_unit_weights {
    double *of_unit;
    size_t count;
    double total;
};

struct pp_stretch {
    struct pp_unit_weights channels[PP_CHANNELS];
    double unclocked_s;
};

/* Start with one that is all zeros. */
struct pp_stretches {
    struct pp_stretch items[PP_MAX_STRETCHES];
    size_t open;     /* The index of the one that is being filled. */
    unsigned merges; /* A stretch lasts 2^merges steps. */
    uint64_t open_steps;
};

static inline double pp_stretch_weight(const struct pp_stretch *stretch, enum pp_channel channel, size_t unit)
{
    const struct pp_unit_weights *weights = &stretch->channels[channel];
    return unit < weights->count ? weights->of_unit[unit] : 0;
}

/* Adds `weight` for each of the samples of the first `unit_count` units. False if memory ran out. */
bool pp_stretch_add(struct pp_stretch *stretch, enum pp_channel channel, const uint64_t *samples,
                    size_t unit_count, double weight);
void pp_stretch_free(struct pp_stretch *stretch);

/* Lets `steps` pass, and opens the next stretch if that completes this one. False if memory ran out. */
bool pp_stretches_advance(struct pp_stretches *stretches, uint64_t steps);
void pp_stretches_free(struct pp_stretches *stretches);
