/* Checks and diffs of made-up runs. Their error rates on real firmware are in tests/statistics/. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "formats/export/gate.h"
#include "tests/profile/bench.h"

struct runs {
    struct bench *old, *new;
};

static int set_up(void **state)
{
    static struct runs runs;
    void *old = NULL, *new = NULL;
    int failed = bench_set_up(&old) | bench_set_up(&new);
    runs = (struct runs){old, new};
    *state = &runs;
    return failed;
}

static int tear_down(void **state)
{
    struct runs *runs = *state;
    void *old = runs->old, *new = runs->new;
    return bench_tear_down(&old) | bench_tear_down(&new);
}

/* In 5 s, with `filter` at so many thousandths, `mix` at 20%, and the rest asleep. */
static void sample(struct bench *bench, unsigned thousands, unsigned filter)
{
    for (unsigned step = 0; step < thousands; step++) {
        bench_swo(bench, FILTER, (uint16_t)filter);
        bench_swo(bench, MIX, 200);
        bench_swo(bench, ASLEEP, (uint16_t)(800 - filter));
        bench_wait(bench, 5000 * MS / thousands);
    }
}

static void trace(struct bench *bench, uint32_t cycles, unsigned action, uint32_t number, bool late)
{
    bench_event(bench, PP_EVENT_EXCEPTION, number, (uint16_t)action);
    bench_event(bench, PP_EVENT_TRACE_TIME, cycles, late);
}

static void tick(struct bench *bench, uint32_t cycles, bool late)
{
    trace(bench, 990 - cycles, PP_EXCEPTION_ENTER, 15, false);
    trace(bench, cycles, PP_EXCEPTION_EXIT, 15, late);
    trace(bench, 10, PP_EXCEPTION_RETURN, 0, false);
    bench_wait(bench, MS);
}

/* At 1 kHz, each from `least` to `least + 100` cycles. */
static void run_ticks(struct bench *bench, uint32_t least)
{
    bench_event(bench, PP_EVENT_CLOCK, 1000000, 0);
    bench_text(bench, PP_EVENT_HANDLER_NAME, 15, "on_tick");
    tick(bench, least + 100, false);
    for (unsigned i = 0; i < 1000; i++)
        tick(bench, least + (uint32_t)pp_random_between(&bench->random, 0, 100), false);
}

/* Each tenth of a second has from half to one and a half times the mean. */
static void count(struct bench *bench, uint32_t per_s, uint16_t flags)
{
    bench_text(bench, PP_EVENT_COUNTER, 0, "cpu|line_fills|misses|shown|1||");
    for (unsigned i = 0; i < 100; i++) {
        bench_event(bench, PP_EVENT_COUNT_SPAN, 100000, 0);
        bench_event(bench, PP_EVENT_COUNT,
                    (uint32_t)pp_random_between(&bench->random, per_s / 20, 3 * per_s / 20), flags);
        bench_wait(bench, 100 * MS);
    }
}

static enum pp_outcome check_into(struct runs *runs, const char *text, struct pp_buffer *said)
{
    struct pp_budget budget;
    struct pp_check check;
    pp_error err = {0};
    assert_true(pp_budget_parse(&budget, text, strlen(text), "budget", NULL));
    struct pp_check_inputs inputs = {&budget, bench_summary(runs->new), runs->new->symbols,
                                     runs->old->now_ns ? bench_summary(runs->old) : NULL};
    assert_true(pp_check_make(&check, &inputs, NULL));
    pp_export_check_text(&check, said);
    bool passes = pp_check_verdict(&check, &err);
    pp_check_free(&check);
    pp_budget_free(&budget);
    return passes ? PP_WITHIN : err.code == PP_E_OVER_BUDGET ? PP_OVER : PP_UNJUDGED;
}

static void expect(struct runs *runs, const char *budget, enum pp_outcome outcome, const char *words)
{
    struct pp_buffer said = {0};
    if (check_into(runs, budget, &said) != outcome || !strstr(said.data, words))
        fail_msg("%s\ngave, and not '%s':\n%s", budget, words, said.data);
    pp_buffer_free(&said);
}

