/* tally.h: adds up the events of hardware counters, for the run and for each interval. */
#pragma once
#include "base/event.h"
#include "profile/counts/summary.h"

struct pp_count_tally;

/* NULL if memory ran out. */
struct pp_count_tally *pp_count_tally_new(void);
void pp_count_tally_free(struct pp_count_tally *tally);

void pp_count_tally_add(struct pp_count_tally *tally, const struct pp_batch *batch);

/* Forgets the counts, and keeps what is being counted. */
void pp_count_tally_clear(struct pp_count_tally *tally);

/* `summary` comes zeroed, and must be freed even if memory ran out. `sleep_share` is that of the PC samples,
 * or negative. */
bool pp_count_tally_summarise(const struct pp_count_tally *tally, const struct pp_count_options *options,
                              double sleep_share, struct pp_count_summary *summary);
