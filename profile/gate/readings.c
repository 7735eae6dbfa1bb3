#include "profile/gate/readings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/warning.h"
#include "profile/exceptions.h"
#include "profile/interval.h"
#include "profile/tasks.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Between two runs, an RC oscillator that is good to 1% can move every rate by this much. */
static const double CLOCK_DRIFT = 0.02;

/* Aliasing that is worth fewer polled samples than this can pass for chance. */
static const double UNSEEN_POLLS = 20;
/* A probe that polls more slowly reads singly, and its reads fall in step with the host's millisecond. */
static const double LEAST_BLOCK_POLLS_PER_S = 2000;

static const char PACKETS_LOST[] = "trace packets were lost, so runs of it may be missing; raise --baud";

struct taker {
    struct pp_readings *readings;
    bool out_of_memory;
};

static void add(struct taker *taker, struct pp_reading reading, const char *key, size_t key_length)
{
    struct pp_readings *readings = taker->readings;
    reading.key = PP_RESERVE(readings->items, readings->capacity, readings->count + 1)
                      ? strndup(key, key_length)
                      : NULL;
    taker->out_of_memory |= !reading.key;
    if (!reading.key)
        return;
    reading.name = reading.name ? reading.name : reading.key;
    reading.aliases = reading.aliases ? reading.aliases : "";
    if (!reading.doubt && (isinf(reading.measure.below) || isinf(reading.measure.above)))
        reading.doubt = "it was measured too few times to tell how it varies; record for longer";
    readings->items[readings->count++] = reading;
}

static struct pp_measure measure_of_share(const struct pp_summary *core, struct pp_share share)
{
    double freedom = core->stretch_count > 1 ? fmax((double)core->stretch_count - 1, PP_LEAST_FREEDOM) : 0;
    return (struct pp_measure){share.value, fmax(share.value - share.low, 0),
                               fmax(share.high - share.value, 0), freedom, true};
}

static void add_share(struct taker *taker, const struct pp_summary *core, enum pp_subject subject,
                      const char *name, size_t length, struct pp_share share)
{
    add(taker,
        (struct pp_reading){
            .subject = subject, .core = core->core_index, .measure = measure_of_share(core, share)},
        name, length);
}

size_t pp_source_name_length(const char *name)
{
    static const char *const marks[] = {" [clone .", ".constprop.", ".isra.", ".part.",
                                        ".cold",     ".lto_priv.",  ".llvm.", ".__uniq."};
    size_t length = strlen(name);
    for (size_t i = 0; i < PP_COUNT(marks); i++) {
        const char *mark = strstr(name, marks[i]);
        if (mark && mark > name)
            length = PP_MIN(length, (size_t)(mark - name));
    }
    return length;
}

/* A report's interval is right 19 times in 20. A gate must also hold when polling has missed the aliasing, or
 * is itself the sampler that aliased. `swo_share` is what the SWO samples alone say. */
static struct pp_share allow_for_both_samplers(const struct pp_summary *core, struct pp_share share,
                                               double swo_share)
{
    double polls = (double)core->samples.polled;
    if (!core->samples.polled || strcmp(core->method, "swo") != 0)
        return share;
    struct pp_share by_polls = pp_binomial_interval(share.value, polls);
    share.low = fmin(share.low, fmax(by_polls.low, share.value - UNSEEN_POLLS / polls));
    share.high = fmax(share.high, fmin(by_polls.high, share.value + UNSEEN_POLLS / polls));
    if (!pp_summary_find_warning(core, PP_WARN_ALIASING) ||
        polls >= LEAST_BLOCK_POLLS_PER_S * (core->duration_s - core->gap_s))
        return share;
    struct pp_share by_swo = pp_binomial_interval(swo_share, (double)core->samples.total);
    return (struct pp_share){share.value, fmin(share.low, by_swo.low), fmax(share.high, by_swo.high)};
}

