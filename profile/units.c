#include "profile/units.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/summarise.h"

struct lane_tally {
    struct pp_unit_row unit;
    struct pp_series_row series;
};

struct span_tally {
    struct pp_span_row row;
    uint32_t unit, name;
};

struct units {
    struct pp_analysis_setup setup;
    struct lane_tally *lanes; /* By the number of a unit's first lane. */
    size_t lane_capacity;
    struct pp_name_table row_numbers;
    struct span_tally *rows;
    size_t row_capacity;
    bool out_of_memory, has_more_rows;
};

static void count_value(struct pp_series_row *series, double value)
{
    series->least = series->count ? PP_MIN(series->least, value) : value;
    series->most = series->count ? PP_MAX(series->most, value) : value;
    series->last = value;
    series->count++;
}

static struct pp_span_row *row_of(struct units *units, const struct pp_span *span)
{
    uint32_t key[] = {span->lane->unit, span->id}, number = 0;
    if (!pp_name_table_number(&units->row_numbers, key, sizeof key, PP_MOST_SPAN_ROWS, &number)) {
        units->has_more_rows = true;
        return NULL;
    }
    units->out_of_memory |= !PP_RESERVE(units->rows, units->row_capacity, number + (size_t)1);
    if (units->out_of_memory)
        return NULL;
    units->rows[number].unit = key[0];
    units->rows[number].name = key[1];
    return &units->rows[number].row;
}

static void count_in_row(struct pp_span_row *row, const struct pp_span *span)
{
    uint64_t cycles = span->end.cycles - span->begin.cycles;
    if (span->unpaired) {
        row->unpaired++;
    } else if (span->kind == PP_SPAN_INSTANT) {
        row->instants++;
    } else if (!span->exact) {
        row->cut++;
    } else {
        row->least = row->count++ ? PP_MIN(row->least, cycles) : cycles;
        row->most = PP_MAX(row->most, cycles);
        row->total += cycles;
        row->own += span->own_cycles;
    }
}

static void take_span(void *state, const struct pp_span *span)
{
    struct units *units = state;
    if (!span->lane)
        return;
    units->out_of_memory |= !PP_RESERVE(units->lanes, units->lane_capacity, span->lane->unit + (size_t)1);
    if (units->out_of_memory)
        return;
    struct lane_tally *tally = &units->lanes[span->lane->unit];
    if (span->kind == PP_SPAN_VALUE) {
        count_value(&tally->series, span->value);
        return;
    }
    struct pp_unit_row *unit = &tally->unit;
    unit->lanes = PP_MAX(unit->lanes, span->lane->slot + 1U);
    ++*(span->unpaired ? &unit->unpaired : span->kind == PP_SPAN_INSTANT ? &unit->instants : &unit->spans);
    struct pp_span_row *row = row_of(units, span);
    if (row)
        count_in_row(row, span);
}

static void clear(void *state)
{
    struct units *units = state;
    free(units->lanes);
    free(units->rows);
    pp_name_table_free(&units->row_numbers);
    *units = (struct units){.setup = units->setup};
}

/* So that cpu2 comes before cpu10. */
static int compare_names(const char *a, const char *b)
{
    for (; *a && *b; a++, b++) {
        size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        if (a_digits && b_digits && a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b)
            break;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

static int compare_places(const char *a_group, const char *a_name, const char *b_group, const char *b_name)
{
    int order = compare_names(a_group, b_group);
    return order ? order : compare_names(a_name, b_name);
}

static int compare_units(const void *left, const void *right)
{
    const struct pp_unit_row *a = left, *b = right;
    return compare_places(a->group, a->name, b->group, b->name);
}

static int compare_series(const void *left, const void *right)
{
    const struct pp_series_row *a = left, *b = right;
    return compare_places(a->group, a->name, b->group, b->name);
}

static int compare_spans(const void *left, const void *right)
{
    const struct pp_span_row *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    int order = compare_places(a->group, a->unit, b->group, b->unit);
    return order ? order : compare_names(a->name, b->name);
}

/* The first lane's description may have been in a damaged part of a recording. */
static const char *keep(struct pp_summary *summary, const char *text, bool *ok)
{
    const char *copy = pp_summary_keep(summary, text ? text : "[name lost]");
    *ok &= copy != NULL;
    return copy;
}

static bool fill(struct pp_unit_summary *out, const struct units *units, struct pp_summary *summary)
{
    const struct pp_lanes *lanes = &units->setup.timeline->lanes;
    bool ok = true;
    for (size_t i = 0; i < PP_MIN(lanes->count, units->lane_capacity); i++) {
        struct lane_tally tally = units->lanes[i];
        if (!tally.unit.lanes && !tally.series.count)
            continue;
        tally.unit.group = tally.series.group = keep(summary, lanes->lanes[i].group, &ok);
        tally.unit.name = tally.series.name = keep(summary, lanes->lanes[i].name, &ok);
        tally.unit.busy = lanes->lanes[i].busy_cycles;
        tally.unit.busy_share = out->length ? (double)tally.unit.busy / (double)out->length : 0;
        if (tally.unit.lanes)
            out->units[out->unit_count++] = tally.unit;
        if (tally.series.count)
            out->series[out->series_count++] = tally.series;
    }
    for (size_t i = 0; i < units->row_numbers.count; i++) {
        const struct span_tally *tally = &units->rows[i];
        struct pp_span_row *row = &out->spans[out->span_count++];
        *row = tally->row;
        row->group = keep(summary, lanes->lanes[tally->unit].group, &ok);
        row->unit = keep(summary, lanes->lanes[tally->unit].name, &ok);
        row->name = keep(summary, pp_lanes_name(lanes, tally->name), &ok);
    }
    return ok;
}

static bool summarise(void *state, struct pp_summary *summary)
{
    const struct units *units = state;
    const struct pp_lanes *lanes = &units->setup.timeline->lanes;
    struct pp_unit_summary *out = pp_summary_allocate(summary, sizeof *out);
    if (!out || units->out_of_memory || units->row_numbers.out_of_memory || lanes->out_of_memory)
        return false;
    *out = (struct pp_unit_summary){
        .in_cycles = lanes->clock_hz,
        .first = lanes->first_cycles,
        .length = lanes->now.cycles - lanes->first_cycles,
        .units = pp_summary_allocate(summary, (lanes->count + 1) * sizeof *out->units),
        .spans = pp_summary_allocate(summary, (units->row_numbers.count + 1) * sizeof *out->spans),
        .series = pp_summary_allocate(summary, (lanes->count + 1) * sizeof *out->series),
    };
    if (!out->units || !out->spans || !out->series || !fill(out, units, summary))
        return false;
    qsort(out->units, out->unit_count, sizeof *out->units, compare_units);
    qsort(out->spans, out->span_count, sizeof *out->spans, compare_spans);
    qsort(out->series, out->series_count, sizeof *out->series, compare_series);
    summary->units = out;
    return !units->has_more_rows ||
           pp_summary_warn(summary, PP_WARN_MANY_NAMES,
                           "only the first %d pairs of a unit and a name have a row; the others count for "
                           "their units alone",
                           PP_MOST_SPAN_ROWS);
}

const struct pp_analysis pp_unit_analysis = {
    .wakes_on = pp_event_is_of_lanes,
    .size = sizeof(struct units),
    .release = clear,
    .dated = {.span = take_span},
    .clear = clear,
    .summarise = summarise,
};
