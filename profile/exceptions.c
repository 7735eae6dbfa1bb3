#include "profile/exceptions.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/bins.h"
#include "profile/distribution.h"
#include "profile/handler_names.h"
#include "profile/summarise.h"

struct handler {
    uint64_t entries;
    unsigned deepest;
    uint64_t timed, timed_own, timed_total; /* Of every span with a timestamp at each end, late or not. */
    struct pp_moment last_entry;
    uint64_t periods, least_period, most_period, first_period;
    double period_sum, period_squares; /* Of the differences from the first, which keeps them precise. */
    struct pp_distribution own, total;
    struct pp_bins run_bins, own_bins, total_bins; /* Of the timed spans. */
};

struct exceptions {
    struct pp_analysis_setup setup;
    struct pp_handler_names names;
    struct handler *handlers[PP_EXCEPTIONS];
    bool begun, out_of_memory;
    uint64_t first_cycles, unclocked_us, breaks;
};

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_EXCEPTION || event->kind == PP_EVENT_HANDLER_NAME ||
           (event->kind == PP_EVENT_SETTING && event->detail == PP_SETTING_EXCEPTIONS);
}

static bool add(void *state, const struct pp_batch *batch)
{
    struct exceptions *exceptions = state;
    if (!exceptions->begun)
        exceptions->first_cycles = exceptions->setup.timeline->clock.now.cycles;
    exceptions->begun = true;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        if (event->kind == PP_EVENT_HANDLER_NAME)
            exceptions->out_of_memory |= !pp_handler_names_take(&exceptions->names, batch, event);
        else if (event->kind == PP_EVENT_UNCLOCKED_SLEEP)
            exceptions->unclocked_us += event->value;
        else if (event->kind >= PP_EVENT_OVERFLOW && event->kind <= PP_EVENT_DAMAGED)
            exceptions->breaks += pp_event_breaks_trace(event);
    }
    return !exceptions->out_of_memory;
}

static void add_period(struct handler *handler, uint64_t cycles)
{
    if (!handler->periods++)
        handler->first_period = handler->least_period = cycles;
    handler->least_period = PP_MIN(handler->least_period, cycles);
    handler->most_period = PP_MAX(handler->most_period, cycles);
    double difference = (double)cycles - (double)handler->first_period;
    handler->period_sum += difference;
    handler->period_squares += difference * difference;
}

static void take_entry(void *state, unsigned number, unsigned depth, const struct pp_moment *moment)
{
    struct exceptions *exceptions = state;
    if (!exceptions->handlers[number])
        exceptions->handlers[number] = calloc(1, sizeof(struct handler));
    struct handler *handler = exceptions->handlers[number];
    exceptions->out_of_memory |= !handler;
    if (!handler)
        return;
    handler->entries++;
    handler->deepest = PP_MAX(handler->deepest, depth);
    const struct pp_moment *last = &handler->last_entry;
    if (last->dating == PP_DATED_EXACTLY && moment->dating == PP_DATED_EXACTLY &&
        last->epoch == moment->epoch)
        add_period(handler, moment->cycles - last->cycles);
    handler->last_entry = *moment;
}

static void take_span(void *state, const struct pp_span *span)
{
    struct exceptions *exceptions = state;
    struct handler *handler = span->kind == PP_SPAN_HANDLER ? exceptions->handlers[span->id] : NULL;
    if (!handler || span->begin.dating == PP_UNDATED || span->end.dating == PP_UNDATED)
        return;
    uint64_t cycles = span->end.cycles - span->begin.cycles;
    handler->timed++;
    handler->timed_own += span->own_cycles;
    handler->timed_total += cycles;
    uint64_t position = span->end.cycles - PP_MIN(exceptions->first_cycles, span->end.cycles);
    pp_bins_add(&handler->run_bins, position, 1);
    pp_bins_add(&handler->own_bins, position, (double)span->own_cycles);
    pp_bins_add(&handler->total_bins, position, (double)cycles);
    if (span->exact)
        pp_distribution_add(&handler->total, cycles);
    if (span->own_exact)
        pp_distribution_add(&handler->own, span->own_cycles);
}

static void clear(void *state)
{
    struct exceptions *exceptions = state;
    for (size_t i = 0; i < PP_EXCEPTIONS; i++) {
        free(exceptions->handlers[i]);
        exceptions->handlers[i] = NULL;
    }
    exceptions->begun = false;
    exceptions->unclocked_us = exceptions->breaks = 0;
}

static void release(void *state)
{
    clear(state);
    pp_handler_names_free(&((struct exceptions *)state)->names);
}

/* A few exact runs among many would not be typical: it is the long ones whose packets find the link free. */
static struct pp_durations durations_of(const struct pp_distribution *exact, uint64_t timed, uint64_t sum)
{
    bool approximate = 2 * exact->count < timed;
    return (struct pp_durations){
        .exact = exact->count,
        .least = exact->least,
        .p99 = pp_distribution_percentile(exact, 0.99),
        .most = exact->most,
        .mean = !timed        ? -1
                : approximate ? (double)sum / (double)timed
                              : (double)exact->sum / (double)exact->count,
        .approximate = approximate,
    };
}

