/* Shares and intervals on firmware that locks onto the sampler, and on firmware that does not.
 * Each test prints the figures that docs/accuracy.md quotes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tests/statistics/trial.h"

#define HANDLER "SysTick_Handler"

struct score {
    double most_points;  /* A run is good if no share is further off than this, */
    double most_handler; /* and if the handler is within this fraction of its own true share. */

    unsigned runs, good_runs, aliased_runs, intervals, holding, handlers_holding;
    double worst_points, worst_handler, samples, polled;
    double *widths; /* Over the binomial width. */
    size_t width_capacity;
};

static void score_intervals(struct score *score, const struct pp_summary *summary,
                            const struct sim_truth *truth)
{
    assert_true(PP_RESERVE(score->widths, score->width_capacity, score->intervals + summary->row_count));
    for (size_t i = 0; i < summary->row_count; i++) {
        struct pp_share share = summary->rows[i].share;
        double expected = true_share(truth, &summary->rows[i]);
        double binomial_width = 2 * 1.96 * sqrt(expected * (1 - expected) / (double)summary->samples.total);
        bool holds = share.low <= expected && expected <= share.high;
        score->holding += holds;
        score->handlers_holding += holds && strcmp(summary->rows[i].name, HANDLER) == 0;
        score->widths[score->intervals++] = (share.high - share.low) / binomial_width;
    }
}

static void score_run(void *context, const struct pp_summary *summary, const struct sim_truth *truth)
{
    struct score *score = context;
    double points = 100 * fabs(summary->sleep.value - truth->overall.sleep_share), handler = 0;
    for (size_t i = 0; i < truth->overall.function_count; i++) {
        const struct sim_function_share *function = &truth->overall.functions[i];
        double error = fabs(share_of(summary, function->name) - function->share);
        points = fmax(points, 100 * error);
        if (strcmp(function->name, HANDLER) == 0 && function->share > 0)
            handler = error / function->share;
    }
    score->good_runs += points <= score->most_points && handler <= score->most_handler;
    score->worst_points = fmax(score->worst_points, points);
    score->worst_handler = fmax(score->worst_handler, handler);
    score->aliased_runs += is_warned_of(summary, PP_WARN_ALIASING);
    score->samples += (double)summary->samples.total;
    score->polled += (double)summary->samples.polled;
    score_intervals(score, summary, truth);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct figures {
    unsigned aliased_runs;
    double median_width;
};

/* Checks what must hold on any firmware: 95 good runs in 100, and 90 intervals in 100 that hold the truth. */
static struct figures measure(struct trial trial, double most_points, double most_handler)
{
    struct score score = {.most_points = most_points, .most_handler = most_handler};
    score.runs = trial_run(trial, score_run, &score);
    qsort(score.widths, score.intervals, sizeof *score.widths, ascending);
    struct figures figures = {score.aliased_runs, score.widths[score.intervals / 2]};
    free(score.widths);
    print_message(
        "%s, %s reads, %.0f samples and %.0f polled a run: %u of %u runs good; worst error %.2f points, "
        "handler %.0f%%; %.1f%% of %u intervals hold; median width %.2f; aliasing in %u\n",
        trial.firmware, trial.single_reads ? "single" : "block", score.samples / score.runs,
        score.polled / score.runs, score.good_runs, score.runs, score.worst_points, 100 * score.worst_handler,
        100.0 * score.holding / score.intervals, score.intervals, figures.median_width, figures.aliased_runs);
    if (most_handler > 0)
        print_message("  the handler's own interval holds in %u\n", score.handlers_holding);
    assert_true(most_handler == 0 || score.worst_handler > 0); /* The truth has the handler. */
    assert_true(100 * score.good_runs >= 95 * score.runs);
    assert_true(100 * score.holding >= 90 * score.intervals);
    return figures;
}

static void a_100_cycle_handler_reads_within_40_percent_at_64_mhz(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "tick-64"}, 1, 0.4);
}

static void a_100_cycle_handler_reads_within_40_percent_at_72_mhz(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "tick-72"}, 1, 0.4);
}

