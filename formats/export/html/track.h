/* track.h: one core's samples for the timeline: each by itself or, in a long run, counted by function in
 * bins.
 *
 * An entry is packed as the time since the one before, then its site times two, plus one if a count follows.
 */
#pragma once
#include "formats/export/html/page.h"

struct pp_track;

/* `run_samples` is of all the cores together, and `length` is that of the axis. NULL if memory ran out. */
struct pp_track *pp_track_new(const struct pp_symbols *symbols, const struct pp_summary *core,
                              uint64_t run_samples, uint64_t length);
void pp_track_free(struct pp_track *track);

/* `at` never goes back. */
void pp_track_add(struct pp_track *track, uint64_t at, const struct pp_sample *sample);

void pp_track_put(struct pp_track *track, struct writer *w, json_t *object);
