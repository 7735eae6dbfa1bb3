#include "profile/counts/budget.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"

static bool parse_limit(const char *text, double *limit)
{
    static const struct {
        const char *suffix;
        double times, over;
    } scales[] = {{"", 1, 1}, {"k", 1e3, 1}, {"m", 1e6, 1}, {"g", 1e9, 1}, {"%", 1, 100}};
    const char *rest = pp_parse_decimal(text, limit);
    for (size_t i = 0; rest && i < PP_COUNT(scales); i++) {
        if (strcasecmp(rest + strspn(rest, " "), scales[i].suffix) == 0) {
            *limit = *limit * scales[i].times / scales[i].over;
            return true;
        }
    }
    return false;
}

bool pp_alarm_parse(const char *text, struct pp_alarm_rule *rule, pp_error *err)
{
    *rule = (struct pp_alarm_rule){0};
    char copy[PP_COUNT_NAME_SIZE];
    bool fits = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy;
    char *sign = strpbrk(copy, "<>");
    if (fits && sign && parse_limit(pp_text_trim(sign + 1), &rule->limit)) {
        rule->below = *sign == '<';
        *sign = '\0';
        char *unit = strrchr(copy, '@');
        if (unit) {
            *unit = '\0';
            pp_formula_name(rule->unit, sizeof rule->unit, pp_text_trim(unit + 1));
        }
        pp_formula_name(rule->name, sizeof rule->name, pp_text_trim(copy));
        if (rule->name[0] && !strpbrk(rule->name, " \t,{}"))
            return true;
    }
    pp_fail(err, PP_E_ARGUMENT, "--alarm takes NAME>LIMIT or NAME<LIMIT, not '%.120s'", text);
    return pp_hint(err,
                   "put it in quotes, or the shell takes the sign: --alarm 'cycles>2M', --alarm 'ipc<0.5'");
}

static bool is_on_unit(const struct pp_count_summary *summary, const struct pp_alarm_rule *rule,
                       unsigned core)
{
    return !rule->unit[0] || strcmp(rule->unit, summary->units[core].name) == 0;
}

/* False if the unit has nothing of that name. Otherwise `*known` says whether the period has a value. */
static bool find_value(const struct pp_count_summary *summary, const struct pp_count_period *period,
                       const struct pp_alarm_rule *rule, unsigned core, struct pp_quantity *value,
                       bool *known)
{
    bool per_pass = strncmp(summary->gate, "between", strlen("between")) == 0;
    for (size_t i = 0; i < summary->counter_count; i++) {
        const struct pp_counter *counter = &summary->counters[i];
        if (counter->core != core ||
            (strcmp(counter->event, rule->name) != 0 && !pp_text_has_word(counter->spellings, rule->name)))
            continue;
        const struct pp_count *count = &period->counts[i];
        per_pass &= counter->role != PP_COUNTER_PASSES;
        *value = (struct pp_quantity){per_pass ? count->per_pass : (double)count->count, count->bound};
        *known = per_pass ? count->has_per_pass : count->counted;
        /* A count falls short in an interval that was cut short. */
        const struct pp_count_period *last =
            summary->intervals + summary->interval_count - (summary->interval_count > 0);
        if (!per_pass && period == last && summary->interval_count > 1 &&
            last->end_s - last->start_s < 0.9 * (last[-1].end_s - last[-1].start_s) && rule->below)
            value->bound |= PP_AT_LEAST;
        return true;
    }
    size_t metric = pp_count_summary_metric(summary, core, rule->name);
    if (metric == SIZE_MAX)
        return false;
    *value = period->metrics[metric].quantity;
    *known = period->metrics[metric].known;
    return true;
}

struct check {
    struct pp_count_summary *summary;
    size_t breach_capacity;
};

/* A bound decides only in its own direction. */
static bool check_period(struct check *check, const struct pp_count_period *period, size_t index,
                         const struct pp_alarm_rule *rule)
{
    struct pp_count_summary *summary = check->summary;
    bool over = false, within = false, doubtful = false;
    for (unsigned core = 0; core < summary->unit_count; core++) {
        struct pp_quantity value;
        bool known;
        if (!is_on_unit(summary, rule, core) || !find_value(summary, period, rule, core, &value, &known) ||
            !known)
            continue;
        bool beyond = rule->below ? value.value < rule->limit : value.value > rule->limit;
        if (value.bound & (beyond == rule->below ? PP_AT_LEAST : PP_AT_MOST)) {
            doubtful = true;
        } else if (!beyond) {
            within = true;
        } else {
            if (!PP_RESERVE(summary->breaches, check->breach_capacity, summary->breach_count + 1))
                return false;
            summary->breaches[summary->breach_count++] = (struct pp_breach){index, period, core, value.value};
            over = true;
        }
    }
    struct pp_alarm *alarm = &summary->alarms[index];
    ++*(over ? &alarm->over : within && !doubtful ? &alarm->within : &alarm->undecided);
    return true;
}

