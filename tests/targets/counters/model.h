/* model.h: the real scheduler and profile on an ideal engine, in modelled time. */
#pragma once
#include "profile/summary.h"
#include "targets/counters/engine.h"
#include "tests/test.h"

struct model {
    const char *table, *events;
    struct rate {
        const char *event; /* Its label. */
        double per_s;
    } rates[16]; /* Any other event comes 1,000 times a second for each unit of its number. */
    unsigned units, counters;
    double seconds, interval_s;
    double faster_from_s; /* Then every rate doubles; 0 for never. A second unit has half the rates. */
    double tampered_at_s;
    bool halts;
    const char *between;
    struct pp_count_options options;

    unsigned exchanges;
    pp_error error;
};

/* NULL, with `error` set, if the run is refused. The caller frees the summary. */
struct pp_summary *model_run(struct model *model);

const struct pp_count *count_of(const struct pp_summary *summary, unsigned core, const char *event);
double metric_of(const struct pp_summary *summary, const char *name);

void assert_reported(const struct pp_summary *summary, const char *format, const char *wanted);