static void add_samples(struct taker *taker, const struct pp_summary *core)
{
    if (!core->samples.total)
        return;
    double awake_samples = (double)(core->samples.total - core->samples.sleep);
    double swo_awake = pp_summary_find_warning(core, PP_WARN_SLEEP_STOPS_CLOCK)
                           ? 1 - core->sleep.value
                           : awake_samples / (double)core->samples.total;
    struct pp_share load = pp_summary_load(core);
    add_share(taker, core, PP_SUBJECT_CPU, "load", SIZE_MAX,
              core->idle.value > 0 ? load : allow_for_both_samplers(core, load, swo_awake));
    for (const struct pp_row *row = core->functions; row < core->functions + core->function_count; row++) {
        double swo_share = swo_awake * (double)row->samples / fmax(awake_samples, 1);
        if (row->kind != PP_ROW_SLEEP)
            add_share(taker, core, PP_SUBJECT_FUNCTION, row->name, pp_source_name_length(row->name),
                      allow_for_both_samplers(core, row->share, swo_share));
    }
}

static bool misses_trace(const struct pp_summary *core)
{
    return core->exceptions->breaks || pp_summary_find_warning(core, PP_WARN_HOST_LOSS) ||
           pp_summary_find_warning(core, PP_WARN_TARGET_LOST) ||
           pp_summary_find_warning(core, PP_WARN_SETTINGS_CHANGED);
}

static void add_extreme(struct taker *taker, struct pp_reading reading, const struct pp_handler_row *row,
                        const struct pp_durations *durations)
{
    /* Across a loss, one run's entry can pair with a later one's exit. */
    double below = reading.doubt ? INFINITY : 0;
    if (!reading.doubt && !durations->exact)
        reading.doubt = "none of its runs was timed exactly; raise --baud, or use --method pcsr";
    /* `inexact` is of the totals, and a run's own cycles need those of the runs inside it too. */
    if (!reading.doubt && (row->inexact || durations->exact < row->total.exact))
        reading.doubt =
            "some of its runs lost a packet or had a late timestamp, and the longest may be among "
            "them; raise --baud, or use --method pcsr";
    reading.measure = (struct pp_measure){
        .value = (double)durations->most, .below = below, .above = reading.doubt ? INFINITY : 0};
    add(taker, reading, row->exception, SIZE_MAX);
}

/* `relative` has the error as a fraction of the value. A negative value is unknown. */
static void add_handler_figure(struct taker *taker, struct pp_reading reading,
                               const struct pp_handler_row *row, double value,
                               struct pp_handler_error relative)
{
    bool is_rough = reading.aspect != PP_ASPECT_PER_SECOND && row->own.approximate;
    double reach = value < 0 || is_rough || isinf(relative.fraction) ? INFINITY : value * relative.fraction;
    reading.measure =
        (struct pp_measure){fmax(value, 0), reach, reading.doubt ? INFINITY : reach, relative.freedom, false};
    if (is_rough)
        reading.doubt = "most of its runs were not timed exactly; raise --baud, or use --method pcsr";
    if (value < 0)
        reading.doubt = "the trace has no timestamps for it, or the clock is unknown";
    add(taker, reading, row->exception, SIZE_MAX);
}

static void add_handler(struct taker *taker, const struct pp_summary *core, const struct pp_handler_row *row)
{
    struct pp_reading reading = {
        .subject = PP_SUBJECT_EXCEPTION, .core = core->core_index, .name = row->name};
    reading.aspect = PP_ASPECT_MEAN_CYCLES;
    add_handler_figure(taker, reading, row, row->total.mean, row->mean_error);
    reading.doubt = misses_trace(core) ? PACKETS_LOST : NULL;
    reading.aspect = PP_ASPECT_SHARE;
    add_handler_figure(taker, reading, row, row->share, row->share_error);
    reading.aspect = PP_ASPECT_PER_SECOND;
    add_handler_figure(taker, reading, row, row->per_s, row->rate_error);
    reading.aspect = PP_ASPECT_MAX_CYCLES;
    add_extreme(taker, reading, row, &row->total);
    reading.aspect = PP_ASPECT_MAX_OWN_CYCLES;
    add_extreme(taker, reading, row, &row->own);
}

