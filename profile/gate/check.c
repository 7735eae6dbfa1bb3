#include "profile/gate/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/gate/judge.h"
#include "profile/gate/pattern.h"

/* Ten seconds through a probe that reads singly can leave a large share with over half of this. */
static const double USUAL_MOST_MARGIN = 0.1;
/* Nor may sampling error hide an excess of more than this fraction of what is allowed. */
static const double MOST_RELATIVE_MARGIN = 0.5;

static const char *const NOT_CAPTURED[PP_SUBJECTS] = {
    [PP_SUBJECT_CPU] = "has no PC samples",
    [PP_SUBJECT_FUNCTION] = "has no samples in named functions; record with the ELF",
    [PP_SUBJECT_EXCEPTION] = "has no exception trace; record with --exceptions, over SWO",
    [PP_SUBJECT_TASK] = "has no tasks; record with --tasks",
    [PP_SUBJECT_COUNTER] = "has no counts; record with -e EVENT",
};

struct pp_ruling *pp_judge_add_ruling(struct pp_judge *judge, struct pp_ruling ruling)
{
    struct pp_check *check = judge->check;
    if (!PP_RESERVE(check->rulings, check->capacity, check->count + 1)) {
        judge->out_of_memory = true;
        return NULL;
    }
    check->rulings[check->count] = ruling;
    return &check->rulings[check->count++];
}

void pp_ruling_find(struct pp_ruling *ruling, enum pp_outcome outcome, const char *format, ...)
{
    ruling->outcome = PP_MAX(ruling->outcome, outcome);
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(&ruling->findings, format, arguments);
    va_end(arguments);
    pp_buffer_append(&ruling->findings, "\n", 1);
}

static bool applies(const struct pp_rule *rule, const struct pp_reading *reading, bool any_case)
{
    return reading->subject == rule->subject && reading->aspect == rule->aspect &&
           pp_pattern_fits(rule->pattern, reading, any_case);
}

static bool is_in_elf(const struct pp_judge *judge, const struct pp_rule *rule, bool any_case)
{
    const struct pp_symbols *symbols = judge->inputs->symbols;
    for (size_t i = 0; i < pp_symbols_function_count(symbols); i++)
        if (pp_pattern_fits_function(rule->pattern, pp_symbols_function(symbols, i)->name, any_case))
            return true;
    return false;
}

static size_t count_subjects(const struct pp_judge *judge, const struct pp_rule *rule, bool any_case)
{
    size_t count = 0;
    for (size_t i = 0; i < judge->run.count; i++)
        count += applies(rule, &judge->run.items[i], any_case);
    return count;
}

/* Letter case is set aside only when nothing has the name as it was typed. */
static bool needs_any_case(const struct pp_judge *judge, const struct pp_rule *rule)
{
    return !count_subjects(judge, rule, false) &&
           !(rule->subject == PP_SUBJECT_FUNCTION && is_in_elf(judge, rule, false));
}

static struct pp_phrase suggestion_for(const struct pp_judge *judge, const struct pp_rule *rule)
{
    struct pp_nearest nearest = {0};
    for (size_t i = 0; i < judge->run.count; i++)
        if (judge->run.items[i].subject == rule->subject)
            pp_nearest_consider(&nearest, rule->pattern, judge->run.items[i].name);
    struct pp_phrase phrase = {""};
    if (nearest.name[0] && pp_name_distance(rule->pattern, nearest.name) <= 1 + strlen(rule->pattern) / 3)
        snprintf(phrase.text, sizeof phrase.text, "; did you mean %s?", nearest.name);
    return phrase;
}

static void rule_on_absence(const struct pp_judge *judge, const struct pp_rule *rule,
                            struct pp_ruling *ruling)
{
    static const char *const ABSENT[PP_SUBJECTS] = {
        [PP_SUBJECT_FUNCTION] = "the ELF has no such function, so it may be renamed or inlined",
        [PP_SUBJECT_EXCEPTION] = "no such handler ran",
        [PP_SUBJECT_TASK] = "no such task was seen",
        [PP_SUBJECT_COUNTER] = "no such event was counted",
    };
    bool is_function = rule->subject == PP_SUBJECT_FUNCTION;
    if (is_function && is_in_elf(judge, rule, true))
        pp_ruling_find(ruling, PP_WITHIN, "it is in the ELF, and no sample fell in it");
    else
        pp_ruling_find(ruling, PP_UNJUDGED, "%s%s",
                       is_function && !pp_symbols_elf_count(judge->inputs->symbols)
                           ? "no such function was sampled, and only --elf can show that the firmware has one"
                           : ABSENT[rule->subject],
                       suggestion_for(judge, rule).text);
}

/* One subject against one rule. */
struct trial {
    const struct pp_reading *reading;
    struct pp_reading before;
    struct pp_range range; /* Of the reading, or of its change. */
    double limit;          /* In the same unit. */
    enum pp_outcome outcome;
    const char *doubt;
};

