/* counts.h: the hardware counters' part of each report. */
#pragma once
#include "base/buffer.h"
#include "profile/summary.h"

/* The summary's intervals from the run's `first` on. The first of all brings the headings. */
void pp_counts_write_intervals(const struct pp_count_summary *counts, size_t first, struct pp_buffer *out);
void pp_counts_write_csv_intervals(const struct pp_count_summary *counts, size_t first,
                                   struct pp_buffer *out);

/* The intervals that are still to be written, and the totals. */
void pp_counts_write_csv(const struct pp_summary *summary, struct pp_buffer *out);

/* A cell that a spreadsheet will take for text, and then `end`. */
void pp_csv_write_text(const char *text, char end, struct pp_buffer *out);

/* Lines for the head of the text report: the clock and the gate. */
void pp_counts_write_set_up(const struct pp_count_summary *counts, struct pp_buffer *out);

/* Totals, metrics, advice, energy and alarms. */
void pp_counts_write_totals(const struct pp_count_summary *counts, struct pp_buffer *out);
