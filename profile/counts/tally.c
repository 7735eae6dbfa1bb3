#include "profile/counts/tally.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/bins.h"
#include "profile/counts/budget.h"
#include "profile/counts/metrics.h"

enum {
    UNITS = 8,
    MOST_KEPT_CELLS = 1 << 20, /* Then the older half of the intervals is forgotten. */
};

struct cell {
    uint64_t count, counted_us;
    uint64_t passes; /* While it was counted. */
    bool read, at_least;
};

struct period {
    uint64_t start_ns, end_ns;
    uint64_t span_us[UNITS];
    struct cell *cells; /* In the order of declaration; those past the capacity are zero. */
    size_t capacity;
};

struct unit {
    char name[32];
    uint16_t place[PP_MOST_COUNTED]; /* Of each event's counter, plus 1; 0 if it is not declared. */
    uint32_t span_us, high;
    uint64_t in_span; /* The events read since the span began. */
    double least_hz, greatest_hz, cycles, clock_s;
};

struct history {
    struct pp_bins counts, seconds;
};

struct pp_count_tally {
    struct unit units[UNITS];
    struct pp_counter *counters;
    size_t counter_count, counter_capacity;
    struct history *histories; /* By counter; those past the capacity are empty. */
    size_t history_capacity;
    struct pp_metric *metrics; /* As defined, on no unit. */
    size_t metric_capacity;
    char gate[PP_COUNT_TEXT_SIZE];

    struct period total, open;
    struct period *intervals;
    size_t interval_count, interval_capacity, forgotten;
    bool out_of_memory;
};

struct pp_count_tally *pp_count_tally_new(void)
{
    return calloc(1, sizeof(struct pp_count_tally));
}

static void forget_intervals(struct pp_count_tally *tally, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(tally->intervals[i].cells);
    tally->interval_count -= count;
    if (tally->interval_count)
        memmove(tally->intervals, tally->intervals + count, tally->interval_count * sizeof *tally->intervals);
}

void pp_count_tally_clear(struct pp_count_tally *tally)
{
    forget_intervals(tally, tally->interval_count);
    tally->forgotten = 0;
    free(tally->histories);
    tally->histories = NULL;
    tally->history_capacity = 0;
    free(tally->total.cells);
    free(tally->open.cells);
    tally->total = tally->open =
        (struct period){.start_ns = tally->total.end_ns, .end_ns = tally->total.end_ns};
    for (struct unit *unit = tally->units; unit < tally->units + UNITS; unit++)
        unit->least_hz = unit->greatest_hz = unit->cycles = unit->clock_s = 0;
}

void pp_count_tally_free(struct pp_count_tally *tally)
{
    if (!tally)
        return;
    pp_count_tally_clear(tally);
    free(tally->intervals);
    free(tally->counters);
    free(tally->metrics);
    free(tally);
}

/* Takes the text up to the next bar. */
static void take_field(const char **text, char *out, size_t size)
{
    char field[1024];
    size_t length = strcspn(*text, "|");
    snprintf(field, sizeof field, "%.*s", (int)length, *text);
    pp_text_printable(out, size, field);
    *text += length + ((*text)[length] == '|');
}

#define TAKE_FIELD(text, field) take_field(&(text), field, sizeof(field))

static bool declare_counter(struct pp_count_tally *tally, const struct pp_event *event, const char *text)
{
    struct unit *unit = &tally->units[event->core];
    uint16_t *place = &unit->place[event->detail];
    if (!*place && !PP_RESERVE(tally->counters, tally->counter_capacity, tally->counter_count + 1))
        return false;
    if (!*place)
        *place = (uint16_t)++tally->counter_count;
    struct pp_counter *counter = &tally->counters[*place - 1];
    char role[16], step[16];
    TAKE_FIELD(text, unit->name);
    TAKE_FIELD(text, counter->event);
    TAKE_FIELD(text, counter->spellings);
    TAKE_FIELD(text, role);
    TAKE_FIELD(text, step);
    TAKE_FIELD(text, counter->sum);
    pp_text_printable(counter->note, sizeof counter->note, text);
    if (!unit->name[0])
        snprintf(unit->name, sizeof unit->name, "core%u", event->core);
    counter->core = event->core;
    counter->role = strcmp(role, "shown") == 0    ? PP_COUNTER_SHOWN
                    : strcmp(role, "passes") == 0 ? PP_COUNTER_PASSES
                                                  : PP_COUNTER_HIDDEN;
    if (!pp_parse_u32(step, &counter->step))
        counter->step = 1;
    return true;
}

static bool define_metric(struct pp_count_tally *tally, size_t index, const char *text)
{
    if (!PP_RESERVE(tally->metrics, tally->metric_capacity, index + 1))
        return false;
    struct pp_metric *metric = &tally->metrics[index];
    TAKE_FIELD(text, metric->name);
    TAKE_FIELD(text, metric->title);
    TAKE_FIELD(text, metric->unit);
    TAKE_FIELD(text, metric->formula);
    TAKE_FIELD(text, metric->cost);
    pp_text_printable(metric->advice, sizeof metric->advice, text);
    return true;
}

