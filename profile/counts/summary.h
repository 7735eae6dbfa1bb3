/* summary.h: what the hardware counters found, as plain data. It owns its arrays and texts. */
#pragma once
#include <stdint.h>

#include "base/formula.h"

/* In milliwatts; negative if not given. */
struct pp_power {
    bool given;
    double active_mw, stall_mw, sleep_mw;
};

/* Zero is every field's default. */
struct pp_count_options {
    const char *const *alarms; /* "NAME>LIMIT"; ended by NULL. May be NULL. */
    struct pp_power power;
    size_t first_interval;   /* Those before it are left out, and so are not checked against the alarms. */
    size_t latest_intervals; /* No more than so many; 0 for all. */
};

enum {
    PP_COUNT_NAME_SIZE = 160,
    PP_COUNT_TEXT_SIZE = 256,
};

/* One event on one unit. */
struct pp_counter {
    char event[PP_COUNT_NAME_SIZE];     /* "loads:u" */
    char spellings[PP_COUNT_TEXT_SIZE]; /* What the user called it, with blanks between. */
    char sum[PP_COUNT_TEXT_SIZE];       /* The formula of one that is worked out from others; else "". */
    char note[PP_COUNT_TEXT_SIZE];      /* Why it is not counted, or why it stays at 0. */
    unsigned core;                      /* Its unit. */
    uint32_t step;                      /* Its readings are multiples of this. */
    enum pp_counter_role {
        PP_COUNTER_SHOWN,
        PP_COUNTER_HIDDEN, /* Not asked for: sums, metrics or the clock need it. */
        PP_COUNTER_PASSES, /* Of --between. */
    } role;
    /* Half the 95% interval of its count a second, from its spread over the run; may be INFINITY. */
    double rate_error, rate_freedom;
};

/* A metric on one unit. Events with the same filters give one each, like "ipc:u". */
struct pp_metric {
    char name[PP_COUNT_NAME_SIZE];
    char title[PP_COUNT_TEXT_SIZE], unit[PP_COUNT_TEXT_SIZE], advice[PP_COUNT_TEXT_SIZE];
    char formula[PP_COUNT_TEXT_SIZE], cost[PP_COUNT_TEXT_SIZE];
    unsigned core;
};

struct pp_count {
    bool counted;   /* If not, the rest says nothing. */
    uint64_t count; /* Scaled to the whole time. */
    uint64_t raw;   /* As the hardware counted it. */
    double counted_fraction;
    enum pp_bound bound;
    bool has_per_pass;
    double per_pass;
};

struct pp_metric_value {
    bool known;
    struct pp_quantity quantity; /* One whose unit is % is a fraction here. */
    double cost;                 /* The share of the time that it is thought to cost; 0 if none. */
};

/* The whole run, or one interval. */
struct pp_count_period {
    double start_s, end_s;
    struct pp_count *counts;         /* By counter. */
    struct pp_metric_value *metrics; /* By metric. */
    double *counting_s;              /* By unit: how long it counted, which leaves out stops. */
};

struct pp_count_unit {
    char name[32];                         /* "" if the unit has no counters. */
    double least_hz, mean_hz, greatest_hz; /* Of its clock; 0 if that was not measured. */
    struct pp_energy {
        bool known;
        struct pp_quantity mean_mw;
        double joules;
        const char *note; /* What the estimate lacks; NULL if nothing. */
    } energy;
};

struct pp_alarm {
    char text[PP_COUNT_TEXT_SIZE];
    size_t within, over, undecided; /* Intervals. A run without any is one. */
};

/* One value that an alarm flags. */
struct pp_breach {
    size_t alarm;
    const struct pp_count_period *period;
    unsigned core;
    double value;
};

struct pp_count_summary {
    char gate[PP_COUNT_TEXT_SIZE]; /* "between START,END", "while VAR=VALUE" or "". */
    struct pp_count_unit units[8]; /* By core. */
    size_t unit_count;
    struct pp_counter *counters; /* By unit, and then as they were asked for. None if nothing was counted. */
    struct pp_metric *metrics;   /* Those that the events allow. */
    size_t counter_count, metric_count;

    struct pp_count_period total;
    struct pp_count_period *intervals;
    size_t interval_count;
    size_t first_interval;      /* The number of intervals[0] in the run. */
    size_t forgotten_intervals; /* The oldest of a very long run. */

    size_t *advice; /* Metrics, the costliest first. */
    size_t advice_count;
    struct pp_alarm *alarms;
    struct pp_breach *breaches; /* In time order. */
    size_t alarm_count, breach_count;
};

void pp_count_summary_free(struct pp_count_summary *summary);

/* Whether any counter has a count. */
bool pp_count_summary_has_counts(const struct pp_count_summary *summary);

/* The index of a counter or metric by its name; SIZE_MAX if that unit has none. */
size_t pp_count_summary_counter(const struct pp_count_summary *summary, unsigned core, const char *event);
size_t pp_count_summary_metric(const struct pp_count_summary *summary, unsigned core, const char *name);

/* The units that have counters. */
size_t pp_count_summary_units_in_use(const struct pp_count_summary *summary);
