/* The load and the clock of firmware that sleeps with its clock stopped, and the count of lost samples.
 * Each test prints the figures that docs/accuracy.md quotes. */
#include <math.h>
#include <string.h>

#include "tests/statistics/trial.h"

struct sleep_score {
    unsigned good_loads, good_clocks, holding, by_swo, aliased;
    double worst_points, worst_clock;
};

static void score_sleep(void *context, const struct pp_summary *summary, const struct sim_truth *truth)
{
    struct sleep_score *score = context;
    double sleep = truth->overall.sleep_share;
    assert_true(fabs(sleep - 0.99) < 0.002);
    double points = 100 * fabs(summary->sleep.value - sleep);
    double clock_error = fabs(summary->clock_hz / truth->clock_hz - 1);
    score->good_loads += points <= 0.2;
    score->good_clocks += clock_error <= 0.02;
    score->worst_points = fmax(score->worst_points, points);
    score->worst_clock = fmax(score->worst_clock, clock_error);
    score->holding += summary->sleep.low <= sleep && sleep <= summary->sleep.high;
    score->by_swo += strcmp(summary->method, "swo") == 0;
    score->aliased += is_warned_of(summary, PP_WARN_ALIASING);
}

static void measure_sleep(const char *firmware, bool single_reads)
{
    struct sleep_score score = {0};
    unsigned runs = trial_run(
        (struct trial){.firmware = firmware, .single_reads = single_reads, .fault = "sleep-stops-clock"},
        score_sleep, &score);
    print_message("%s, %s reads, %u runs (%u by SWO, %u aliased): load good in %u, worst %.3f points, its "
                  "interval holds in "
                  "%u; clock good in %u, worst %.2f%%\n",
                  firmware, single_reads ? "single" : "block", runs, score.by_swo, score.aliased,
                  score.good_loads, score.worst_points, score.holding, score.good_clocks,
                  100 * score.worst_clock);
    assert_int_equal(score.by_swo, runs);
    assert_int_equal(score.good_loads, runs);
    assert_int_equal(score.good_clocks, runs);
    assert_true(100 * score.holding >= 90 * runs);
}

static void load_and_clock_are_right_with_many_short_wakings(void **state)
{
    (void)state;
    measure_sleep("sleepy", false);
}

static void load_and_clock_are_right_with_few_long_wakings(void **state)
{
    (void)state;
    measure_sleep("sleepy-bursts", false);
}

static void load_and_clock_are_right_with_many_short_wakings_and_single_reads(void **state)
{
    (void)state;
    measure_sleep("sleepy", true);
}

static void load_and_clock_are_right_with_few_long_wakings_and_single_reads(void **state)
{
    (void)state;
    measure_sleep("sleepy-bursts", true);
}

struct loss_score {
    double lost_fraction, worst_error;
};

static void score_loss(void *context, const struct pp_summary *summary, const struct sim_truth *truth)
{
    struct loss_score *score = context;
    assert_int_equal(truth->swo.bytes_dropped_in_probe, 0);
    assert_true(is_warned_of(summary, PP_WARN_OVERFLOW));
    assert_true(truth->swo.dropped_in_chip > 0);
    double dropped = (double)truth->swo.dropped_in_chip;
    score->lost_fraction += dropped / (double)truth->swo.samples_due;
    score->worst_error = fmax(score->worst_error, fabs((double)summary->samples.lost / dropped - 1));
}

static void lost_samples_are_counted_within_10_percent(void **state)
{
    (void)state;
    const uint32_t rates[] = {70000, 375000};
    for (size_t i = 0; i < 2; i++) {
        struct loss_score score = {0};
        unsigned runs =
            trial_run((struct trial){.firmware = "steady-72", .samples_per_s = rates[i]}, score_loss, &score);
        print_message("%u samples a second, %u runs: %.0f%% lost; the count is off by at most %.2f%%\n",
                      rates[i], runs, 100 * score.lost_fraction / runs, 100 * score.worst_error);
        assert_true(score.worst_error <= 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(load_and_clock_are_right_with_many_short_wakings),
        cmocka_unit_test(load_and_clock_are_right_with_few_long_wakings),
        cmocka_unit_test(load_and_clock_are_right_with_many_short_wakings_and_single_reads),
        cmocka_unit_test(load_and_clock_are_right_with_few_long_wakings_and_single_reads),
        cmocka_unit_test(lost_samples_are_counted_within_10_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