static void polling_alone_does_not_lock_onto_the_tick(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "tick-72", .method = PP_METHOD_PCSR}, 3, 0.4);
}

static void a_loop_of_1024_cycles_is_within_3_points(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "loop1024"}, 3, 0);
}

static void a_loop_of_1024_cycles_is_within_5_points_with_single_reads(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "loop1024", .single_reads = true}, 5, 0);
}

static void a_steady_load_has_narrow_intervals_and_is_not_taken_for_aliasing(void **state)
{
    (void)state;
    const struct trial trials[] = {
        {.firmware = "steady-72", .tape = "steady-72-long", .repeats = 3},
        {.firmware = "steady-72", .tape = "steady-72-long", .single_reads = true},
    };
    unsigned aliased_runs = 0;
    for (size_t i = 0; i < PP_COUNT(trials); i++) {
        struct figures figures = measure(trials[i], 1, 0);
        assert_true(figures.median_width <= 2);
        aliased_runs += figures.aliased_runs;
    }
    assert_in_range(aliased_runs, 0, 1);
}

/* The instruction after this firmware's WFI is in its main loop, and must not be polled as sleep. */
static void polling_alone_gives_honest_intervals_on_a_steady_load(void **state)
{
    (void)state;
    struct trial trial = {.firmware = "steady-72", .tape = "steady-72-long", .method = PP_METHOD_PCSR};
    assert_true(measure(trial, 3, 0).median_width <= 2);
}

struct alarms {
    unsigned raised, borne_out;
};

static void score_alarm(void *context, const struct pp_summary *summary, const struct sim_truth *truth)
{
    struct alarms *alarms = context;
    bool swo_is_wrong = false;
    for (const struct pp_row *row = summary->rows; row < summary->rows + summary->row_count; row++) {
        double expected = true_share(truth, row) * (double)summary->samples.total;
        swo_is_wrong |= row->from_polling && fabs((double)row->samples - expected) > 4 * sqrt(expected);
    }
    alarms->raised += is_warned_of(summary, PP_WARN_ALIASING);
    alarms->borne_out += swo_is_wrong;
}

/* Its work starts on SysTick, and the samples fall on only every 64th cycle of that millisecond. */
static void the_demo_is_warned_of_aliasing_where_swo_is_wrong(void **state)
{
    (void)state;
    struct alarms alarms = {0};
    unsigned runs = trial_run((struct trial){.firmware = "demo"}, score_alarm, &alarms);
    print_message("demo, %u runs: aliasing in %u, of which the truth bears out %u\n", runs, alarms.raised,
                  alarms.borne_out);
    assert_true(alarms.raised > 0);
    /* Once locking is proved, each of a dozen functions has one chance in 200 of being wrongly blamed. */
    assert_true(100 * alarms.borne_out >= 95 * alarms.raised);
}

/* A fifth of this probe's commands wait for the host's millisecond, and so find the demo at one place. */
static void single_reads_that_lock_onto_the_tick_do_not_replace_swo(void **state)
{
    (void)state;
    measure((struct trial){.firmware = "demo", .single_reads = true}, 1, INFINITY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_100_cycle_handler_reads_within_40_percent_at_64_mhz),
        cmocka_unit_test(a_100_cycle_handler_reads_within_40_percent_at_72_mhz),
        cmocka_unit_test(polling_alone_does_not_lock_onto_the_tick),
        cmocka_unit_test(a_loop_of_1024_cycles_is_within_3_points),
        cmocka_unit_test(a_loop_of_1024_cycles_is_within_5_points_with_single_reads),
        cmocka_unit_test(a_steady_load_has_narrow_intervals_and_is_not_taken_for_aliasing),
        cmocka_unit_test(polling_alone_gives_honest_intervals_on_a_steady_load),
        cmocka_unit_test(the_demo_is_warned_of_aliasing_where_swo_is_wrong),
        cmocka_unit_test(single_reads_that_lock_onto_the_tick_do_not_replace_swo),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