static struct pp_change change_of(struct runs *runs, const char *name, enum pp_aspect aspect)
{
    struct pp_diff diff;
    assert_true(pp_diff_make(&diff, bench_summary(runs->old), bench_summary(runs->new), NULL));
    struct pp_change found = {0};
    for (size_t i = 0; i < diff.count; i++)
        if (strcmp(diff.changes[i].reading->name, name) == 0 && diff.changes[i].reading->aspect == aspect)
            found = diff.changes[i];
    pp_diff_free(&diff);
    assert_true(found.title.text[0]);
    return found;
}

static void intervals_agree_with_the_tables(void **state)
{
    (void)state;
    assert_near(pp_deviate_for(1), 3.0902, 1e-3);
    assert_near(pp_deviate_for(100), 4.2649, 1e-3);
    /* Student's t for 20 degrees of freedom: 2.086 at 2.5%, and 3.552 at 0.1%. */
    struct pp_measure mean = {100, 2.086, 2.086, 20, false};
    assert_near(pp_measure_range(&mean, pp_deviate_for(1)).high, 103.552, 0.01);
    /* Newcombe's example: 56 of 70 against 48 of 80 gives 0.0524 to 0.3339. */
    struct pp_measure before = {0.6, 0.6 - 0.4905, 0.7004 - 0.6, 0, true};
    struct pp_measure after = {0.8, 0.8 - 0.6918, 0.8770 - 0.8, 0, true};
    struct pp_range change = pp_measure_change(&before, &after, 1.959964);
    assert_near(change.low, 0.0524, 1e-3);
    assert_near(change.high, 0.3339, 1e-3);
}

static void a_limit_is_exceeded_only_beyond_sampling_error(void **state)
{
    struct runs *runs = *state;
    sample(runs->new, 100, 303);
    expect(runs, "[function filter]\nmax_share=31%", PP_WITHIN, "filter: 30.30% (29.8");
    expect(runs, "[function filter]\nmax_share=30%", PP_WITHIN, "over by sampling error alone");
    expect(runs, "[function filter]\nmax_share=29.5%", PP_OVER, "[function filter] max_share = 29.5%");
    expect(runs, "[function FILTER]\nmax_share=29.5%", PP_OVER, "filter: 30.30%");
    expect(runs, "[function *]\nmax_share=40%", PP_WITHIN, "the nearest of 2 is filter");
    expect(runs, "[function *]\nmax_share=10%", PP_OVER, "mix: 20.00%");
    expect(runs, "[cpu]\nmax_load=49%", PP_OVER, "CPU load: 50.30%");
    expect(runs, "[cpu]\nmax_load=51%", PP_WITHIN, "Within budget");
    expect(runs, "[cpu]\nmax_load=49%\n[task t]\nmax_share=1%", PP_OVER, "1 over, 1 not judged");
}

static void an_increase_is_in_points(void **state)
{
    struct runs *runs = *state;
    sample(runs->new, 100, 330);
    expect(runs, "[cpu]\nmax_increase=2%", PP_UNJUDGED, "give --baseline");
    sample(runs->old, 100, 300);
    expect(runs, "[function filter]\nmax_increase=2%", PP_OVER, "from 30.00% to 33.00%, +3.00 points");
    expect(runs, "[function filter]\nmax_increase=3%", PP_WITHIN, "");
    expect(runs, "[function mix]\nmax_increase=0", PP_WITHIN, "");
    assert_int_equal(change_of(runs, "filter", PP_ASPECT_SHARE).trend, PP_TREND_UP);
    assert_int_equal(change_of(runs, "load", PP_ASPECT_SHARE).trend, PP_TREND_UP);
    assert_int_equal(change_of(runs, "mix", PP_ASPECT_SHARE).trend, PP_TREND_NOISE);
}

static void add_function(struct bench *bench, const char *name, uint32_t start)
{
    struct pp_function function = {name, name, start, start + 16, 0};
    assert_true(
        pp_symbols_restore_function(bench->symbols, &function, &(struct pp_location){name, "a.c", 1}, NULL));
}

