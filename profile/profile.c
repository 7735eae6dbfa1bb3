/* profile.c: deals events out to a profile for each core. */
#include "profile/profile.h"

#include <stdlib.h>

#include "base/event_list.h"
#include "base/warning.h"
#include "profile/core_profile.h"
#include "profile/counts/tally.h"
#include "profile/notes.h"

enum {
    MOST_COMMON_NOTES = 1024
};

struct pp_profile {
    struct pp_symbols *symbols;
    struct pp_core_profile *cores[PP_PROFILE_CORES]; /* The first always exists. */
    uint32_t seen;                                   /* A bit for each core that has had events of its own. */
    uint32_t wanted;                                 /* The same, for those to summarise. */
    struct pp_event_list common_notes;               /* For cores that are first seen later. */
    struct pp_context context;
    struct pp_count_tally *counts;
    uint64_t start_ns, now_ns;
    bool unrecorded, out_of_memory;
};

struct pp_profile *pp_profile_new(struct pp_symbols *symbols)
{
    struct pp_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    *profile = (struct pp_profile){
        .symbols = symbols, .cores = {pp_core_profile_new(symbols, 0, 0)}, .wanted = UINT32_MAX};
    profile->counts = pp_count_tally_new();
    if (profile->cores[0] && profile->counts)
        return profile;
    pp_profile_free(profile);
    return NULL;
}

void pp_profile_free(struct pp_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        pp_core_profile_free(profile->cores[i]);
    pp_count_tally_free(profile->counts);
    pp_event_list_free(&profile->common_notes);
    free(profile);
}

/* What is true of the chip, the link or the file, whichever core the event names. */
static bool concerns_every_core(const struct pp_profile *profile, const struct pp_event *event)
{
    unsigned detail = event->detail;
    switch (event->kind) {
    case PP_EVENT_REGION:
        return true;
    case PP_EVENT_SETTING:
        return detail == PP_SETTING_TARGET || detail == PP_SETTING_PROBE || detail == PP_SETTING_INPUT;
    case PP_EVENT_WARNING:
        return detail == PP_WARN_RUN_FAILED || detail == PP_WARN_TRUNCATED ||
               detail == PP_WARN_RECORDING_DAMAGED;
    case PP_EVENT_GAP_BEGIN:
        return detail == PP_GAP_NOT_RECORDED;
    case PP_EVENT_GAP_END:
        return profile->unrecorded;
    default:
        return false;
    }
}

static void give_to_every_core(struct pp_profile *profile, const struct pp_batch *part)
{
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (profile->cores[i])
            pp_core_profile_add(profile->cores[i], part);
}

static void take_common(struct pp_profile *profile, const struct pp_batch *part)
{
    if (!pp_event_has_text(part->events))
        profile->unrecorded = part->events->kind == PP_EVENT_GAP_BEGIN;
    else if (profile->common_notes.count < MOST_COMMON_NOTES)
        pp_event_list_add_batch(&profile->common_notes, part);
    give_to_every_core(profile, part);
}

static void give_to_core(struct pp_profile *profile, unsigned core, const struct pp_batch *part)
{
    if (core >= PP_PROFILE_CORES)
        return;
    if (!profile->cores[core]) {
        profile->cores[core] = pp_core_profile_new(profile->symbols, core, profile->start_ns);
        profile->out_of_memory |= !profile->cores[core];
        if (!profile->cores[core])
            return;
        pp_core_profile_limit(profile->cores[core], &profile->context);
        struct pp_batch notes = pp_event_list_batch(&profile->common_notes, PP_TIMES_ABSENT, 0);
        pp_core_profile_add(profile->cores[core], &notes);
    }
    /* The host's own losses name no core. */
    if (part->count > 1 || part->events->kind != PP_EVENT_LOST || part->events->detail != PP_LOST_IN_HOST)
        profile->seen |= 1U << core;
    pp_core_profile_add(profile->cores[core], part);
}

static void deal_out(struct pp_profile *profile, const struct pp_batch *batch)
{
    struct pp_batch part = *batch;
    part.end_ns = 0;
    for (size_t first = 0; first < batch->count; first += part.count) {
        part.events = batch->events + first;
        part.count = 1;
        if (pp_event_is_of_counters(part.events))
            continue;
        if (concerns_every_core(profile, part.events)) {
            take_common(profile, &part);
            continue;
        }
        for (const struct pp_event *next = part.events + 1;
             first + part.count < batch->count && next->core == part.events->core &&
             (pp_event_is_sample(next) || !concerns_every_core(profile, next));
             next++)
            part.count++;
        give_to_core(profile, part.events->core, &part);
    }
    give_to_every_core(profile, &(struct pp_batch){.timing = batch->timing, .end_ns = batch->end_ns});
}

void pp_profile_add(struct pp_profile *profile, const struct pp_batch *batch)
{
    struct pp_batch rest = *batch;
    unsigned core = batch->count ? batch->events->core : PP_PROFILE_CORES;
    if (core < PP_PROFILE_CORES && profile->seen >> core & 1) {
        size_t taken = pp_core_profile_add_routine(profile->cores[core], batch);
        rest.events += taken;
        rest.count -= taken;
    }
    deal_out(profile, &rest);
    pp_count_tally_add(profile->counts, &rest);
    if (batch->timing != PP_TIMES_ABSENT)
        profile->now_ns = batch->end_ns;
}

void pp_profile_finish(struct pp_profile *profile)
{
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (profile->cores[i])
            pp_core_profile_finish(profile->cores[i]);
}

void pp_profile_limit(struct pp_profile *profile, const struct pp_context *context)
{
    profile->context = *context;
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (profile->cores[i])
            pp_core_profile_limit(profile->cores[i], context);
}

void pp_profile_clear(struct pp_profile *profile)
{
    profile->start_ns = profile->now_ns;
    pp_count_tally_clear(profile->counts);
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (profile->cores[i])
            pp_core_profile_clear(profile->cores[i]);
}

static uint32_t listed_cores(const struct pp_profile *profile)
{
    return profile->seen ? profile->seen : 1;
}

bool pp_profile_choose_core(struct pp_profile *profile, uint32_t core)
{
    if (core >= PP_PROFILE_CORES || !(listed_cores(profile) >> core & 1))
        return false;
    profile->wanted = 1U << core;
    return true;
}

struct pp_summary *pp_profile_summarise(struct pp_profile *profile, const struct pp_summary_options *options,
                                        pp_error *err)
{
    struct pp_summary *first = NULL;
    bool ok = !profile->out_of_memory || pp_fail_memory(err);
    for (unsigned core = PP_PROFILE_CORES; ok && core-- > 0;) {
        if (!((listed_cores(profile) & profile->wanted) >> core & 1))
            continue;
        struct pp_summary *summary = pp_core_profile_summarise(profile->cores[core], options, err);
        ok = summary;
        if (ok) {
            summary->core_index = core;
            summary->next_core = first;
            first = summary;
        }
    }
    if (ok && first) {
        double sleep_share = first->samples.total && !first->next_core ? first->sleep.value : -1;
        ok = pp_count_tally_summarise(profile->counts, &options->counts, sleep_share, &first->counts) ||
             pp_fail_memory(err);
        if (first->counts.forgotten_intervals && first->warning_count < PP_MAX_WARNINGS)
            first->warnings[first->warning_count++] = (struct pp_summary_warning){
                PP_WARN_TRUNCATED,
                "The run has too many intervals to keep, so the oldest are left out, and no alarm "
                "covers them. The totals are whole. Use a longer --interval."};
    }
    if (ok)
        return first;
    pp_summary_free(first);
    return NULL;
}
