/* exceptions.h: what exception trace says of each handler. docs/interrupts.md has the method. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In cycles. */
struct pp_durations {
    uint64_t exact; /* How many runs the extremes and the percentile are of. They are 0 if none. */
    uint64_t least, p99, most;
    double mean;      /* Negative if no run was timed. */
    bool approximate; /* Most runs were inexact, so the mean is of those too. */
};

/* From one entry to the next, in cycles, where both were timed exactly and nothing was lost between. */
struct pp_periods {
    uint64_t count, least, most;
    double mean, jitter; /* The latter is the standard deviation. */
};

/* Half a figure's 95% interval, as a fraction of it, from its spread over the run. May be INFINITY. */
struct pp_handler_error {
    double fraction, freedom;
};

struct pp_handler_row {
    unsigned number;
    char exception[16]; /* "SysTick", "IRQ 28" */
    const char *name;   /* The function in its vector; else the same as `exception`. */
    uint64_t count;     /* Of entries. */
    uint64_t inexact;   /* Runs that are over, and whose total is not known exactly. */
    unsigned deepest;   /* 1 if it never interrupted another handler. */
    double per_s;       /* Negative if unknown, as is the share. */
    double share;       /* Of the time, by its own cycles. */
    struct pp_durations own, total;
    struct pp_periods period;
    struct pp_handler_error rate_error, share_error, mean_error; /* The last is of the total cycles. */
};

struct pp_exception_summary {
    struct pp_handler_row *handlers; /* Largest share first. */
    size_t count;
    double share;    /* Of them all; negative if unknown. */
    uint64_t breaks; /* Places where packets were lost. If there are any, the counts are lower bounds. */
};
