/* How often a budget fails by chance, and how small a change it catches. Each test prints the figures that
 * docs/ci.md quotes. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "profile/gate/check.h"
#include "profile/gate/diff.h"
#include "tests/statistics/trial.h"

static const char STRICTEST[] = "[cpu]\nmax_increase = 0%\n[function *]\nmax_increase = 0%\n";

enum {
    CHANGED_SEEDS = 100000, /* So that no changed run shares its seed with a baseline. */
};

struct pair {
    const struct pp_summary *baseline, *run;
    const struct pp_symbols *symbols;
};

/* PP_OVER only if it is `culprit` that is blamed, where one is named. */
static enum pp_outcome outcome_of(const char *text, struct pair pair, const char *culprit)
{
    struct pp_budget budget;
    struct pp_check check;
    pp_error err = {0};
    assert_true(pp_budget_parse(&budget, text, strlen(text), "budget", NULL));
    assert_true(pp_check_make(
        &check, &(struct pp_check_inputs){&budget, pair.run, pair.symbols, pair.baseline}, NULL));
    bool passes = pp_check_verdict(&check, &err), is_blamed = !culprit;
    for (size_t i = 0; culprit && i < check.count; i++)
        is_blamed |= check.rulings[i].outcome == PP_OVER && strstr(check.rulings[i].findings.data, culprit);
    pp_check_free(&check);
    pp_budget_free(&budget);
    return passes ? PP_WITHIN : err.code == PP_E_OVER_BUDGET && is_blamed ? PP_OVER : PP_UNJUDGED;
}

static bool shows_a_change(struct pair pair)
{
    struct pp_diff diff;
    assert_true(pp_diff_make(&diff, pair.baseline, pair.run, NULL));
    bool changed = false;
    for (size_t i = 0; i < diff.count; i++)
        changed |= diff.changes[i].trend != PP_TREND_NOISE;
    pp_diff_free(&diff);
    return changed;
}

static struct pair pair_of(const struct trial_series *old, unsigned baseline, const struct trial_series *new,
                           unsigned run)
{
    return (struct pair){old->summaries[baseline], new->summaries[run], new->symbols};
}

static unsigned runs_for(unsigned full)
{
    return trial_is_full() ? full : PP_MAX(full / 25, 3);
}

/* Each run is held to the one before it, as a project's are. It is also held to some more before that, which
 * costs no capturing and shows a rate too low for the first count to see. */
static void expect_no_false_alarms(struct trial trial, const struct trial_series *series)
{
    unsigned failed = 0, differing = 0, any_over = 0, any_unjudged = 0, pairs = 0;
    for (unsigned run = 0; run < series->count; run++) {
        for (unsigned back = 1; back < PP_MIN(series->count, 20); back++, pairs++) {
            struct pair pair = pair_of(series, (run + series->count - back) % series->count, series, run);
            enum pp_outcome outcome = outcome_of(STRICTEST, pair, NULL);
            differing += back == 1 && shows_a_change(pair);
            failed += back == 1 && outcome != PP_WITHIN;
            any_over += outcome == PP_OVER;
            any_unjudged += outcome == PP_UNJUDGED;
        }
    }
    print_message(
        "%s, %s reads%s: %u of %u pairs fail, and diff shows a change in %u; of all %u, %u are over "
        "and %u not judged\n",
        trial.firmware, trial.single_reads ? "single" : "block", trial.method ? ", polling alone" : "",
        failed, series->count, differing, pairs, any_over, any_unjudged);
    assert_true(100 * differing <= series->count);
    assert_true(100 * any_over <= pairs);
    /* The demo's work keeps step with single reads. Where the samplers disagree, the gate declines to judge.
     */
    if (trial.single_reads && strcmp(trial.firmware, "demo") == 0)
        return;
    assert_true(100 * failed <= series->count);
    assert_true(100 * (any_over + any_unjudged) <= pairs);
}

/* Returns the true change, in points. */
static double expect_caught(const struct trial_series *baselines, const char *firmware, const char *function)
{
    struct trial_series changed =
        trial_keep((struct trial){.firmware = firmware}, CHANGED_SEEDS, runs_for(100), function);
    char own_rule[128];
    snprintf(own_rule, sizeof own_rule, "[function %s]\nmax_increase = 0%%\n", function);
    unsigned caught = 0, caught_alone = 0;
    for (unsigned run = 0; run < changed.count; run++) {
        caught += outcome_of(STRICTEST, pair_of(baselines, run, &changed, run), function) == PP_OVER;
        caught_alone += outcome_of(own_rule, pair_of(baselines, run, &changed, run), function) == PP_OVER;
    }
    double points = 100 * (changed.true_share - baselines->true_share);
    print_message("%s, %s up by %.2f points: caught in %u of %u runs, and in %u by a rule of its own\n",
                  firmware, function, points, caught, changed.count, caught_alone);
    /* A few runs cannot show 95 in 100, and may hold one of the five. */
    assert_true(100 * (caught + !trial_is_full()) >= 95 * changed.count);
    trial_series_free(&changed);
    return points;
}

static void a_steady_load_passes_unchanged_and_fails_when_slower(void **state)
{
    (void)state;
    struct trial trial = {.firmware = "steady-72", .tape = "steady-72-long"};
    struct trial_series series = trial_keep(trial, 0, runs_for(200), "decode_frame");
    expect_no_false_alarms(trial, &series);
    assert_true(fabs(expect_caught(&series, "steady-72-slower", "decode_frame") - 2) < 0.2);
    assert_true(expect_caught(&series, "steady-72-nudged", "decode_frame") < 1.2);
    trial_series_free(&series);
}

static void firmware_locked_to_its_tick_passes_unchanged_and_fails_when_slower(void **state)
{
    (void)state;
    struct trial trial = {.firmware = "tick-64"};
    struct trial_series series = trial_keep(trial, 0, runs_for(200), "poll_devices");
    expect_no_false_alarms(trial, &series);
    assert_true(fabs(expect_caught(&series, "tick-64-slower", "poll_devices") - 2) < 0.2);
    trial_series_free(&series);
}

static void aliasing_and_slow_probes_raise_no_false_alarm(void **state)
{
    (void)state;
    const struct trial trials[] = {
        {.firmware = "demo"},
        {.firmware = "demo", .single_reads = true},
        {.firmware = "tick-64", .single_reads = true},
        {.firmware = "tick-72", .method = PP_METHOD_PCSR},
        {.firmware = "loop1024"},
    };
    for (size_t i = 0; i < PP_COUNT(trials); i++) {
        struct trial_series series = trial_keep(trials[i], 0, runs_for(20), "");
        expect_no_false_alarms(trials[i], &series);
        trial_series_free(&series);
    }
}

/* An argument chooses tests by a pattern. */
int main(int count, char **words)
{
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aliasing_and_slow_probes_raise_no_false_alarm),
        cmocka_unit_test(a_steady_load_passes_unchanged_and_fails_when_slower),
        cmocka_unit_test(firmware_locked_to_its_tick_passes_unchanged_and_fails_when_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
