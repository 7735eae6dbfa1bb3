/* How wide intervals are, and how often they hold the truth. */
#include "base/random.h"
#include "profile/interval.h"
#include "tests/profile/bench.h"

static void wilsons_interval_has_its_textbook_values(void **state)
{
    (void)state;
    struct pp_share share = pp_binomial_interval(0.1, 100);
    assert_near(share.low, 0.0552, 1e-4);
    assert_near(share.high, 0.1744, 1e-4);
    share = pp_binomial_interval(0, 100);
    assert_true(share.low == 0);
    assert_near(share.high, 0.0370, 1e-4);
}

static void tail_approximations_match_the_tables(void **state)
{
    (void)state;
    assert_near(pp_normal_from_student(2.228, 10), 1.96, 0.01);
    assert_near(pp_normal_from_student(3.646, 30), 3.29, 0.01);
    assert_near(pp_normal_from_chi_squared(29.59, 10), 3.09, 0.03);
    assert_near(pp_two_sided_chance(1.96), 0.05, 1e-4);
}

static void even_counts_are_never_narrower_than_binomial(void **state)
{
    for (int i = 0; i < 80; i++) {
        bench_swo(*state, FILTER, 300);
        bench_swo(*state, MIX, 700);
        bench_wait(*state, 125 * MS);
    }
    assert_near(width_over_binomial(row_named(bench_summary(*state), "filter")->share, 80000), 1, 0.001);
}

/* Stays in a function for 20 ms at a time; `filter` has a quarter of those spells. */
static uint32_t long_spells(uint64_t cycle, uint64_t *random)
{
    (void)random;
    uint64_t spell = cycle / 160000;
    return pp_random(&spell) % 4 ? MIX : FILTER;
}

static void dependent_samples_still_give_95_percent_intervals(void **state)
{
    struct bench *bench = *state;
    bench_restart(bench, 2);
    int held = 0;
    for (int run = 0; run < 100; run++) {
        pp_profile_clear(bench->profile);
        bench_run(bench, long_spells, (struct bench_sampling){.clock_hz = 8000000, .polling = true},
                  3000 * MS);
        held += holds(row_named(bench_summary(bench), "filter")->share, 0.25);
    }
    assert_in_range(held, 90, 100);
    assert_true(
        width_over_binomial(row_named(bench->summary, "filter")->share, bench->summary->samples.total) > 5);
}

static void a_file_without_times_is_cut_into_stretches_by_count(void **state)
{
    struct bench *bench = *state;
    bench->timing = PP_TIMES_ABSENT;
    for (uint32_t i = 0; i < 100000; i++)
        bench_swo(bench, i / 10000 % 2 ? FILTER : MIX, 1);
    const struct pp_summary *summary = bench_summarise(bench, (struct pp_summary_options){.recent = true});
    assert_false(summary->timed);
    assert_int_equal(summary->samples.total, 100000);
    assert_true(summary->rows[0].share.value == 0.5);
    assert_true(width_over_binomial(summary->rows[0].share, 100000) > 20);
}

static void heavy_loss_widens_intervals_and_leaves_shares(void **state)
{
    bench_swo(*state, FILTER, 20000);
    bench_swo(*state, MIX, 60000);
    bench_event(*state, PP_EVENT_LOST, 80000, PP_LOST_IN_CHIP);
    struct pp_share share = row_named(bench_summary(*state), "filter")->share;
    assert_true(share.value == 0.25);
    assert_true(holds(share, 0.2) && holds(share, 0.32));
    assert_false(holds(share, 0.4));
}

/* One instruction of `filter` has a thousandth of its time, and another has half. */
static uint32_t long_spells_with_parts(uint64_t cycle, uint64_t *random)
{
    uint32_t function = long_spells(cycle, random);
    uint64_t place = pp_random(random) % 1000;
    return function + (place == 0 ? 0 : place <= 500 ? 2 : 4);
}

static struct pp_share part_of_filter(const struct pp_summary *summary, uint32_t offset)
{
    struct pp_pc_count pc = {0};
    for (size_t i = 0; i < summary->pc_count; i++)
        pc = summary->pcs[i].address == FILTER + offset ? summary->pcs[i] : pc;
    return pp_summary_part(summary, row_named(summary, "filter"), pc.samples, pc.share);
}

static void a_small_part_has_little_of_its_rows_dependence(void **state)
{
    struct bench *bench = *state;
    int tiny_held = 0, half_held = 0;
    for (int run = 0; run < 100; run++) {
        pp_profile_clear(bench->profile);
        bench_run(bench, long_spells_with_parts,
                  (struct bench_sampling){.clock_hz = 8000000, .polling = true}, 3000 * MS);
        const struct pp_summary *summary = bench_summary(bench);
        struct pp_share tiny = part_of_filter(summary, 0);
        assert_true(tiny.high < 1.25 * pp_binomial_interval(tiny.value, (double)summary->samples.total).high);
        tiny_held += holds(tiny, 0.25 / 1000);
        half_held += holds(part_of_filter(summary, 2), 0.25 / 2);
    }
    assert_in_range(tiny_held, 90, 100);
    assert_in_range(half_held, 90, 100);

    const struct pp_row *row = row_named(bench->summary, "filter");
    struct pp_share whole = pp_summary_part(bench->summary, row, row->samples, row->share.value);
    assert_memory_equal(&whole, &row->share, sizeof whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wilsons_interval_has_its_textbook_values),
        cmocka_unit_test(tail_approximations_match_the_tables),
        BENCH_TEST(even_counts_are_never_narrower_than_binomial),
        BENCH_TEST(dependent_samples_still_give_95_percent_intervals),
        BENCH_TEST(a_file_without_times_is_cut_into_stretches_by_count),
        BENCH_TEST(heavy_loss_widens_intervals_and_leaves_shares),
        BENCH_TEST(a_small_part_has_little_of_its_rows_dependence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
