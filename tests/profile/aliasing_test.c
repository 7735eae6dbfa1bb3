/* SWO samples checked against polled ones, on made-up firmware. */
#include "base/random.h"
#include "tests/profile/bench.h"

static const struct bench_sampling AT_64_MHZ = {64000000, 2048, true}, AT_72_MHZ = {72000000, 2048, true};

static uint32_t no_rhythm(uint64_t cycle, uint64_t *random)
{
    (void)cycle;
    uint64_t bits = pp_random(random);
    return (bits % 10 < 3 ? FILTER : MIX) + (uint32_t)(bits >> 58) * 2;
}

static uint32_t tick(uint64_t phase, uint64_t *random)
{
    return phase < 100 ? HANDLER + (uint32_t)phase / 2 * 2 : no_rhythm(phase, random);
}

static uint32_t tick_at_64_mhz(uint64_t cycle, uint64_t *random)
{
    return tick(cycle % 64000, random);
}

static uint32_t tick_at_72_mhz(uint64_t cycle, uint64_t *random)
{
    return tick(cycle % 72000, random);
}

static uint32_t loop_of_1024(uint64_t cycle, uint64_t *random)
{
    (void)random;
    return cycle % 1024 < 512 ? FILTER : cycle % 1024 < 768 ? MIX : ASLEEP;
}

static uint32_t changing_load(uint64_t cycle, uint64_t *random)
{
    return cycle < 72000000 || cycle / 50000000 % 3 == 0 ? HANDLER : no_rhythm(cycle, random);
}

static void a_handler_that_swo_misses_or_inflates_gets_its_polled_share(void **state)
{
    struct bench *bench = *state;
    int never_hit = 0, inflated = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        bench_restart(bench, seed);
        bench_run(bench, tick_at_64_mhz, AT_64_MHZ, 10000 * MS);
        const struct pp_summary *summary = bench_summary(bench);
        const struct pp_row *handler = row_named(summary, "handler");
        assert_true(handler->from_polling);
        assert_near(handler->share.value, 100.0 / 64000, 0.4 * 100 / 64000);
        assert_near(sum_of_shares(summary), 1, 1e-9);
        assert_warning_says(summary, PP_WARN_ALIASING, "handler has");
        never_hit += handler->samples == 0;
        inflated += handler->samples > 2000;
    }
    assert_true(never_hit && inflated);
}

static void aliasing_too_small_to_prove_is_inside_the_interval(void **state)
{
    struct bench *bench = *state;
    int held = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        bench_restart(bench, seed);
        bench_run(bench, tick_at_72_mhz, AT_72_MHZ, 3000 * MS);
        held += holds(row_named(bench_summary(bench), "handler")->share, 100.0 / 72000);
    }
    assert_in_range(held, 35, 40);
}

static void a_locked_main_loop_takes_every_share_from_polling(void **state)
{
    bench_run(*state, loop_of_1024, AT_72_MHZ, 2000 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_string_equal(summary->method, "swo");
    assert_near(row_named(summary, "filter")->share.value, 0.5, 0.02);
    assert_near(summary->sleep.value, 0.25, 0.02);
    assert_near(summary->load_history[1], 0.75, 0.04);
    assert_int_equal(summary->pc_count, 2);
    assert_near(summary->pcs[1].share, 0.25, 0.02);

    summary = bench_summarise(*state, (struct pp_summary_options){.grouping = PP_BY_FILE, .awake = true});
    assert_near(summary->rows[0].share.value, 1, 1e-9);
    assert_non_null(warning_text(summary, PP_WARN_ALIASING));
}

static void code_without_rhythm_is_not_warned_of_and_keeps_narrow_intervals(void **state)
{
    struct bench *bench = *state;
    int narrow = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        bench_restart(bench, seed);
        bench_run(bench, no_rhythm, AT_72_MHZ, 3000 * MS);
        const struct pp_summary *summary = bench_summary(bench);
        const struct pp_row *filter = row_named(summary, "filter");
        assert_int_equal(summary->warning_count, 0);
        assert_true(filter->share.value == (double)filter->samples / (double)summary->samples.total);
        narrow += width_over_binomial(filter->share, summary->samples.total) < 2;
    }
    assert_in_range(narrow, 17, 20);
}

static void what_was_polled_before_swo_began_is_not_compared(void **state)
{
    bench_run(*state, changing_load, (struct bench_sampling){72000000, 0, true}, 1000 * MS);
    bench_run(*state, no_rhythm, AT_72_MHZ, 9000 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->warning_count, 0);
    assert_int_equal(summary->row_count, 2);
}

static void a_changing_load_is_not_taken_for_aliasing(void **state)
{
    bench_run(*state, changing_load, AT_72_MHZ, 10000 * MS);
    assert_int_equal(bench_summary(*state)->warning_count, 0);
}

/* Between two functions of 512 cycles, a period of 512 is fair to both and still hits one PC of each. */
static uint32_t halves(uint64_t cycle, uint64_t *random)
{
    (void)random;
    return (cycle % 1024 < 512 ? FILTER : MIX) + (uint32_t)(cycle % 512 / 128 * 2);
}

static void the_intervals_of_instructions_allow_for_locking_inside_a_function(void **state)
{
    bench_run(*state, halves, (struct bench_sampling){16000000, 512, true}, 3000 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    const struct pp_row *filter = row_named(summary, "filter");
    assert_false(filter->from_polling);
    assert_true(holds(pp_summary_part(summary, filter, 0, 0), 0.125));
}

static void a_locked_handler_casts_no_doubt_on_the_instructions_of_other_code(void **state)
{
    bench_run(*state, tick_at_64_mhz, AT_64_MHZ, 10000 * MS);
    const struct pp_summary *summary = bench_summary(*state);
    assert_non_null(warning_text(summary, PP_WARN_ALIASING));
    assert_true(pp_summary_part(summary, row_named(summary, "mix"), 0, 0).high < 0.0001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_handler_that_swo_misses_or_inflates_gets_its_polled_share),
        BENCH_TEST(aliasing_too_small_to_prove_is_inside_the_interval),
        BENCH_TEST(a_locked_main_loop_takes_every_share_from_polling),
        BENCH_TEST(code_without_rhythm_is_not_warned_of_and_keeps_narrow_intervals),
        BENCH_TEST(what_was_polled_before_swo_began_is_not_compared),
        BENCH_TEST(a_changing_load_is_not_taken_for_aliasing),
        BENCH_TEST(the_intervals_of_instructions_allow_for_locking_inside_a_function),
        BENCH_TEST(a_locked_handler_casts_no_doubt_on_the_instructions_of_other_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
