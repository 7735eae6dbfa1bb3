/* quality.c: whether a run and its baseline are good enough to be judged. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/warning.h"
#include "profile/gate/judge.h"

static const struct pp_rule USUAL_MIN_SAMPLES = {
    .kind = PP_RULE_MIN_SAMPLES, .subject = PP_SUBJECT_QUALITY, .key = "min_samples", .limit = 1000};

struct side {
    const char *name;
    const struct pp_summary *summary; /* NULL if no rule needs it. */
    bool *is_unfit;
};

static struct pp_ruling *add_fault(struct pp_judge *judge, const struct side *side, const char *what)
{
    struct pp_ruling fault = {.subject = PP_SUBJECT_QUALITY};
    snprintf(fault.title.text, sizeof fault.title.text, "%s (%s)", side->name, what);
    *side->is_unfit = true;
    return pp_judge_add_ruling(judge, fault);
}

static void rule_on_warnings(struct pp_judge *judge, const struct side *side)
{
    static const enum pp_warning FAULTS[] = {PP_WARN_ELF_MISMATCH, PP_WARN_RUN_FAILED, PP_WARN_TRUNCATED,
                                             PP_WARN_RECORDING_DAMAGED};
    for (size_t i = 0; i < PP_COUNT(FAULTS); i++) {
        const char *message = NULL;
        for (const struct pp_summary *core = side->summary; core && !message; core = core->next_core)
            message = pp_summary_find_warning(core, FAULTS[i]);
        struct pp_ruling *ruling = message ? add_fault(judge, side, pp_warning_name(FAULTS[i])) : NULL;
        if (ruling)
            pp_ruling_find(ruling, PP_UNJUDGED, "%s", message);
    }
}

static void rule_on_targets(struct pp_judge *judge, const struct side *baseline)
{
    const char *now = judge->inputs->run->target, *then = baseline->summary ? baseline->summary->target : "";
    struct pp_ruling *ruling =
        *now && *then && strcmp(now, then) != 0 ? add_fault(judge, baseline, "another chip") : NULL;
    if (ruling)
        pp_ruling_find(ruling, PP_UNJUDGED, "it ran on %s, and the run on %s", then, now);
}

static bool has_enough_samples(struct pp_ruling *ruling, const struct pp_rule *rule, const char *who,
                               const struct pp_summary *core)
{
    bool enough = (double)core->samples.total >= rule->limit;
    pp_ruling_find(ruling, enough ? PP_WITHIN : PP_UNJUDGED, "%s has %" PRIu64 " samples%s", who,
                   core->samples.total, enough ? "" : ", which is too few; record for longer");
    return enough;
}

static bool has_lost_few(struct pp_ruling *ruling, const struct pp_rule *rule, const char *who,
                         const struct pp_summary *core)
{
    /* What SWO lost does not touch shares that come from polling. */
    bool is_polled = strcmp(core->method, "pcsr") == 0;
    if (!is_polled && core->overflows && !core->samples.lost && !core->period_cycles) {
        pp_ruling_find(ruling, PP_UNJUDGED,
                       "%s has %" PRIu64 " overflows, and does not say how much each lost", who,
                       core->overflows);
        return false;
    }
    double lost = is_polled ? 0 : (double)(core->samples.lost + core->samples.damaged);
    double fraction = lost > 0 ? lost / (lost + (double)core->samples.total) : 0;
    bool few = fraction <= rule->limit;
    pp_ruling_find(ruling, few ? PP_WITHIN : PP_UNJUDGED, "%s lost %s of its samples%s", who,
                   pp_amount_phrase(PP_ASPECT_SHARE, fraction).text,
                   few ? "" : ", which is too many; raise --baud or lower --rate");
    return few;
}

static void rule_on_quality(struct pp_judge *judge, const struct pp_rule *rule, const struct side sides[2])
{
    struct pp_ruling *ruling = pp_judge_add_ruling(
        judge,
        (struct pp_ruling){.title = pp_rule_title(rule), .subject = rule->subject, .line = rule->line});
    for (const struct side *side = sides; ruling && side < sides + 2; side++) {
        for (const struct pp_summary *core = side->summary; core; core = core->next_core) {
            char who[48];
            if (side->summary->next_core)
                snprintf(who, sizeof who, "core %u of %s", core->core_index, side->name);
            else
                snprintf(who, sizeof who, "%s", side->name);
            *side->is_unfit |= !(rule->kind == PP_RULE_MIN_SAMPLES ? has_enough_samples
                                                                   : has_lost_few)(ruling, rule, who, core);
        }
    }
}

static bool has_too_few_samples(const struct pp_summary *summary)
{
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        if ((double)core->samples.total < USUAL_MIN_SAMPLES.limit)
            return true;
    return false;
}

void pp_judge_quality(struct pp_judge *judge)
{
    const struct pp_budget *budget = judge->inputs->budget;
    const struct pp_rule *end = budget->rules + budget->count;
    bool compares = false, needs_samples = false, sets_samples = false;
    for (const struct pp_rule *rule = budget->rules; rule < end; rule++) {
        compares |= rule->kind == PP_RULE_INCREASE;
        needs_samples |= rule->subject == PP_SUBJECT_CPU || rule->subject == PP_SUBJECT_FUNCTION;
        sets_samples |= rule->kind == PP_RULE_MIN_SAMPLES;
    }
    const struct side sides[2] = {
        {"the run", judge->inputs->run, &judge->run_is_unfit},
        {"the baseline", compares ? judge->inputs->baseline : NULL, &judge->baseline_is_unfit},
    };
    rule_on_warnings(judge, &sides[0]);
    rule_on_warnings(judge, &sides[1]);
    rule_on_targets(judge, &sides[1]);
    if (needs_samples && !sets_samples &&
        (has_too_few_samples(sides[0].summary) || has_too_few_samples(sides[1].summary)))
        rule_on_quality(judge, &USUAL_MIN_SAMPLES, sides);
    for (const struct pp_rule *rule = budget->rules; rule < end; rule++) {
        if (rule->kind == PP_RULE_MAX_MARGIN)
            judge->most_margin = rule->limit;
        else if (rule->subject == PP_SUBJECT_QUALITY)
            rule_on_quality(judge, rule, sides);
    }
}