static bool is_term_of(const struct pp_counter *term, const struct pp_counter *sum)
{
    char event[PP_COUNT_NAME_SIZE];
    snprintf(event, sizeof event, "%.*s", (int)strcspn(term->event, ":"), term->event);
    return term->core == sum->core && !term->sum[0] && strstr(sum->sum, event);
}

/* One that is worked out from others has all their errors. */
static struct pp_measure measure_of_counter(const struct pp_count_summary *counts, size_t index)
{
    const struct pp_counter *counter = &counts->counters[index];
    double seconds = counts->total.counting_s[counter->core];
    struct pp_measure measure = {.value = (double)counts->total.counts[index].count / seconds};
    for (const struct pp_counter *term = counts->counters; term < counts->counters + counts->counter_count;
         term++) {
        if (counter->sum[0] ? !is_term_of(term, counter) : term != counter)
            continue;
        measure.below += term->rate_error + (term->step - 1.0) / seconds;
        measure.freedom =
            measure.freedom > 0 ? fmin(measure.freedom, term->rate_freedom) : term->rate_freedom;
    }
    measure.above = measure.below;
    return measure;
}

static void add_counter(struct taker *taker, const struct pp_count_summary *counts, size_t index)
{
    const struct pp_counter *counter = &counts->counters[index];
    const struct pp_count *count = &counts->total.counts[index];
    struct pp_reading reading = {.subject = PP_SUBJECT_COUNTER,
                                 .aspect = PP_ASPECT_PER_SECOND,
                                 .name = counter->event,
                                 .aliases = counter->spellings,
                                 .measure = {.below = INFINITY, .above = INFINITY}};
    /* A note on a count of 0 says that the hardware cannot see the event. */
    if (!count->counted || counts->total.counting_s[counter->core] <= 0 ||
        (!count->count && counter->note[0])) {
        reading.doubt = counter->note[0] ? counter->note : "it was not counted";
    } else {
        reading.measure = measure_of_counter(counts, index);
        reading.measure.above = count->bound & PP_AT_LEAST ? INFINITY : reading.measure.above;
        reading.measure.below = count->bound & PP_AT_MOST ? INFINITY : reading.measure.below;
        reading.doubt =
            count->bound ? "its count is only a bound, since some events may have been missed" : NULL;
    }
    char key[PP_COUNT_NAME_SIZE + sizeof counts->units->name];
    snprintf(key, sizeof key, "%s@%s", counter->event, counts->units[counter->core].name);
    add(taker, reading, key, SIZE_MAX);
}

static int by_identity(const void *left, const void *right)
{
    const struct pp_reading *a = left, *b = right;
    int order = a->subject != b->subject ? ORDER(a->subject, b->subject) : strcmp(a->key, b->key);
    return order ? order : a->core != b->core ? ORDER(a->core, b->core) : ORDER(a->aspect, b->aspect);
}

/* Clones, and functions or tasks of one name, count as one. Adding their errors errs on the wide side. */
static void join_namesakes(struct pp_readings *readings)
{
    qsort(readings->items, readings->count, sizeof *readings->items, by_identity);
    size_t last = 0;
    for (size_t i = 1; i < readings->count; i++) {
        struct pp_reading *sum = &readings->items[last], next = readings->items[i];
        if (by_identity(sum, &next) != 0) {
            readings->items[++last] = next;
            continue;
        }
        if (sum->measure.is_share) {
            sum->measure.value = fmin(sum->measure.value + next.measure.value, 1);
            sum->measure.below += next.measure.below;
            sum->measure.above = fmin(sum->measure.above + next.measure.above, 1 - sum->measure.value);
        }
        free(next.key);
    }
    readings->count = last + 1;
}