/* The same samples in each of 40 stretches. */
static void sample_functions(struct bench *bench, const char *const *names, size_t count, uint32_t start)
{
    for (size_t i = 0; i < count; i++)
        add_function(bench, names[i], start + 16 * (uint32_t)i);
    for (unsigned step = 0; step < 40; step++) {
        for (size_t i = 0; i < count; i++)
            bench_swo(bench, start + 16 * (uint32_t)i, 1000);
        bench_wait(bench, 125 * MS);
    }
}

static void functions_are_matched_by_name_across_builds(void **state)
{
    struct runs *runs = *state;
    sample_functions(runs->old, (const char *[]){"pid.isra.0", "pid.part.0", "crc", "gone"}, 4, 0x1000);
    sample_functions(runs->new, (const char *[]){"<a|b>", "crc.constprop.0", "pid", "pid.cold"}, 4, 0x2000);
    struct pp_change pid = change_of(runs, "pid", PP_ASPECT_SHARE);
    assert_int_equal(pid.trend, PP_TREND_NOISE);
    assert_near(pid.old_value, 0.5, 1e-9);
    assert_int_equal(change_of(runs, "crc", PP_ASPECT_SHARE).trend, PP_TREND_NOISE);
    assert_int_equal(change_of(runs, "gone", PP_ASPECT_SHARE).trend, PP_TREND_DOWN);
    expect(runs, "[function *]\nmax_increase=2%", PP_OVER, "<a|b>: from 0.00% to 25.00%");

    struct pp_diff diff;
    struct pp_buffer out = {0};
    assert_true(pp_diff_make(&diff, bench_summary(runs->old), bench_summary(runs->new), NULL));
    pp_export_diff_markdown(&(struct pp_diff_report){&diff, "a", "b", false}, &out);
    assert_non_null(strstr(out.data, "\n| \\<a\\|b\\> | function | - | 25.00% | +25.00 points |"));
    pp_buffer_free(&out);
    pp_diff_free(&diff);
}

static void sample_at_random(struct bench *bench, unsigned functions)
{
    for (unsigned step = 0; step < 20; step++) {
        for (unsigned i = 0; i < 500; i++) /* From thousands of samples a function down to a few. */
            bench_swo(bench,
                      0x1000 + 16 * (uint32_t)(functions *
                                               pow((double)(pp_random(&bench->random) >> 11) * 0x1p-53, 4)),
                      1);
        bench_wait(bench, 125 * MS);
    }
}

/* At 95% for each, one pair would show a dozen changes. */
static void many_functions_raise_no_more_alarms_than_one(void **state)
{
    struct runs *runs = *state;
    enum {
        FUNCTIONS = 300,
        PAIRS = 20
    };
    struct bench *benches[] = {runs->old, runs->new};
    for (uint32_t i = 0; i < 2 * FUNCTIONS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", i / 2);
        add_function(benches[i % 2], name, 0x1000 + 16 * (i / 2));
    }
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        for (unsigned side = 0; side < 2; side++) {
            bench_restart(benches[side], 2 * pair + side);
            sample_at_random(benches[side], FUNCTIONS);
        }
        expect(runs, "[function f*]\nmax_increase=0%", PP_WITHIN, "the nearest of ");
    }
}

