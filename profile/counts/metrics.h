/* metrics.h: from counts to sums, metrics and advice. Each call that returns false has run out of memory. */
#pragma once
#include "profile/counts/summary.h"

/* Lists, for each unit, those of the `defined` metrics whose events it has. */
bool pp_metrics_choose(struct pp_count_summary *summary, const struct pp_metric *defined, size_t count);

/* Fills in the period's sums and metrics from its other counts. */
void pp_metrics_work_out(const struct pp_count_summary *summary, struct pp_count_period *period);

bool pp_metrics_rank(struct pp_count_summary *summary);
