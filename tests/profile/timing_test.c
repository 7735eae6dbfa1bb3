/* Methods, weights, gaps, sleep without a clock, and the last seconds. */
#include "tests/profile/bench.h"

static uint32_t filtering(uint64_t cycle, uint64_t *random)
{
    (void)cycle;
    (void)random;
    return FILTER;
}

static uint32_t mixing(uint64_t cycle, uint64_t *random)
{
    return filtering(cycle, random) - FILTER + MIX;
}

static void swo_is_the_method_when_it_covers_half_of_the_time(void **state)
{
    bench_run(*state, filtering, (struct bench_sampling){8000000, 0, true}, 1000 * MS);
    bench_run(*state, mixing, (struct bench_sampling){8000000, 64, true}, 900 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_string_equal(summary->method, "pcsr");
    assert_int_equal(summary->samples.polled, 0);
    assert_near(row_named(summary, "mix")->share.value, 0.47, 0.05);
    uint64_t polled = summary->samples.total;

    bench_run(*state, mixing, (struct bench_sampling){8000000, 64, false}, 200 * MS);
    summary = bench_summary(*state);
    assert_string_equal(summary->method, "swo");
    assert_int_equal(summary->samples.polled, polled);
    assert_int_equal(summary->samples.total, 137500);
    assert_near(summary->samples_per_s, 125000, 1);
}

static void samples_at_a_longer_period_weigh_more(void **state)
{
    bench_run(*state, filtering, (struct bench_sampling){8000000, 1000, false}, 1010 * MS);
    bench_run(*state, mixing, (struct bench_sampling){8000000, 4000, false}, 1010 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(row_named(summary, "mix")->samples, 2020);
    assert_near(row_named(summary, "mix")->share.value, 0.5, 1e-9);
    assert_warning_says(summary, PP_WARN_RATE, "factor of 4");
}

static void samples_at_a_slower_clock_weigh_more(void **state)
{
    bench_run(*state, filtering, (struct bench_sampling){72000000, 1000, false}, 1000 * MS);
    bench_event(*state, PP_EVENT_GAP_BEGIN, 0, PP_GAP_CLOCK_CHANGE);
    bench_wait(*state, 100 * MS);
    bench_event(*state, PP_EVENT_GAP_END, 0, 0);
    bench_run(*state, mixing, (struct bench_sampling){8000000, 1000, false}, 1000 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_near(row_named(summary, "mix")->share.value, 0.5, 1e-9);
    assert_int_equal(summary->clock_hz, 8000000);
}

static void a_better_measurement_of_the_clock_changes_no_weight(void **state)
{
    const uint32_t clocks[] = {60000000, 71900000, 72000000};
    bench_event(*state, PP_EVENT_PERIOD, 2048, 0);
    for (uint32_t i = 0; i < 3; i++) {
        bench_event(*state, PP_EVENT_CLOCK, clocks[i], 0);
        bench_swo(*state, FILTER + i * FUNCTION_BYTES, 1000);
        bench_wait(*state, 300 * MS);
        if (i == 1) {
            bench_event(*state, PP_EVENT_GAP_BEGIN, 0, PP_GAP_RESET);
            bench_event(*state, PP_EVENT_GAP_END, 0, 0);
        }
    }
    const struct pp_summary *summary = bench_summary(*state);
    assert_true(summary->rows[0].share.value == 1.0 / 3);
    assert_null(warning_text(summary, PP_WARN_RATE));
}

static void a_clock_of_0_withdraws_a_mistaken_one(void **state)
{
    bench_event(*state, PP_EVENT_CLOCK, 720000, 0);
    bench_polled(*state, FILTER, 1);
    bench_event(*state, PP_EVENT_CLOCK, 0, 0);
    assert_int_equal(bench_summary(*state)->clock_hz, 0);
}

static void gaps_are_timed_and_leave_holes_in_the_load_history(void **state)
{
    bench_polled(*state, FILTER, 1);
    bench_polled(*state, ASLEEP, 3);
    bench_wait(*state, 400 * MS);
    bench_event(*state, PP_EVENT_GAP_BEGIN, 0, PP_GAP_HALTED);
    bench_wait(*state, 730 * MS);
    assert_int_equal(bench_summary(*state)->open_gap, PP_GAP_HALTED);
    bench_event(*state, PP_EVENT_GAP_END, 0, 0);
    bench_polled(*state, FILTER, 1);
    bench_wait(*state, 400 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->open_gap, 0);
    assert_near(summary->gap_s, 0.73, 1e-9);
    assert_near(summary->duration_s, 1.53, 1e-9);
    const float loads[] = {0.25F, -1, 1};
    assert_int_equal(summary->load_history_count, 3);
    assert_memory_equal(summary->load_history, loads, sizeof loads);
}

static void a_long_run_keeps_exact_totals_and_the_latest_loads(void **state)
{
    for (uint16_t i = 0; i < 8000; i++) {
        bench_polled(*state, FILTER, i);
        bench_polled(*state, ASLEEP, 8000 - i);
        bench_wait(*state, 500 * MS);
    }
    const struct pp_summary *summary = bench_summary(*state);
    assert_true(row_named(summary, "filter")->share.value == 7999.0 / 16000);
    assert_int_equal(summary->load_history_count, PP_LOAD_HISTORY);
    assert_near(summary->load_history[0], 7880.0 / 8000, 1e-6);
    assert_near(summary->load_history[PP_LOAD_HISTORY - 1], 7999.0 / 8000, 1e-6);
}

/* Awake for 1 ms in every 100, which is 8 samples. */
static void doze(struct bench *bench, uint16_t clock_error)
{
    bench_event(bench, PP_EVENT_CLOCK, 8000000, clock_error);
    bench_event(bench, PP_EVENT_PERIOD, 1000, 0);
    for (int i = 0; i < 1000; i++) {
        bench_swo(bench, FILTER, 6);
        bench_swo(bench, MIX, 2);
        bench_event(bench, PP_EVENT_UNCLOCKED_SLEEP, 99000, 0);
        bench_wait(bench, 100 * MS);
    }
}

static void unclocked_sleep_is_added_to_sleep(void **state)
{
    doze(*state, 0);
    const struct pp_summary *summary = bench_summary(*state);
    assert_near(summary->sleep.value, 0.99, 1e-9);
    assert_int_equal(row_named(summary, "[sleep]")->samples, 0);
    assert_near(row_named(summary, "filter")->share.value, 0.0075, 1e-9);
    assert_near(summary->load_history[5], 0.01, 1e-6);
    assert_warning_says(summary, PP_WARN_SLEEP_STOPS_CLOCK, "99.0%");
    assert_false(holds(summary->sleep, 0.991));
    summary = bench_summarise(*state, (struct pp_summary_options){.awake = true});
    assert_true(row_named(summary, "filter")->share.value == 0.75);
}

static void an_uncertain_clock_widens_the_share_of_unclocked_sleep(void **state)
{
    doze(*state, 1000);
    const struct pp_summary *summary = bench_summary(*state);
    assert_true(holds(summary->sleep, 0.991) && holds(summary->sleep, 0.989));
}

static void polling_in_step_with_the_wakings_does_not_overrule_the_counted_load(void **state)
{
    bench_event(*state, PP_EVENT_CLOCK, 8000000, 0);
    bench_event(*state, PP_EVENT_PERIOD, 1000, 0);
    for (int i = 0; i < 80; i++) {
        bench_swo(*state, FILTER, 10);
        bench_event(*state, PP_EVENT_UNCLOCKED_SLEEP, 123750, 0);
        bench_polled(*state, FILTER, 20);
        bench_polled(*state, ASLEEP, 80);
        bench_wait(*state, 125 * MS);
    }
    const struct pp_summary *summary = bench_summary(*state);
    assert_near(summary->sleep.value, 0.99, 1e-9);
    assert_null(warning_text(summary, PP_WARN_ALIASING));
}

static void lost_samples_are_not_taken_for_unclocked_sleep(void **state)
{
    bench_event(*state, PP_EVENT_CLOCK, 8000000, 0);
    bench_event(*state, PP_EVENT_PERIOD, 1000, 0);
    bench_swo(*state, FILTER, 400);
    bench_event(*state, PP_EVENT_LOST, 400, PP_LOST_IN_CHIP);
    bench_event(*state, PP_EVENT_UNCLOCKED_SLEEP, 900000, 0);
    assert_near(bench_summary(*state)->sleep.value, 0.9, 1e-9);
}

static void recent_means_the_last_three_seconds(void **state)
{
    const struct pp_summary_options recent = {.recent = true};
    bench_run(*state, filtering, (struct bench_sampling){8000000, 1000, false}, 5000 * MS);
    bench_run(*state, mixing, (struct bench_sampling){8000000, 2000, false}, 2000 * MS);
    const struct pp_summary *summary = bench_summarise(*state, recent);
    assert_near(summary->duration_s, 3, 1e-9);
    assert_near(row_named(summary, "mix")->share.value, 2.0 / 3, 1e-9);
    assert_int_equal(summary->load_history_count, 14);

    bench_wait(*state, 60000 * MS);
    summary = bench_summarise(*state, recent);
    assert_int_equal(summary->row_count, 0);
    assert_int_equal(summary->clock_hz, 8000000);
    assert_int_equal(bench_summary(*state)->samples.total, 48000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(swo_is_the_method_when_it_covers_half_of_the_time),
        BENCH_TEST(samples_at_a_longer_period_weigh_more),
        BENCH_TEST(samples_at_a_slower_clock_weigh_more),
        BENCH_TEST(a_better_measurement_of_the_clock_changes_no_weight),
        BENCH_TEST(a_clock_of_0_withdraws_a_mistaken_one),
        BENCH_TEST(gaps_are_timed_and_leave_holes_in_the_load_history),
        BENCH_TEST(a_long_run_keeps_exact_totals_and_the_latest_loads),
        BENCH_TEST(unclocked_sleep_is_added_to_sleep),
        BENCH_TEST(an_uncertain_clock_widens_the_share_of_unclocked_sleep),
        BENCH_TEST(polling_in_step_with_the_wakings_does_not_overrule_the_counted_load),
        BENCH_TEST(lost_samples_are_not_taken_for_unclocked_sleep),
        BENCH_TEST(recent_means_the_last_three_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