static void a_poor_run_or_baseline_is_not_judged(void **state)
{
    struct runs *runs = *state;
    bench_swo(runs->new, FILTER, 999);
    bench_wait(runs->new, MS);
    expect(runs, "[cpu]\nmax_load=100%", PP_UNJUDGED, "the run has 999 samples, which is too few");
    expect(runs, "[cpu]\nmax_load=100%\n[quality]\nmin_samples=999", PP_WITHIN, "");

    bench_restart(runs->new, 1);
    sample(runs->new, 100, 300);
    sample(runs->old, 50, 300);
    expect(runs, "[cpu]\nmax_increase=5%\n[quality]\nmin_samples=60k", PP_UNJUDGED,
           "baseline has 50000 samples, which");
    bench_text(runs->old, PP_EVENT_SETTING, PP_SETTING_TARGET, "stm32f103");
    bench_text(runs->new, PP_EVENT_SETTING, PP_SETTING_TARGET, "nrf52840");
    bench_event(runs->new, PP_EVENT_LOST, 2000, PP_LOST_IN_PROBE);
    bench_wait(runs->old, MS);
    bench_wait(runs->new, MS);
    expect(runs, "[cpu]\nmax_increase=5%", PP_UNJUDGED, "it ran on stm32f103");
    expect(runs, "[quality]\nmax_lost=1%", PP_UNJUDGED, "lost 1.96% of its samples");
    expect(runs, "[quality]\nmax_lost=2%", PP_WITHIN, "");

    static const enum pp_warning FAULTS[] = {PP_WARN_ELF_MISMATCH, PP_WARN_TRUNCATED, PP_WARN_RUN_FAILED,
                                             PP_WARN_RECORDING_DAMAGED};
    for (size_t i = 0; i < PP_COUNT(FAULTS); i++) {
        bench_restart(runs->new, 1);
        bench_text(runs->new, PP_EVENT_WARNING, (uint16_t)FAULTS[i], "the cause");
        sample(runs->new, 100, 300);
        expect(runs, "[function filter]\nmax_share=1%", PP_UNJUDGED, "the cause");
    }
}

static void what_is_absent_is_not_judged(void **state)
{
    struct runs *runs = *state;
    sample(runs->new, 100, 300);
    expect(runs, "[function filtr]\nmax_share=50%", PP_UNJUDGED, "did you mean filter?");
    expect(runs, "[exception *]\nmax_cycles=50", PP_UNJUDGED, "--exceptions");
    expect(runs, "[task *]\nmax_share=50%", PP_UNJUDGED, "--tasks");
    expect(runs, "[counter *]\nmax_per_second=50", PP_UNJUDGED, "-e EVENT");
    for (unsigned step = 0; step < 40; step++) {
        bench_swo(runs->old, 0x100, 1000);
        bench_wait(runs->old, 125 * MS);
    }
    expect(runs, "[function mix]\nmax_increase=50%", PP_UNJUDGED, "the baseline has no samples in named");
}

/* Its interval reaches below the limit, but a pass would be absurd. */
static void one_burst_far_over_the_limit_does_not_pass(void **state)
{
    struct runs *runs = *state;
    for (unsigned step = 0; step < 40; step++) {
        bench_swo(runs->new, step == 7 ? FILTER : MIX, 1000);
        bench_wait(runs->new, 125 * MS);
    }
    expect(runs, "[function filter]\nmax_share=0.5%", PP_UNJUDGED, "too wide to tell");
    expect(runs, "[function filter]\nmax_share=0%", PP_OVER, "filter: 2.50%");
}

static void a_handler_is_held_to_its_longest_run_unless_some_were_lost(void **state)
{
    struct runs *runs = *state;
    run_ticks(runs->new, 300);
    expect(runs, "[exception on_tick]\nmax_cycles=400", PP_WITHIN, "on_tick (SysTick): 400 cycles");
    expect(runs, "[exception systick]\nmax_cycles=399", PP_OVER, "400 cycles");
    expect(runs, "[interrupt SysTick]\nmax_own_cycles=399", PP_OVER, "400 cycles");
    expect(runs, "[exception *]\nmax_mean_cycles=340", PP_OVER, "");
    expect(runs, "[exception *]\nmax_per_second=950", PP_OVER, "1 k/s");
    expect(runs, "[exception *]\nmax_mean_cycles=350\nmax_per_second=1k\nmax_share=35%", PP_WITHIN, "");
    expect(runs, "[exception on_tock]\nmax_cycles=400", PP_UNJUDGED,
           "no such handler ran; did you mean on_tick?");

    tick(runs->new, 350, true);
    expect(runs, "[exception on_tick]\nmax_cycles=400", PP_UNJUDGED, "the longest may be among them");
    expect(runs, "[exception on_tick]\nmax_cycles=390", PP_OVER, "");
    for (unsigned i = 0; i < 2000; i++)
        tick(runs->new, 350, true);
    expect(runs, "[exception on_tick]\nmax_mean_cycles=100", PP_UNJUDGED, "most of its runs");
    bench_restart(runs->new, 1);
    bench_event(runs->new, PP_EVENT_OVERFLOW, 1, 0);
    run_ticks(runs->new, 300);
    expect(runs, "[exception on_tick]\nmax_cycles=400", PP_UNJUDGED, "trace packets were lost");
    expect(runs, "[exception on_tick]\nmax_per_second=2k", PP_UNJUDGED, "trace packets were lost");
    expect(runs, "[exception on_tick]\nmax_cycles=390", PP_UNJUDGED, "trace packets were lost");

    for (unsigned step = 0; step < 40; step++) {
        bench_polled(runs->new, MIX, 100);
        bench_wait(runs->new, 125 * MS);
    }
    expect(runs, "[function mix]\nmax_share=100%\n[quality]\nmax_lost=1%", PP_WITHIN, "lost 0.00%");
}