bool pp_alarms_check(struct pp_count_summary *summary, const char *const *alarms)
{
    size_t count = 0;
    while (alarms && alarms[count])
        count++;
    summary->alarms = calloc(count + 1, sizeof *summary->alarms);
    struct pp_alarm_rule *rules = calloc(count + 1, sizeof *rules);
    bool ok = summary->alarms && rules;
    for (; ok && summary->alarm_count < count; summary->alarm_count++) {
        size_t i = summary->alarm_count;
        pp_text_printable(summary->alarms[i].text, sizeof summary->alarms[i].text, alarms[i]);
        pp_alarm_parse(alarms[i], &rules[i], NULL);
    }
    struct check check = {summary, 0};
    bool has_intervals = summary->interval_count || summary->first_interval;
    const struct pp_count_period *periods = has_intervals ? summary->intervals : &summary->total;
    for (size_t p = 0; p < (has_intervals ? summary->interval_count : 1); p++)
        for (size_t i = 0; ok && i < count; i++)
            ok = check_period(&check, &periods[p], i, &rules[i]);
    free(rules);
    return ok;
}

bool pp_alarms_verdict(const struct pp_count_summary *summary, pp_error *err)
{
    const struct pp_alarm *end = summary->alarms + summary->alarm_count;
    for (const struct pp_alarm *alarm = summary->alarms; alarm < end; alarm++) {
        if (alarm->over && !summary->interval_count)
            return pp_fail(err, PP_E_OVER_BUDGET, "over budget: %.160s", alarm->text);
        if (alarm->over)
            return pp_fail(err, PP_E_OVER_BUDGET, "over budget: %.160s in %zu of %zu intervals", alarm->text,
                           alarm->over, summary->interval_count);
    }
    for (const struct pp_alarm *alarm = summary->alarms; alarm < end; alarm++) {
        if (alarm->within)
            continue;
        pp_fail(err, PP_E_UNSUPPORTED, "the alarm %.160s could not be checked", alarm->text);
        return pp_hint(
            err, "its event or metric was not counted, or is known only as a bound that does not decide it");
    }
    return true;
}

bool pp_power_parse(const char *text, struct pp_power *power, pp_error *err)
{
    *power = (struct pp_power){true, -1, -1, -1};
    const struct {
        const char *key;
        double *mw;
    } states[] = {{"active=", &power->active_mw}, {"stall=", &power->stall_mw}, {"sleep=", &power->sleep_mw}};
    const char *rest = text;
    for (char word[64]; pp_text_next_word(&rest, word, sizeof word);) {
        const char *end = NULL;
        for (size_t i = 0; i < PP_COUNT(states); i++)
            if (strncasecmp(word, states[i].key, strlen(states[i].key)) == 0 && *states[i].mw < 0)
                end = pp_parse_decimal(word + strlen(states[i].key), states[i].mw);
        if (!end || (*end && strcasecmp(end, "mw") != 0)) {
            power->active_mw = -1;
            break;
        }
    }
    if (power->active_mw >= 0)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "--power takes active=MW,stall=MW,sleep=MW, not '%.120s'", text);
    return pp_hint(err,
                   "give milliwatts, as in --power active=120,stall=90,sleep=0.5; only active is needed");
}

static bool find_share(const struct pp_count_summary *summary, unsigned core, const char *name,
                       struct pp_quantity *share)
{
    size_t index = pp_count_summary_metric(summary, core, name);
    if (index == SIZE_MAX || !summary->total.metrics[index].known)
        return false;
    *share = summary->total.metrics[index].quantity;
    return true;
}

/* Moves a share of the time from the active power to another. */
static void spend(struct pp_quantity *mean_mw, struct pp_quantity share, double extra_mw)
{
    mean_mw->value += share.value * extra_mw;
    if (share.bound && extra_mw != 0)
        mean_mw->bound |= extra_mw > 0 || share.bound == PP_ROUGHLY ? share.bound : PP_ROUGHLY ^ share.bound;
}

void pp_energy_estimate(struct pp_count_summary *summary, const struct pp_power *power, double sleep_share)
{
    for (unsigned core = 0; power->given && core < summary->unit_count; core++) {
        struct pp_energy *energy = &summary->units[core].energy;
        struct pp_quantity sleep = {fmax(sleep_share, 0), PP_EXACT}, stall = {0};
        bool lacks_sleep =
            !find_share(summary, core, "sleep_share", &sleep) && sleep_share < 0 && power->sleep_mw >= 0;
        bool lacks_stall = !find_share(summary, core, "stall_share", &stall) && power->stall_mw >= 0;
        if (summary->gate[0] || summary->total.counting_s[core] <= 0) {
            energy->note =
                summary->gate[0] ? "the counts cover only a part of the time" : "nothing was counted";
            continue;
        }
        sleep.value = fmin(fmax(sleep.value, 0), 1);
        stall.value = fmin(fmax(stall.value, 0), 1 - sleep.value);
        *energy = (struct pp_energy){.known = true, .mean_mw.value = power->active_mw};
        spend(&energy->mean_mw, sleep, power->sleep_mw < 0 ? 0 : power->sleep_mw - power->active_mw);
        spend(&energy->mean_mw, stall, power->stall_mw < 0 ? 0 : power->stall_mw - power->active_mw);
        energy->joules = energy->mean_mw.value / 1e3 * summary->total.counting_s[core];
        energy->note = lacks_sleep && lacks_stall
                           ? "sleep and stalls were not counted, and are taken as active"
                       : lacks_sleep ? "sleep was not counted, and is taken as active"
                       : lacks_stall ? "stalls were not counted, and are taken as active"
                                     : NULL;
    }
}
