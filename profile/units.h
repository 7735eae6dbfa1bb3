/* units.h: what imported spans add up to. Lengths are in cycles, or in nanoseconds if there is no clock. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_MOST_SPAN_ROWS = 100000 /* Later pairs of a unit and a name count for the unit alone. */
};

struct pp_unit_row {
    const char *group, *name;
    unsigned lanes;
    uint64_t spans, instants, unpaired;
    uint64_t busy; /* With at least one span open. */
    double busy_share;
};

/* The spans and instants of one name on one unit. */
struct pp_span_row {
    const char *group, *unit, *name;
    uint64_t count; /* Whole spans, which alone are in the lengths. */
    uint64_t cut;   /* By the time range, or by damage. */
    uint64_t unpaired, instants;
    uint64_t total, own, least, most;
};

struct pp_series_row {
    const char *group, *name;
    uint64_t count;
    double least, most, last;
};

struct pp_unit_summary {
    bool in_cycles;
    uint64_t first, length;    /* From the first record to the last, within the time range. */
    struct pp_unit_row *units; /* By group and name. */
    size_t unit_count;
    struct pp_span_row *spans; /* Largest total first. */
    size_t span_count;
    struct pp_series_row *series; /* By group and name. */
    size_t series_count;
};

static inline double pp_span_row_mean(const struct pp_span_row *row)
{
    return row->count ? (double)row->total / (double)row->count : 0;
}
