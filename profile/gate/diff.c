#include "profile/gate/diff.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

static const double NOTABLE_CLOCK_CHANGE = 0.03;

static bool same_gate(const struct pp_diff *diff)
{
    return strcmp(diff->old_run.summary->counts.gate, diff->new_run.summary->counts.gate) == 0;
}

static bool is_comparable(const struct pp_diff *diff, enum pp_subject subject)
{
    return pp_readings_cover(&diff->old_run, subject) && pp_readings_cover(&diff->new_run, subject) &&
           (subject != PP_SUBJECT_COUNTER || same_gate(diff));
}

#define NOTE(diff, ...) \
    snprintf((diff)->notes[(diff)->note_count++].text, sizeof(struct pp_phrase), __VA_ARGS__)

static void note_differences(struct pp_diff *diff)
{
    static const char *const PARTS[] = {"PC samples", "named functions", "exception trace", "tasks",
                                        "counts"};
    const struct pp_summary *old = diff->old_run.summary, *new = diff->new_run.summary;
    if (*old->target && *new->target && strcmp(old->target, new->target) != 0)
        NOTE(diff, "The old run is of %.64s, and the new one of %.64s.", old->target, new->target);
    if (old->clock_hz && new->clock_hz &&
        fabs((double)new->clock_hz / old->clock_hz - 1) > NOTABLE_CLOCK_CHANGE) {
        char from[32], to[32];
        pp_format_si(from, sizeof from, old->clock_hz, "Hz");
        pp_format_si(to, sizeof to, new->clock_hz, "Hz");
        NOTE(diff, "The clock went from %s to %s.", from, to);
    }
    for (enum pp_subject subject = 0; subject < PP_SUBJECT_QUALITY; subject++) {
        bool in_old = pp_readings_cover(&diff->old_run, subject),
             in_new = pp_readings_cover(&diff->new_run, subject);
        if (in_old != in_new)
            NOTE(diff, "Only the %s run has %s, so that part is left out.", in_old ? "old" : "new",
                 PARTS[subject]);
        else if (in_old && !is_comparable(diff, subject))
            NOTE(diff,
                 "The runs were counted with another --between or --while, so the counts are left out.");
    }
}

/* Those of the new run, and those that only the old one has. */
static bool list_changes(struct pp_diff *diff, const struct pp_readings *run)
{
    for (size_t i = 0; i < run->count; i++) {
        const struct pp_reading *reading = &run->items[i];
        struct pp_change change = {.reading = reading,
                                   .in_old = pp_readings_find(&diff->old_run, reading),
                                   .in_new = pp_readings_find(&diff->new_run, reading)};
        if ((run == &diff->old_run && change.in_new) || reading->aspect == PP_ASPECT_MAX_OWN_CYCLES ||
            !is_comparable(diff, reading->subject) ||
            (reading->aspect >= PP_ASPECT_MEAN_CYCLES && change.in_old != change.in_new))
            continue;
        if (!PP_RESERVE(diff->changes, diff->capacity, diff->count + 1))
            return false;
        change.title = pp_reading_title(run, reading);
        diff->changes[diff->count++] = change;
        diff->compared += !pp_aspect_is_extreme(reading->aspect);
    }
    return true;
}

static double value_of(const struct pp_reading *reading, bool captured)
{
    return captured && !(isinf(reading->measure.above) && reading->measure.value == 0)
               ? reading->measure.value
               : NAN;
}

static void weigh(const struct pp_diff *diff, struct pp_change *change, double deviate)
{
    struct pp_reading before, after;
    bool has_old = pp_readings_counterpart(&diff->old_run, change->reading, &before);
    bool has_new = pp_readings_counterpart(&diff->new_run, change->reading, &after);
    change->old_value = value_of(&before, has_old);
    change->new_value = value_of(&after, has_new);
    change->change = (struct pp_range){change->new_value - change->old_value, -INFINITY, INFINITY};
    change->doubt = after.doubt ? after.doubt : before.doubt;
    if (!has_old || !has_new) {
        change->doubt = "only one run captured it";
    } else if (pp_aspect_is_extreme(after.aspect)) {
        if (!change->doubt && change->change.value != 0)
            change->doubt = "one longest run has no interval";
    } else if (!isnan(change->change.value)) {
        change->change = pp_reading_change(&before, &after, deviate);
    }
    change->trend = change->change.low > 0    ? PP_TREND_UP
                    : change->change.high < 0 ? PP_TREND_DOWN
                    : change->doubt           ? PP_TREND_UNKNOWN
                                              : PP_TREND_NOISE;
}

static double size_of(const struct pp_change *change)
{
    return isnan(change->change.value) ? 0 : fabs(change->change.value);
}

static int by_size(const void *left, const void *right)
{
    const struct pp_change *a = left, *b = right;
    if (a->reading->subject != b->reading->subject)
        return (int)a->reading->subject - (int)b->reading->subject;
    if (a->reading->aspect != b->reading->aspect)
        return (int)a->reading->aspect - (int)b->reading->aspect;
    if (size_of(a) != size_of(b))
        return size_of(a) < size_of(b) ? 1 : -1;
    return strcmp(a->title.text, b->title.text);
}

bool pp_diff_make(struct pp_diff *diff, const struct pp_summary *old_run, const struct pp_summary *new_run,
                  pp_error *err)
{
    *diff = (struct pp_diff){0};
    if (!pp_readings_take(&diff->old_run, old_run, err) || !pp_readings_take(&diff->new_run, new_run, err))
        return false;
    note_differences(diff);
    if (!list_changes(diff, &diff->new_run) || !list_changes(diff, &diff->old_run))
        return pp_fail_memory(err);
    if (!diff->count) {
        pp_fail(err, PP_E_UNSUPPORTED, "the two runs have no samples, interrupts, tasks or counts in common");
        return pp_hint(err, "record both with the same options");
    }
    double deviate = pp_deviate_for(diff->compared);
    for (size_t i = 0; i < diff->count; i++)
        weigh(diff, &diff->changes[i], deviate);
    qsort(diff->changes, diff->count, sizeof *diff->changes, by_size);
    return true;
}

void pp_diff_free(struct pp_diff *diff)
{
    pp_readings_free(&diff->old_run);
    pp_readings_free(&diff->new_run);
    free(diff->changes);
    *diff = (struct pp_diff){0};
}
