/* figures.h: counts and metrics as every view writes them. A bound has >=, <= or ~ before it. */
#pragma once
#include "profile/counts/summary.h"

struct pp_count_figure {
    char text[48];
};

/* "1,234,567", or "not counted". */
struct pp_count_figure pp_count_figure(const struct pp_count *count);

/* Whole and grouped from 1,000 up, and else to four digits. */
struct pp_count_figure pp_quantity_figure(struct pp_quantity quantity);

/* "12.5%", or "0.5" for any other unit; "unknown" if it has no value. */
struct pp_count_figure pp_metric_figure(const struct pp_metric *metric, const struct pp_metric_value *value);

/* The words that follow a metric's figure. */
const char *pp_metric_unit(const struct pp_metric *metric);

/* "at_least", "at_most", "roughly", or "" for an exact value. */
const char *pp_bound_name(enum pp_bound bound);