static void rates_and_means_differ_only_beyond_their_own_spread(void **state)
{
    struct runs *runs = *state;
    bench_restart(runs->old, 1000);
    run_ticks(runs->old, 300);
    count(runs->old, 1000000, 0);
    for (unsigned seed = 0; seed < 20; seed++) {
        bench_restart(runs->new, seed);
        run_ticks(runs->new, 300);
        count(runs->new, 1000000, 0);
        expect(runs, "[exception *]\nmax_increase=0%\n[counter *]\nmax_increase=0%", PP_WITHIN, "");
        assert_int_equal(change_of(runs, "on_tick", PP_ASPECT_MEAN_CYCLES).trend, PP_TREND_NOISE);
    }
    bench_restart(runs->new, 1);
    run_ticks(runs->new, 315);
    count(runs->new, 1400000, 0);
    assert_int_equal(change_of(runs, "on_tick", PP_ASPECT_MEAN_CYCLES).trend, PP_TREND_UP);
    assert_int_equal(change_of(runs, "on_tick", PP_ASPECT_SHARE).trend, PP_TREND_UP);
    assert_int_equal(change_of(runs, "on_tick", PP_ASPECT_PER_SECOND).trend, PP_TREND_NOISE);
    assert_int_equal(change_of(runs, "on_tick", PP_ASPECT_MAX_CYCLES).trend, PP_TREND_UNKNOWN);
    assert_int_equal(change_of(runs, "line_fills", PP_ASPECT_PER_SECOND).trend, PP_TREND_UP);
    expect(runs, "[counter Line-Fills]\nmax_increase=10%", PP_OVER, "line_fills: from");
    expect(runs, "[counter misses@cpu]\nmax_increase=50%", PP_WITHIN, "");
    expect(runs, "[counter misses]\nmax_per_second=1M", PP_OVER, "");
    expect(runs, "[counter misses@dsp]\nmax_per_second=9M", PP_UNJUDGED, "no such event");
}

static void a_count_that_is_only_a_bound_can_fail_but_not_pass(void **state)
{
    struct runs *runs = *state;
    count(runs->new, 1000000, PP_COUNT_AT_LEAST);
    expect(runs, "[counter line_fills]\nmax_per_second=500k", PP_OVER, "at least");
    expect(runs, "[counter line_fills]\nmax_per_second=5M", PP_UNJUDGED, "only a bound");
}

#define GATE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_agree_with_the_tables),
        GATE_TEST(a_limit_is_exceeded_only_beyond_sampling_error),
        GATE_TEST(an_increase_is_in_points),
        GATE_TEST(functions_are_matched_by_name_across_builds),
        GATE_TEST(many_functions_raise_no_more_alarms_than_one),
        GATE_TEST(a_poor_run_or_baseline_is_not_judged),
        GATE_TEST(what_is_absent_is_not_judged),
        GATE_TEST(one_burst_far_over_the_limit_does_not_pass),
        GATE_TEST(a_handler_is_held_to_its_longest_run_unless_some_were_lost),
        GATE_TEST(rates_and_means_differ_only_beyond_their_own_spread),
        GATE_TEST(a_count_that_is_only_a_bound_can_fail_but_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