static double most_margin(const struct pp_judge *judge, const struct pp_rule *rule, const struct trial *trial)
{
    bool is_share = rule->aspect == PP_ASPECT_SHARE;
    if (rule->kind == PP_RULE_INCREASE)
        return is_share ? judge->most_margin
                        : MOST_RELATIVE_MARGIN * (trial->before.measure.value + trial->limit);
    return fmin(is_share ? judge->most_margin : INFINITY, MOST_RELATIVE_MARGIN * trial->limit);
}

static void decide(const struct pp_judge *judge, const struct pp_rule *rule, struct trial *trial)
{
    struct pp_range range = trial->range;
    bool is_forbidden = rule->kind == PP_RULE_LIMIT && trial->limit == 0;
    if (range.low > trial->limit || (is_forbidden && range.value > 0)) {
        trial->outcome = PP_OVER;
    } else if (range.high > trial->limit &&
               (trial->doubt || range.value - range.low > most_margin(judge, rule, trial))) {
        trial->outcome = PP_UNJUDGED;
        if (!trial->doubt)
            trial->doubt = "the interval is too wide to tell; record for longer, or under a steadier load";
    }
}

static struct trial try_reading(const struct pp_judge *judge, const struct pp_rule *rule,
                                const struct pp_reading *reading)
{
    struct trial trial = {.reading = reading, .limit = rule->limit, .doubt = reading->doubt};
    trial.range = pp_measure_range(&reading->measure, judge->deviate);
    if (rule->kind == PP_RULE_INCREASE) {
        if (!pp_readings_counterpart(&judge->baseline, reading, &trial.before))
            return (struct trial){.reading = reading, .outcome = PP_UNJUDGED};
        trial.range = pp_reading_change(&trial.before, reading, judge->deviate);
        trial.limit *= rule->aspect == PP_ASPECT_SHARE ? 1 : trial.before.measure.value;
        trial.doubt = trial.doubt ? trial.doubt : trial.before.doubt;
    }
    decide(judge, rule, &trial);
    return trial;
}

static void report(const struct pp_judge *judge, const struct pp_rule *rule, const struct trial *trial,
                   const char *lead, struct pp_ruling *ruling)
{
    struct pp_phrase title = pp_reading_title(&judge->run, trial->reading);
    const struct pp_measure *measure = &trial->reading->measure;
    if (trial->outcome == PP_UNJUDGED && (!trial->doubt || (isinf(measure->above) && measure->value == 0))) {
        pp_ruling_find(ruling, PP_UNJUDGED, "%s: %s", title.text,
                       trial->doubt ? trial->doubt : "the baseline did not capture it");
        return;
    }
    bool is_change = rule->kind == PP_RULE_INCREASE;
    struct pp_buffer line = {0};
    pp_buffer_printf(&line, "%s%s: ", lead, title.text);
    if (is_change)
        pp_buffer_printf(&line, "from %s to ",
                         pp_amount_phrase(rule->aspect, trial->before.measure.value).text);
    pp_buffer_printf(&line, "%s", pp_amount_phrase(rule->aspect, measure->value).text);
    if (is_change)
        pp_buffer_printf(&line, ", %s", pp_change_phrase(rule->aspect, trial->range.value).text);
    struct pp_phrase range = pp_range_phrase(rule->aspect, trial->range, is_change);
    if (range.text[0] && !pp_aspect_is_extreme(rule->aspect))
        pp_buffer_printf(&line, " (%s)", range.text);
    if (trial->outcome == PP_UNJUDGED)
        pp_buffer_printf(&line, ", but %s", trial->doubt);
    else if (trial->outcome == PP_WITHIN && trial->range.value > trial->limit)
        pp_buffer_printf(&line, ", which may be over by sampling error alone");
    pp_ruling_find(ruling, trial->outcome, "%s", pp_buffer_text(&line));
    ruling->findings.out_of_memory |= line.out_of_memory;
    pp_buffer_free(&line);
}

/* Names each subject that is over, and then each that cannot be judged. If there are none, the nearest. */
static void rule_on_subjects(const struct pp_judge *judge, const struct pp_rule *rule,
                             struct pp_ruling *ruling)
{
    bool any_case = needs_any_case(judge, rule);
    struct trial nearest = {0};
    for (enum pp_outcome wanted = PP_OVER; wanted > PP_WITHIN; wanted--) {
        for (size_t i = 0; i < judge->run.count; i++) {
            if (!applies(rule, &judge->run.items[i], any_case))
                continue;
            struct trial trial = try_reading(judge, rule, &judge->run.items[i]);
            if (trial.outcome == wanted)
                report(judge, rule, &trial, "", ruling);
            if (!nearest.reading || trial.range.value - trial.limit > nearest.range.value - nearest.limit)
                nearest = trial;
        }
    }
    size_t count = count_subjects(judge, rule, any_case);
    char lead[48] = "";
    if (count > 1)
        snprintf(lead, sizeof lead, "the nearest of %zu is ", count);
    if (!nearest.reading)
        rule_on_absence(judge, rule, ruling);
    else if (ruling->outcome == PP_WITHIN)
        report(judge, rule, &nearest, lead, ruling);
}