static bool add_count(struct pp_count_tally *tally, struct period *period, const struct pp_event *event)
{
    const struct unit *unit = &tally->units[event->core];
    size_t place = unit->place[event->detail & PP_COUNT_INDEX];
    if (!place)
        return true;
    if (!PP_RESERVE(period->cells, period->capacity, tally->counter_count))
        return false;
    struct cell *cell = &period->cells[place - 1];
    uint64_t count = (uint64_t)unit->high << 32 | event->value;
    cell->count += count;
    cell->counted_us += unit->span_us;
    cell->read = true;
    cell->at_least |= (event->detail & PP_COUNT_AT_LEAST) != 0;
    for (size_t i = 0; tally->counters[place - 1].role == PP_COUNTER_PASSES && i < PP_MOST_COUNTED; i++)
        if (unit->in_span >> i & 1 && unit->place[i])
            period->cells[unit->place[i] - 1].passes += count;
    return true;
}

static bool add_to_history(struct pp_count_tally *tally, const struct pp_event *event)
{
    const struct unit *unit = &tally->units[event->core];
    size_t place = unit->place[event->detail & PP_COUNT_INDEX];
    if (!place)
        return true;
    if (!PP_RESERVE(tally->histories, tally->history_capacity, tally->counter_count))
        return false;
    uint64_t position = tally->total.span_us[event->core];
    pp_bins_add(&tally->histories[place - 1].counts, position,
                (double)((uint64_t)unit->high << 32 | event->value));
    pp_bins_add(&tally->histories[place - 1].seconds, position, unit->span_us / 1e6);
    return true;
}

static bool end_interval(struct pp_count_tally *tally, uint64_t time_ns)
{
    if (!PP_RESERVE(tally->intervals, tally->interval_capacity, tally->interval_count + 1))
        return false;
    tally->open.end_ns = PP_MAX(time_ns, tally->open.start_ns);
    tally->intervals[tally->interval_count++] = tally->open;
    tally->open = (struct period){.start_ns = tally->open.end_ns};
    if (tally->interval_count * (tally->counter_count + UNITS) > MOST_KEPT_CELLS) {
        tally->forgotten += tally->interval_count / 2;
        forget_intervals(tally, tally->interval_count / 2);
    }
    return true;
}

static void read_clock(struct unit *unit, double hz, double seconds)
{
    unit->least_hz = unit->clock_s > 0 ? fmin(unit->least_hz, hz) : hz;
    unit->greatest_hz = fmax(unit->greatest_hz, hz);
    unit->cycles += hz * seconds;
    unit->clock_s += seconds;
}

static bool take(struct pp_count_tally *tally, const struct pp_batch *batch, const struct pp_event *event)
{
    struct unit *unit = &tally->units[event->core];
    switch (event->kind) {
    case PP_EVENT_COUNTER:
        return event->detail >= PP_MOST_COUNTED || declare_counter(tally, event, pp_event_text(batch, event));
    case PP_EVENT_METRIC:
        return event->detail >= PP_MOST_METRICS ||
               define_metric(tally, event->detail, pp_event_text(batch, event));
    case PP_EVENT_COUNT_GATE:
        pp_text_printable(tally->gate, sizeof tally->gate, pp_event_text(batch, event));
        return true;
    case PP_EVENT_COUNT_SPAN:
        unit->span_us = event->value;
        unit->in_span = unit->high = 0;
        tally->total.span_us[event->core] += event->value;
        tally->open.span_us[event->core] += event->value;
        return true;
    case PP_EVENT_COUNT_HIGH:
        unit->high = event->value;
        return true;
    case PP_EVENT_COUNT: {
        unit->in_span |= UINT64_C(1) << (event->detail & PP_COUNT_INDEX);
        bool ok = add_count(tally, &tally->total, event) && add_count(tally, &tally->open, event) &&
                  add_to_history(tally, event);
        unit->high = 0;
        return ok;
    }
    case PP_EVENT_COUNT_INTERVAL:
        return end_interval(tally, event->time_ns);
    case PP_EVENT_CLOCK_READING:
        read_clock(unit, event->value, event->detail / 1e3);
        return true;
    default:
        return true;
    }
}

void pp_count_tally_add(struct pp_count_tally *tally, const struct pp_batch *batch)
{
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++)
        if (event->kind >= PP_EVENT_COUNT_SPAN && event->core < UNITS)
            tally->out_of_memory |= !take(tally, batch, event);
    tally->total.end_ns = batch->end_ns;
}

static struct cell cell_of(const struct period *period, size_t place)
{
    return place < period->capacity ? period->cells[place] : (struct cell){0};
}

