/* counts.h: the hardware counters' part of each report. */
#pragma once
#include "base/buffer.h"
#include "profile/counts/summary.h"

struct json_t;

/* The summary's intervals from the run's `first` on. The first of all brings the headings. */
void pp_counts_write_intervals(const struct pp_count_summary *counts, size_t first, struct pp_buffer *out);
void pp_counts_write_csv_intervals(const struct pp_count_summary *counts, size_t first,
                                   struct pp_buffer *out);

/* Lines for the head of the text report: the clock and the gate. */
void pp_counts_write_set_up(const struct pp_count_summary *counts, struct pp_buffer *out);

/* Totals, metrics, advice, energy and alarms. */
void pp_counts_write_totals(const struct pp_count_summary *counts, struct pp_buffer *out);

/* False if memory ran out. */
bool pp_counts_add_json(const struct pp_count_summary *counts, struct json_t *root);