bool pp_readings_take(struct pp_readings *readings, const struct pp_summary *summary, pp_error *err)
{
    *readings = (struct pp_readings){.summary = summary};
    struct taker taker = {.readings = readings};
    for (size_t i = 0; i < summary->counts.counter_count; i++)
        if (summary->counts.counters[i].role != PP_COUNTER_HIDDEN)
            add_counter(&taker, &summary->counts, i);
    for (const struct pp_summary *core = summary; core; core = core->next_core) {
        add_samples(&taker, core);
        for (size_t i = 0; core->exceptions && i < core->exceptions->count; i++)
            add_handler(&taker, core, &core->exceptions->handlers[i]);
        for (size_t i = 0; core->tasks && i < core->tasks->count; i++)
            add_share(&taker, core, PP_SUBJECT_TASK, core->tasks->tasks[i].name, SIZE_MAX,
                      core->tasks->tasks[i].share);
    }
    if (readings->count)
        join_namesakes(readings);
    return !taker.out_of_memory || pp_fail_memory(err);
}

void pp_readings_free(struct pp_readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        free(readings->items[i].key);
    free(readings->items);
    *readings = (struct pp_readings){0};
}

static bool core_covers(const struct pp_summary *core, enum pp_subject subject)
{
    switch (subject) {
    case PP_SUBJECT_FUNCTION: /* Without names, every function would seem to be absent. */
        return core->samples.total &&
               (!core->samples.unknown || core->samples.total > core->samples.sleep + core->samples.unknown);
    case PP_SUBJECT_EXCEPTION:
        return core->exceptions;
    case PP_SUBJECT_TASK:
        return core->tasks && core->tasks->count;
    case PP_SUBJECT_COUNTER:
        return core->counts.counter_count;
    default:
        return core->samples.total;
    }
}

bool pp_readings_cover(const struct pp_readings *readings, enum pp_subject subject)
{
    for (const struct pp_summary *core = readings->summary; core; core = core->next_core)
        if (core_covers(core, subject))
            return true;
    return false;
}

const struct pp_reading *pp_readings_find(const struct pp_readings *readings, const struct pp_reading *like)
{
    return readings->count ? bsearch(like, readings->items, readings->count, sizeof *like, by_identity)
                           : NULL;
}

/* SWO can miss locked code altogether, so only the polled samples bound a function that was not seen. */
static double samples_that_missed(const struct pp_summary *core, enum pp_subject subject)
{
    if (subject == PP_SUBJECT_FUNCTION)
        return (double)(core->samples.polled ? PP_MIN(core->samples.polled, core->samples.total)
                                             : core->samples.total);
    double samples = 0;
    for (size_t i = 0; i < core->tasks->count; i++)
        samples += (double)core->tasks->tasks[i].samples;
    return fmax(samples, (double)core->samples.total);
}

bool pp_readings_counterpart(const struct pp_readings *readings, const struct pp_reading *like,
                             struct pp_reading *counterpart)
{
    const struct pp_reading *found = pp_readings_find(readings, like);
    *counterpart = found ? *found : *like;
    if (found)
        return true;
    const struct pp_summary *core = pp_summary_of_core(readings->summary, like->core);
    if (core->core_index != like->core || !core_covers(core, like->subject) ||
        like->subject == PP_SUBJECT_COUNTER || like->aspect >= PP_ASPECT_MEAN_CYCLES)
        return false;
    bool is_handler = like->subject == PP_SUBJECT_EXCEPTION;
    counterpart->doubt = is_handler && misses_trace(core) ? PACKETS_LOST : NULL;
    counterpart->measure =
        is_handler
            ? (struct pp_measure){.above = counterpart->doubt ? INFINITY : 0}
            : measure_of_share(core, pp_binomial_interval(0, samples_that_missed(core, like->subject)));
    return true;
}

struct pp_range pp_reading_change(const struct pp_reading *before, const struct pp_reading *after,
                                  double deviate)
{
    struct pp_range change = pp_measure_change(&before->measure, &after->measure, deviate);
    double drift = after->aspect == PP_ASPECT_PER_SECOND ? CLOCK_DRIFT * before->measure.value : 0;
    return (struct pp_range){change.value, change.low - drift, change.high + drift};
}