static struct pp_periods periods_of(const struct handler *handler)
{
    if (!handler->periods)
        return (struct pp_periods){0};
    double count = (double)handler->periods, offset = handler->period_sum / count;
    return (struct pp_periods){handler->periods, handler->least_period, handler->most_period,
                               (double)handler->first_period + offset,
                               sqrt(fmax(handler->period_squares / count - offset * offset, 0))};
}

static bool is_active(const struct pp_timeline *timeline, unsigned number)
{
    for (size_t i = 0; i < timeline->depth; i++)
        if (timeline->active[i].number == number)
            return true;
    return false;
}

/* By the timestamps, so that time whose packets were lost on the way is left out with them. */
static double cycles_traced(const struct exceptions *exceptions, uint32_t clock_hz)
{
    uint64_t cycles = exceptions->setup.timeline->clock.now.cycles - exceptions->first_cycles;
    return cycles && exceptions->begun ? (double)cycles + (double)exceptions->unclocked_us * clock_hz / 1e6
                                       : 0;
}

/* A mean of the exact runs alone may be off by as much as the others would move it. */
static struct pp_handler_error error_of(struct pp_measure measure, double mean, uint64_t sum, uint64_t runs)
{
    double bias = mean > 0 && runs ? fabs((double)sum / (double)runs / mean - 1) : 0;
    return (struct pp_handler_error){measure.value > 0 ? measure.above / measure.value + bias : INFINITY,
                                     measure.freedom};
}

static void fill_errors(struct pp_handler_row *row, const struct exceptions *exceptions)
{
    const struct handler *handler = exceptions->handlers[row->number];
    struct pp_bins time =
        pp_bins_of_time(exceptions->setup.timeline->clock.now.cycles - exceptions->first_cycles);
    row->rate_error = error_of(pp_bins_ratio(handler->run_bins, time), 0, 0, 0);
    row->share_error =
        error_of(pp_bins_ratio(handler->own_bins, time), row->own.mean, handler->timed_own, handler->timed);
    row->mean_error = error_of(pp_bins_ratio(handler->total_bins, handler->run_bins), row->total.mean,
                               handler->timed_total, handler->timed);
}

static bool fill_row(struct pp_handler_row *row, struct exceptions *exceptions, unsigned number,
                     struct pp_summary *summary)
{
    const struct handler *handler = exceptions->handlers[number];
    double cycles = cycles_traced(exceptions, summary->clock_hz);
    uint64_t over = handler->entries - is_active(exceptions->setup.timeline, number);
    *row = (struct pp_handler_row){
        .number = number,
        .count = handler->entries,
        .inexact = over - PP_MIN(handler->total.count, over),
        .deepest = handler->deepest,
        .per_s = cycles > 0 && summary->clock_hz ? (double)handler->entries * summary->clock_hz / cycles : -1,
        .own = durations_of(&handler->own, handler->timed, handler->timed_own),
        .total = durations_of(&handler->total, handler->timed, handler->timed_total),
        .period = periods_of(handler),
    };
    row->share = cycles > 0 && handler->timed ? fmin(row->own.mean * (double)over / cycles, 1) : -1;
    fill_errors(row, exceptions);
    pp_exception_title(number, row->exception);
    const char *name = pp_handler_name(&exceptions->names, exceptions->setup.symbols, number);
    row->name = pp_summary_keep(summary, name ? name : row->exception);
    return row->name;
}

static int by_share(const void *left, const void *right)
{
    const struct pp_handler_row *a = left, *b = right;
    if (a->share != b->share)
        return a->share < b->share ? 1 : -1;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (int)a->number - (int)b->number;
}

static bool warn(const struct pp_exception_summary *table, struct pp_summary *summary)
{
    if (!table->breaks || !table->count)
        return true;
    return pp_summary_warn(summary, PP_WARN_EXCEPTIONS_LOST,
                           "Trace packets were lost in %" PRIu64
                           " place%s, so the interrupts' counts, rates and shares may be too low. A higher "
                           "--baud makes room on the link.",
                           table->breaks, table->breaks == 1 ? "" : "s");
}

static bool summarise(void *state, struct pp_summary *summary)
{
    struct exceptions *exceptions = state;
    size_t count = 0;
    for (size_t i = 0; i < PP_EXCEPTIONS; i++)
        count += exceptions->handlers[i] != NULL;
    struct pp_exception_summary *table = pp_summary_allocate(summary, sizeof *table);
    struct pp_handler_row *rows = pp_summary_allocate(summary, (count + 1) * sizeof *rows);
    if (!table || !rows || exceptions->out_of_memory)
        return false;
    *table = (struct pp_exception_summary){.handlers = rows, .share = -1, .breaks = exceptions->breaks};
    for (unsigned number = 0; number < PP_EXCEPTIONS; number++) {
        if (!exceptions->handlers[number])
            continue;
        struct pp_handler_row *row = &rows[table->count++];
        if (!fill_row(row, exceptions, number, summary))
            return false;
        if (row->share >= 0)
            table->share = fmin(fmax(table->share, 0) + row->share, 1);
    }
    qsort(rows, count, sizeof *rows, by_share);
    summary->exceptions = table;
    return warn(table, summary);
}

const struct pp_analysis pp_exception_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct exceptions),
    .release = release,
    .add = add,
    .dated = {.entry = take_entry, .span = take_span},
    .clear = clear,
    .summarise = summarise,
};
