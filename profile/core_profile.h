/* core_profile.h: the profile of one core. Each function is as its namesake in profile.h. */
#pragma once
#include "base/event.h"
#include "profile/summary.h"

struct pp_core_profile;

struct pp_core_profile *pp_core_profile_new(struct pp_symbols *symbols, unsigned core, uint64_t start_ns);
void pp_core_profile_free(struct pp_core_profile *profile);
void pp_core_profile_add(struct pp_core_profile *profile, const struct pp_batch *batch);
/* Takes the routine events of one core that the batch begins with, in one pass. Returns their number. */
size_t pp_core_profile_add_routine(struct pp_core_profile *profile, const struct pp_batch *batch);
void pp_core_profile_finish(struct pp_core_profile *profile);
void pp_core_profile_clear(struct pp_core_profile *profile);
void pp_core_profile_limit(struct pp_core_profile *profile, const struct pp_context *context);
struct pp_summary *pp_core_profile_summarise(struct pp_core_profile *profile,
                                             const struct pp_summary_options *options, pp_error *err);