static void rule_on(const struct pp_judge *judge, const struct pp_rule *rule, struct pp_ruling *ruling)
{
    const struct pp_summary *baseline = judge->inputs->baseline;
    bool compares = rule->kind == PP_RULE_INCREASE;
    if (!pp_readings_cover(&judge->run, rule->subject))
        pp_ruling_find(ruling, PP_UNJUDGED, "the run %s", NOT_CAPTURED[rule->subject]);
    else if (compares && !baseline)
        pp_ruling_find(ruling, PP_UNJUDGED, "there is nothing to compare with; give --baseline");
    else if (compares && !pp_readings_cover(&judge->baseline, rule->subject))
        pp_ruling_find(ruling, PP_UNJUDGED, "the baseline %s", NOT_CAPTURED[rule->subject]);
    else if (judge->run_is_unfit || (compares && judge->baseline_is_unfit))
        pp_ruling_find(ruling, PP_UNJUDGED, "the %s is not fit to be judged",
                       judge->run_is_unfit ? "run" : "baseline");
    else if (compares && rule->subject == PP_SUBJECT_COUNTER &&
             strcmp(baseline->counts.gate, judge->inputs->run->counts.gate) != 0)
        pp_ruling_find(ruling, PP_UNJUDGED, "the baseline was counted with another --between or --while");
    else
        rule_on_subjects(judge, rule, ruling);
}

/* Each is a chance of a false alarm. */
static size_t count_trials(const struct pp_judge *judge)
{
    const struct pp_budget *budget = judge->inputs->budget;
    size_t count = 0;
    for (const struct pp_rule *rule = budget->rules; rule < budget->rules + budget->count; rule++)
        if (!pp_aspect_is_extreme(rule->aspect))
            count += count_subjects(judge, rule, needs_any_case(judge, rule));
    return count;
}

static void rule_on_all(struct pp_judge *judge)
{
    const struct pp_budget *budget = judge->inputs->budget;
    pp_judge_quality(judge);
    judge->deviate = pp_deviate_for(count_trials(judge));
    for (const struct pp_rule *rule = budget->rules; rule < budget->rules + budget->count; rule++) {
        if (rule->subject == PP_SUBJECT_QUALITY)
            continue;
        struct pp_ruling *ruling = pp_judge_add_ruling(
            judge,
            (struct pp_ruling){.title = pp_rule_title(rule), .subject = rule->subject, .line = rule->line});
        if (ruling)
            rule_on(judge, rule, ruling);
    }
    for (size_t i = 0; i < judge->check->count; i++)
        judge->out_of_memory |= judge->check->rulings[i].findings.out_of_memory;
}

bool pp_check_make(struct pp_check *check, const struct pp_check_inputs *inputs, pp_error *err)
{
    *check = (struct pp_check){0};
    struct pp_judge judge = {.inputs = inputs, .check = check, .most_margin = USUAL_MOST_MARGIN};
    bool ok = pp_readings_take(&judge.run, inputs->run, err) &&
              (!inputs->baseline || pp_readings_take(&judge.baseline, inputs->baseline, err));
    if (ok)
        rule_on_all(&judge);
    pp_readings_free(&judge.run);
    pp_readings_free(&judge.baseline);
    return ok && (!judge.out_of_memory || pp_fail_memory(err));
}

void pp_check_free(struct pp_check *check)
{
    for (size_t i = 0; i < check->count; i++)
        pp_buffer_free(&check->rulings[i].findings);
    free(check->rulings);
    *check = (struct pp_check){0};
}

bool pp_check_add_failure(struct pp_check *check, const pp_error *cause)
{
    struct pp_ruling *ruling =
        pp_judge_add_ruling(&(struct pp_judge){.check = check},
                            (struct pp_ruling){.title = {"the inputs"}, .subject = PP_SUBJECT_QUALITY});
    if (ruling)
        pp_ruling_find(ruling, PP_UNJUDGED, "%s%s%s", cause->message, cause->hint[0] ? "; " : "",
                       cause->hint);
    return ruling;
}

size_t pp_check_count(const struct pp_check *check, enum pp_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < check->count; i++)
        count += check->rulings[i].outcome == outcome;
    return count;
}

bool pp_check_verdict(const struct pp_check *check, pp_error *err)
{
    enum pp_outcome worst = pp_check_count(check, PP_OVER) ? PP_OVER : PP_UNJUDGED;
    for (const struct pp_ruling *ruling = check->rulings; ruling < check->rulings + check->count; ruling++) {
        if (ruling->outcome != worst)
            continue;
        const char *findings = pp_buffer_text(&ruling->findings);
        pp_fail(err, worst == PP_OVER ? PP_E_OVER_BUDGET : PP_E_UNSUPPORTED, "%s %s",
                worst == PP_OVER ? "over budget:" : "cannot judge", ruling->title.text);
        return pp_hint(err, "%.*s", (int)strcspn(findings, "\n"), findings);
    }
    return true;
}
