#include "profile/stretches.h"

#include <stdlib.h>
#include <string.h>

static bool widen(struct pp_unit_weights *weights, size_t count)
{
    if (count <= weights->count)
        return true;
    double *wider = realloc(weights->of_unit, count * sizeof *wider);
    if (!wider)
        return false;
    memset(wider + weights->count, 0, (count - weights->count) * sizeof *wider);
    weights->of_unit = wider;
    weights->count = count;
    return true;
}

bool pp_stretch_add(struct pp_stretch *stretch, enum pp_channel channel, const uint64_t *samples,
                    size_t unit_count, double weight)
{
    struct pp_unit_weights *weights = &stretch->channels[channel];
    if (!widen(weights, unit_count))
        return false;
    uint64_t total = 0;
    for (size_t unit = 0; unit < unit_count; unit++) {
        weights->of_unit[unit] += weight * (double)samples[unit];
        total += samples[unit];
    }
    weights->total += weight * (double)total;
    return true;
}

void pp_stretch_free(struct pp_stretch *stretch)
{
    for (size_t channel = 0; channel < PP_CHANNELS; channel++)
        free(stretch->channels[channel].of_unit);
    *stretch = (struct pp_stretch){0};
}

/* Moves `from` into `into`. */
static bool absorb(struct pp_stretch *into, struct pp_stretch *from)
{
    for (size_t channel = 0; channel < PP_CHANNELS; channel++) {
        struct pp_unit_weights *sum = &into->channels[channel];
        const struct pp_unit_weights *more = &from->channels[channel];
        if (!widen(sum, more->count))
            return false;
        for (size_t unit = 0; unit < more->count; unit++)
            sum->of_unit[unit] += more->of_unit[unit];
        sum->total += more->total;
    }
    into->unclocked_s += from->unclocked_s;
    pp_stretch_free(from);
    return true;
}

static bool merge_neighbours(struct pp_stretches *stretches)
{
    for (size_t i = 0; i < PP_MAX_STRETCHES; i += 2) {
        if (!absorb(&stretches->items[i], &stretches->items[i + 1]))
            return false;
        struct pp_stretch merged = stretches->items[i];
        stretches->items[i] = (struct pp_stretch){0};
        stretches->items[i / 2] = merged;
    }
    stretches->open = PP_MAX_STRETCHES / 2;
    stretches->merges++;
    return true;
}

static bool is_empty(const struct pp_stretch *stretch)
{
    for (size_t channel = 0; channel < PP_CHANNELS; channel++) {
        if (stretch->channels[channel].total > 0)
            return false;
    }
    return true;
}

bool pp_stretches_advance(struct pp_stretches *stretches, uint64_t steps)
{
    if (is_empty(&stretches->items[stretches->open]))
        return true;
    stretches->open_steps += steps;
    if (stretches->open_steps >> stretches->merges == 0)
        return true;
    stretches->open_steps = 0;
    if (stretches->open + 1 == PP_MAX_STRETCHES)
        return merge_neighbours(stretches);
    stretches->open++;
    return true;
}

void pp_stretches_free(struct pp_stretches *stretches)
{
    for (size_t i = 0; i < PP_MAX_STRETCHES; i++)
        pp_stretch_free(&stretches->items[i]);
}