/* Passes are a better measure than time of what a turn saw. */
static struct pp_count scaled(struct cell cell, uint64_t span_us, uint64_t passes)
{
    if (!cell.read || (!cell.counted_us && span_us) || (!cell.passes && passes))
        return (struct pp_count){0};
    double fraction = cell.counted_us < span_us ? (double)cell.counted_us / (double)span_us : 1;
    double seen = passes ? (double)cell.passes / (double)passes : fraction;
    return (struct pp_count){
        .counted = true,
        .count = seen < 1 ? (uint64_t)fmin(round((double)cell.count / seen), 0x1p63 - 1024) : cell.count,
        .raw = cell.count,
        .counted_fraction = fraction,
        .bound = cell.at_least ? PP_AT_LEAST : PP_EXACT,
        .has_per_pass = passes != 0,
        .per_pass = passes ? (double)cell.count / (double)cell.passes : 0,
    };
}

static bool fill_period(const struct pp_count_tally *tally, const struct period *period,
                        const struct pp_count_summary *summary, struct pp_count_period *out)
{
    *out = (struct pp_count_period){
        .start_s = (double)period->start_ns / 1e9,
        .end_s = (double)period->end_ns / 1e9,
        .counts = calloc(summary->counter_count, sizeof *out->counts),
        .metrics = calloc(summary->metric_count + 1, sizeof *out->metrics),
        .counting_s = calloc(UNITS, sizeof *out->counting_s),
    };
    if (!out->counts || !out->metrics || !out->counting_s)
        return false;
    struct pp_count *count = out->counts;
    for (size_t core = 0; core < UNITS; core++) {
        const uint16_t *places = tally->units[core].place;
        uint64_t passes = 0;
        for (size_t i = 0; i < PP_MOST_COUNTED; i++)
            if (places[i] && tally->counters[places[i] - 1].role == PP_COUNTER_PASSES)
                passes = cell_of(period, places[i] - 1U).count;
        for (size_t i = 0; i < PP_MOST_COUNTED; i++)
            if (places[i])
                *count++ = scaled(cell_of(period, places[i] - 1U), period->span_us[core], passes);
        out->counting_s[core] = (double)period->span_us[core] / 1e6;
    }
    pp_metrics_work_out(summary, out);
    return true;
}

static struct pp_counter with_error(const struct pp_count_tally *tally, size_t index)
{
    struct pp_counter counter = tally->counters[index];
    struct history history = index < tally->history_capacity ? tally->histories[index] : (struct history){0};
    struct pp_measure rate = pp_bins_ratio(history.counts, history.seconds);
    counter.rate_error = rate.above;
    counter.rate_freedom = rate.freedom;
    return counter;
}

static bool list_counters(const struct pp_count_tally *tally, struct pp_count_summary *summary)
{
    summary->counters = calloc(tally->counter_count, sizeof *summary->counters);
    for (size_t core = 0; summary->counters && core < UNITS; core++) {
        const struct unit *unit = &tally->units[core];
        struct pp_count_unit *out = &summary->units[core];
        memcpy(out->name, unit->name, sizeof out->name);
        out->least_hz = unit->least_hz;
        out->greatest_hz = unit->greatest_hz;
        out->mean_hz = unit->clock_s > 0
                           ? fmin(fmax(unit->cycles / unit->clock_s, unit->least_hz), unit->greatest_hz)
                           : 0;
        summary->unit_count = unit->name[0] ? core + 1 : summary->unit_count;
        for (size_t i = 0; i < PP_MOST_COUNTED; i++)
            if (unit->place[i])
                summary->counters[summary->counter_count++] = with_error(tally, unit->place[i] - 1U);
    }
    return summary->counters;
}

static bool list_intervals(const struct pp_count_tally *tally, const struct pp_count_options *options,
                           struct pp_count_summary *summary)
{
    size_t end = tally->forgotten + tally->interval_count;
    size_t first = PP_MIN(PP_MAX(options->first_interval, tally->forgotten), end);
    if (options->latest_intervals && end - first > options->latest_intervals)
        first = end - options->latest_intervals;
    summary->first_interval = first;
    summary->forgotten_intervals = tally->forgotten;
    summary->intervals = calloc(end - first + 1, sizeof *summary->intervals);
    bool ok = summary->intervals;
    for (size_t i = first; ok && i < end; i++)
        ok = fill_period(tally, &tally->intervals[i - tally->forgotten], summary,
                         &summary->intervals[summary->interval_count++]);
    return ok;
}

bool pp_count_tally_summarise(const struct pp_count_tally *tally, const struct pp_count_options *options,
                              double sleep_share, struct pp_count_summary *summary)
{
    if (!tally->counter_count || tally->out_of_memory)
        return !tally->out_of_memory;
    memcpy(summary->gate, tally->gate, sizeof summary->gate);
    if (!list_counters(tally, summary) ||
        !pp_metrics_choose(summary, tally->metrics, tally->metric_capacity) ||
        !fill_period(tally, &tally->total, summary, &summary->total) ||
        !list_intervals(tally, options, summary))
        return false;
    pp_energy_estimate(summary, &options->power, sleep_share);
    return pp_metrics_rank(summary) && pp_alarms_check(summary, options->alarms);
}
