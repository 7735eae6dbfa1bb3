/* profile.h: counts events, and turns the counts into shares with intervals. For one thread at a time.
 * Its memory follows the number of distinct addresses, not the length of the run. */
#pragma once
#include "base/event.h"
#include "profile/summary.h"

struct pp_profile;

/* `symbols` must outlive the profile and its summaries. Restored functions may be added to it between
 * batches, before the batch that first samples them. NULL if memory ran out. */
struct pp_profile *pp_profile_new(struct pp_symbols *symbols);
void pp_profile_free(struct pp_profile *profile);

void pp_profile_add(struct pp_profile *profile, const struct pp_batch *batch);

/* The input has ended. */
void pp_profile_finish(struct pp_profile *profile);

/* From now the hotspots count only the samples of this context. The rest of the profile is not affected. */
void pp_profile_limit(struct pp_profile *profile, const struct pp_context *context);

/* Forgets the samples so far, and keeps the settings and the source's warnings. */
void pp_profile_clear(struct pp_profile *profile);

/* From now summaries are of this core alone. False if it has had no events. */
bool pp_profile_choose_core(struct pp_profile *profile, uint32_t core);

/* The summary of the first core that has had events, which leads to the others'. The caller frees it. */
struct pp_summary *pp_profile_summarise(struct pp_profile *profile, const struct pp_summary_options *options,
                                        pp_error *err);
