#include "profile/core_profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/context.h"
#include "profile/recent.h"
#include "profile/summarise.h"

struct pp_core_profile {
    struct pp_ledger *ledger;
    struct pp_recent recent;
    struct pp_notes notes;
    struct pp_analyses analyses;
    struct pp_context_filter filter;
};

struct pp_core_profile *pp_core_profile_new(struct pp_symbols *symbols, unsigned core, uint64_t start_ns)
{
    struct pp_core_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->ledger = pp_ledger_new(symbols, &(struct pp_pace){0}, start_ns);
    profile->recent.now_ns = start_ns;
    pp_analyses_init(&profile->analyses, symbols, core);
    if (!profile->ledger) {
        free(profile);
        return NULL;
    }
    return profile;
}

void pp_core_profile_free(struct pp_core_profile *profile)
{
    if (!profile)
        return;
    pp_ledger_free(profile->ledger);
    pp_recent_free(&profile->recent);
    pp_notes_free(&profile->notes);
    pp_analyses_free(&profile->analyses);
    pp_context_filter_free(&profile->filter);
    free(profile);
}

void pp_core_profile_add(struct pp_core_profile *profile, const struct pp_batch *batch)
{
    uint64_t others_before = profile->ledger->other_events;
    pp_ledger_add(profile->ledger, batch, &profile->notes);
    bool only_samples = profile->ledger->other_events == others_before;
    pp_analyses_add(&profile->analyses, batch, only_samples);
    if (profile->filter.ledger || !only_samples)
        pp_context_filter_add(&profile->filter, batch);
    if (batch->timing != PP_TIMES_ABSENT)
        pp_recent_add(&profile->recent, batch);
}

size_t pp_core_profile_add_routine(struct pp_core_profile *profile, const struct pp_batch *batch)
{
    uint64_t others_before = profile->ledger->other_events;
    struct pp_batch routine = *batch;
    routine.count = pp_ledger_add_routine(profile->ledger, batch, batch->events->core);
    routine.end_ns = 0;
    bool only_samples = profile->ledger->other_events == others_before;
    pp_analyses_add_routine(&profile->analyses, &routine, only_samples);
    if (profile->filter.ledger)
        pp_context_filter_add(&profile->filter, &routine);
    if (batch->timing != PP_TIMES_ABSENT)
        pp_recent_add(&profile->recent, &routine);
    return routine.count;
}

void pp_core_profile_finish(struct pp_core_profile *profile)
{
    pp_analyses_finish(&profile->analyses);
}

void pp_core_profile_limit(struct pp_core_profile *profile, const struct pp_context *context)
{
    profile->ledger->out_of_memory |= !pp_context_filter_start(&profile->filter, context, profile->ledger);
}

void pp_core_profile_clear(struct pp_core_profile *profile)
{
    struct pp_ledger *old = profile->ledger;
    struct pp_ledger *fresh = pp_ledger_new(old->symbols, &old->pace, old->now_ns);
    if (!fresh) {
        old->out_of_memory = true;
        return;
    }
    fresh->timed = old->timed;
    profile->ledger = fresh;
    pp_ledger_free(old);
    pp_recent_clear(&profile->recent);
    pp_analyses_clear(&profile->analyses);
    pp_core_profile_limit(profile, &profile->filter.wanted);
}

static const char *keep_setting(struct pp_summary *summary, const struct pp_notes *notes,
                                enum pp_setting which)
{
    return notes->settings[which] ? pp_summary_keep(summary, notes->settings[which]) : "";
}

static bool add_method(struct pp_summary *summary, const struct pp_notes *notes)
{
    if (notes->settings[PP_SETTING_METHOD] && summary->samples.total)
        summary->method = keep_setting(summary, notes, PP_SETTING_METHOD);
    const char *event = keep_setting(summary, notes, PP_SETTING_SAMPLED_EVENT);
    if (!summary->method || !event)
        return false;
    char *name;
    summary->event_period = (uint32_t)strtoul(event, &name, 10);
    summary->sampled_event = name + strspn(name, " ");
    summary->by_blocks = strcmp(summary->method, "fifo") == 0;
    summary->load_unknown = summary->event_period || notes->warnings[PP_WARN_SLEEP_UNSEEN];
    if (summary->load_unknown)
        summary->load_history_count = 0;
    return true;
}

static bool add_settings(struct pp_summary *summary, const struct pp_notes *notes)
{
    summary->target = keep_setting(summary, notes, PP_SETTING_TARGET);
    summary->core = keep_setting(summary, notes, PP_SETTING_CORE);
    summary->probe = keep_setting(summary, notes, PP_SETTING_PROBE);
    summary->framing = keep_setting(summary, notes, PP_SETTING_FRAMING);
    summary->line = keep_setting(summary, notes, PP_SETTING_LINE);
    summary->input = keep_setting(summary, notes, PP_SETTING_INPUT);
    const char *baud = notes->settings[PP_SETTING_BAUD];
    if (baud && !pp_parse_u32(baud, &summary->baud))
        summary->baud = 0;
    return summary->target && summary->core && summary->probe && summary->framing && summary->line &&
           summary->input;
}

