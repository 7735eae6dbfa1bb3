#include "profile/counts/metrics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static const double NOTABLE_COST = 0.01;

/* Where a formula's names are looked up. */
struct scope {
    const struct pp_count_summary *summary;
    const struct pp_count_period *period; /* NULL to ask only whether the events are there. */
    unsigned core;
    const char *filters;
    bool lacks_event, has_event;
    double least_fraction;
};

static const char *filters_of(const char *name)
{
    return name + strcspn(name, ":");
}

static bool look_up(void *context, const char *name, struct pp_quantity *quantity)
{
    struct scope *scope = context;
    if (strcmp(name, "seconds") == 0) {
        quantity->value = scope->period ? scope->period->counting_s[scope->core] : 0;
        return true;
    }
    char event[2 * PP_COUNT_NAME_SIZE];
    snprintf(event, sizeof event, "%s%s", name, scope->filters);
    size_t index = pp_count_summary_counter(scope->summary, scope->core, event);
    scope->lacks_event |= index == SIZE_MAX;
    scope->has_event |= index != SIZE_MAX;
    if (index == SIZE_MAX || !scope->period)
        return false;
    const struct pp_count *count = &scope->period->counts[index];
    *quantity = (struct pp_quantity){(double)count->count, count->bound};
    scope->least_fraction = fmin(scope->least_fraction, count->counted_fraction);
    return count->counted;
}

static bool evaluate(struct scope *scope, const char *formula, struct pp_quantity *result)
{
    scope->least_fraction = 1;
    return pp_formula_evaluate(formula, look_up, scope, result) == PP_FORMULA_OK;
}

static bool is_first_with_its_filters(const struct pp_count_summary *summary,
                                      const struct pp_counter *counter)
{
    for (const struct pp_counter *other = summary->counters; other < counter; other++)
        if (other->core == counter->core && strcmp(filters_of(other->event), filters_of(counter->event)) == 0)
            return false;
    return true;
}

bool pp_metrics_choose(struct pp_count_summary *summary, const struct pp_metric *defined, size_t count)
{
    size_t capacity = 0;
    for (size_t i = 0; i < summary->counter_count; i++) {
        const struct pp_counter *counter = &summary->counters[i];
        for (size_t m = is_first_with_its_filters(summary, counter) ? 0 : count; m < count; m++) {
            struct scope scope = {
                .summary = summary, .core = counter->core, .filters = filters_of(counter->event)};
            struct pp_quantity unused;
            evaluate(&scope, defined[m].formula, &unused);
            if (scope.lacks_event || !scope.has_event)
                continue;
            if (!PP_RESERVE(summary->metrics, capacity, summary->metric_count + 1))
                return false;
            struct pp_metric *metric = &summary->metrics[summary->metric_count++];
            *metric = defined[m];
            metric->core = counter->core;
            snprintf(metric->name, sizeof metric->name, "%.40s%.110s", defined[m].name, scope.filters);
            snprintf(metric->title, sizeof metric->title, "%.130s%s%.110s",
                     defined[m].title[0] ? defined[m].title : defined[m].name, *scope.filters ? " " : "",
                     scope.filters);
        }
    }
    return true;
}

static void work_out_sum(const struct pp_count_summary *summary, struct pp_count_period *period, size_t index)
{
    const struct pp_counter *counter = &summary->counters[index];
    struct scope scope = {
        .summary = summary, .period = period, .core = counter->core, .filters = filters_of(counter->event)};
    struct pp_quantity sum;
    if (!evaluate(&scope, counter->sum, &sum))
        return;
    /* Terms that come in steps can take a small sum below zero. */
    double value = fmin(fmax(round(sum.value), 0), 0x1p63 - 1024);
    size_t passes = pp_count_summary_counter(summary, counter->core, "passes");
    double pass_count = passes == SIZE_MAX ? 0 : (double)period->counts[passes].count;
    period->counts[index] = (struct pp_count){.counted = true,
                                              .count = (uint64_t)value,
                                              .raw = (uint64_t)(value * scope.least_fraction),
                                              .counted_fraction = scope.least_fraction,
                                              .bound = sum.bound,
                                              .has_per_pass = pass_count > 0,
                                              .per_pass = pass_count > 0 ? value / pass_count : 0};
}

void pp_metrics_work_out(const struct pp_count_summary *summary, struct pp_count_period *period)
{
    for (size_t i = 0; i < summary->counter_count; i++)
        if (summary->counters[i].sum[0])
            work_out_sum(summary, period, i);
    for (size_t i = 0; i < summary->metric_count; i++) {
        const struct pp_metric *metric = &summary->metrics[i];
        struct scope scope = {
            .summary = summary, .period = period, .core = metric->core, .filters = filters_of(metric->name)};
        struct pp_metric_value *value = &period->metrics[i];
        struct pp_quantity cost;
        value->known = evaluate(&scope, metric->formula, &value->quantity);
        value->cost = value->known && evaluate(&scope, metric->cost, &cost) ? fmax(cost.value, 0) : 0;
    }
}

bool pp_metrics_rank(struct pp_count_summary *summary)
{
    const struct pp_metric_value *values = summary->total.metrics;
    summary->advice = calloc(summary->metric_count + 1, sizeof *summary->advice);
    for (size_t i = 0; summary->advice && i < summary->metric_count; i++) {
        if (!summary->metrics[i].advice[0] || values[i].cost < NOTABLE_COST)
            continue;
        size_t place = summary->advice_count++;
        for (; place && values[summary->advice[place - 1]].cost < values[i].cost; place--)
            summary->advice[place] = summary->advice[place - 1];
        summary->advice[place] = i;
    }
    return summary->advice;
}