static void add_totals(struct pp_summary *summary, const struct pp_estimates *all_time)
{
    const struct pp_ledger *ledger = all_time->view->ledger;
    const struct pp_ledger_times *times = &all_time->view->times;
    const struct pp_tally *tally = &ledger->tallies[all_time->method];
    bool swo = all_time->method == PP_SAMPLER_SWO;
    summary->method = swo ? "swo" : tally->total ? "pcsr" : "";
    summary->clock_hz = ledger->pace.clock_hz;
    summary->period_cycles = swo ? ledger->pace.period_cycles : 0;
    summary->timed = ledger->timed;
    summary->duration_s = (double)(ledger->now_ns - ledger->start_ns) / 1e9;
    summary->start_s = (double)ledger->start_ns / 1e9;
    summary->gap_s = (double)times->gap_ns / 1e9;
    summary->open_gap = ledger->pace.open_gap;
    uint64_t sampled_ns = swo ? times->swo_ns : times->sampled_ns;
    summary->samples_per_s = sampled_ns ? (double)tally->total * 1e9 / (double)sampled_ns : 0;
    summary->samples = (struct pp_sample_counts){
        .total = tally->total,
        .sleep = tally->sleep,
        .polled = swo ? ledger->tallies[PP_SAMPLER_POLLING].total : 0,
        .damaged = ledger->damaged,
        .lost = ledger->lost_in_chip + ledger->lost_in_probe + ledger->lost_in_host,
        .lost_in_chip = ledger->lost_in_chip,
        .lost_in_probe = ledger->lost_in_probe,
    };
    summary->overflows = ledger->overflows;
    summary->halts = ledger->halts;
    summary->halted_s = (double)ledger->halted_us / 1e6;
    summary->longest_halt_s = (double)ledger->longest_halt_us / 1e6;
    summary->sleep = all_time->units[PP_UNIT_SLEEP].share;
}

static void add_load_history(struct pp_summary *summary, const struct pp_ledger *whole_run,
                             const struct pp_estimates *all_time)
{
    double weight_per_s = pp_pace_weight_per_s(&whole_run->pace) * (1 - all_time->lost_fraction);
    pp_load_history_read(&whole_run->load, whole_run->now_ns - whole_run->start_ns, weight_per_s,
                         all_time->units[PP_UNIT_SLEEP].from_polling, summary);
}

static bool add_hotspots(struct pp_summary *summary, const struct pp_core_profile *profile,
                         const struct pp_estimates *shown, const struct pp_estimates *all_time)
{
    return pp_summary_add_rows(summary, shown, &profile->notes.regions) &&
           pp_summary_add_warnings(summary, shown, all_time, &profile->notes);
}

static bool add_hotspots_in_context(struct pp_summary *summary, struct pp_core_profile *profile,
                                    const struct pp_estimates *all_time)
{
    struct pp_ledger_view view;
    struct pp_estimates shown = {0};
    pp_context_filter_describe(&profile->filter, profile->ledger, summary);
    bool ok = pp_ledger_view_open(&view, profile->filter.ledger) &&
              pp_estimates_make(&shown, &view, summary->options.awake) &&
              add_hotspots(summary, profile, &shown, all_time) &&
              pp_context_filter_warn(&profile->filter, all_time->aliased, summary);
    pp_estimates_free(&shown);
    pp_ledger_view_close(&view);
    return ok;
}

static bool fill(struct pp_summary *summary, struct pp_core_profile *profile, const struct pp_ledger *ledger)
{
    struct pp_ledger_view view;
    struct pp_estimates all_time = {0}, awake = {0};
    const struct pp_estimates *shown = summary->options.awake ? &awake : &all_time;
    bool ok = pp_ledger_view_open(&view, ledger) && pp_estimates_make(&all_time, &view, false) &&
              (!summary->options.awake || pp_estimates_make(&awake, &view, true));
    if (ok) {
        add_totals(summary, &all_time);
        add_load_history(summary, profile->ledger, &all_time);
    }
    ok = ok && add_settings(summary, &profile->notes) && add_method(summary, &profile->notes) &&
         (profile->filter.ledger ? add_hotspots_in_context(summary, profile, &all_time)
                                 : add_hotspots(summary, profile, shown, &all_time)) &&
         pp_analyses_summarise(&profile->analyses, summary);
    pp_estimates_free(&all_time);
    pp_estimates_free(&awake);
    pp_ledger_view_close(&view);
    return ok;
}

struct pp_summary *pp_core_profile_summarise(struct pp_core_profile *profile,
                                             const struct pp_summary_options *options, pp_error *err)
{
    struct pp_summary *summary = calloc(1, sizeof *summary);
    bool use_recent = options->recent && !profile->filter.ledger && profile->ledger->timed;
    struct pp_ledger *recent =
        use_recent ? pp_recent_count(&profile->recent, profile->ledger->symbols) : NULL;
    const struct pp_ledger *ledger = use_recent ? recent : profile->ledger;
    if (summary) {
        summary->options = *options;
        summary->options.recent &= !profile->filter.ledger;
    }
    bool ok = summary && ledger && fill(summary, profile, ledger);
    pp_ledger_free(recent);
    if (ok)
        return summary;
    pp_summary_free(summary);
    pp_fail_memory(err);
    return NULL;
}
