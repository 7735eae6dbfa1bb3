/* What is counted, and the rows that it makes. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "tests/profile/bench.h"

static void an_empty_profile_has_no_method_rows_or_warnings(void **state)
{
    const struct pp_summary *summary = bench_summarise(*state, (struct pp_summary_options){.recent = true});
    assert_string_equal(summary->method, "");
    assert_string_equal(summary->target, "");
    assert_int_equal(summary->row_count + summary->pc_count + summary->warning_count, 0);
    assert_true(summary->sleep.low == 0 && summary->sleep.high == 1);
}

static void add_a_mixture(struct bench *bench)
{
    bench_swo(bench, FILTER + 4, 30);
    bench_swo(bench, FILTER, 20);
    bench_swo(bench, MIX, 7);
    bench_swo(bench, HANDLER, 13);
    bench_swo(bench, ASLEEP, 29);
    bench_swo(bench, 0x20000000, 2);
}

static void a_share_is_exactly_samples_over_total(void **state)
{
    add_a_mixture(*state);
    const struct pp_summary *summary = bench_summary(*state);
    const char *order[] = {"filter", "[sleep]", "handler", "mix", "[unknown: RAM]"};
    const uint64_t samples[] = {50, 29, 13, 7, 2};
    assert_int_equal(summary->row_count, 5);
    for (size_t i = 0; i < 5; i++) {
        assert_string_equal(summary->rows[i].name, order[i]);
        assert_int_equal(summary->rows[i].samples, samples[i]);
        assert_true(summary->rows[i].share.value == (double)samples[i] / 101);
    }
    assert_int_equal(summary->samples.total, 101);
    assert_int_equal(summary->samples.sleep, 29);
    assert_int_equal(summary->samples.unknown, 2);
    assert_string_equal(summary->rows[0].file, "src/dsp.c");
}

static void pcs_come_in_address_order(void **state)
{
    add_a_mixture(*state);
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->pc_count, 5);
    assert_int_equal(summary->pcs[0].address, FILTER);
    assert_int_equal(summary->pcs[1].samples, 30);
    assert_near(summary->pcs[1].share, 30.0 / 101, 1e-12);
    assert_int_equal(summary->pcs[4].address, 0x20000000);
}

static void awake_shares_leave_sleep_out(void **state)
{
    add_a_mixture(*state);
    const struct pp_summary *summary = bench_summarise(*state, (struct pp_summary_options){.awake = true});
    assert_int_equal(summary->row_count, 4);
    assert_true(row_named(summary, "filter")->share.value == 50.0 / 72);
    assert_true(summary->sleep.value == 29.0 / 101);
    assert_int_equal(summary->samples.total, 101);
}

static void a_file_has_the_samples_of_its_functions(void **state)
{
    add_a_mixture(*state);
    const struct pp_summary *summary =
        bench_summarise(*state, (struct pp_summary_options){.grouping = PP_BY_FILE});
    assert_int_equal(summary->row_count, 4);
    assert_string_equal(summary->rows[0].file, "src/dsp.c");
    assert_int_equal(summary->rows[0].samples, 57);
    assert_null(summary->rows[0].function);
    assert_near(width_over_binomial(summary->rows[0].share, 101), 1, 0.03);
    assert_int_equal(summary->function_count, 5);
    assert_string_equal(summary->functions[0].name, "filter");
}

static void a_line_is_named_after_the_innermost_inlined_function(void **state)
{
    struct bench *bench = *state;
    const struct pp_location inlined[] = {{"clamp", "inc/math.h", 7}, {"filter", "src/dsp.c", 12}};
    assert_true(pp_symbols_restore_locations(bench->symbols, FILTER + 4, inlined, 2, NULL));
    assert_true(pp_symbols_restore_locations(bench->symbols, FILTER + 20, inlined, 2, NULL));
    assert_true(pp_symbols_restore_locations(bench->symbols, FILTER, &inlined[1], 1, NULL));
    add_a_mixture(bench);
    bench_swo(bench, FILTER + 20, 9);
    const struct pp_summary *summary =
        bench_summarise(bench, (struct pp_summary_options){.grouping = PP_BY_LINE});
    const struct pp_row *row = row_named(summary, "clamp");
    assert_int_equal(row->samples, 39);
    assert_int_equal(row->line, 7);
    assert_string_equal(row->function->name, "filter");
    assert_int_equal(row_named(summary, "filter")->line, 12);
    assert_int_equal(row_named(summary, "mix")->line, 0);
    assert_near(sum_of_shares(summary), 1, 1e-12);
}

static void unknown_pcs_fall_into_the_default_map(void **state)
{
    const uint32_t pcs[] = {0x1FFFF000, 0x3FFFFFFE, 0x40000000, 0x90000000, 0xE0000000, PP_PC_HIDDEN};
    const char *names[] = {"[unknown: code]",     "[unknown: RAM]",    "[unknown: peripherals]",
                           "[unknown: external]", "[unknown: system]", "[unknown: hidden]"};
    for (uint16_t i = 0; i < 6; i++)
        bench_polled(*state, pcs[i], i + 1);
    const struct pp_summary *summary = bench_summary(*state);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(row_named(summary, names[i])->samples, i + 1);
    assert_int_equal(summary->samples.unknown, 21);
}

static void the_later_region_wins_even_after_the_samples(void **state)
{
    struct bench *bench = *state;
    bench_text(bench, PP_EVENT_REGION, 0, "flash=0x08000000-0x08020000");
    bench_swo(bench, 0x08010000, 1);
    bench_swo(bench, 0x08011000, 2);
    bench_swo(bench, 0x20000010, 4);
    bench_swo(bench, FILTER, 8);
    bench_text(bench, PP_EVENT_REGION, 0, "radio=0x08000000-0x08011000");
    bench_text(bench, PP_EVENT_REGION, 0, "radio=0x20000000-0x20000FFF");
    const char *malformed[] = {"x", "=0-0xFFFFFFFF", "x=5", "x=0x09000000-0", "x=a-b"};
    for (size_t i = 0; i < 5; i++)
        bench_text(bench, PP_EVENT_REGION, 0, malformed[i]);
    const struct pp_summary *summary = bench_summary(bench);
    assert_int_equal(summary->row_count, 3);
    assert_int_equal(row_named(summary, "[unknown: radio]")->samples, 5);
    assert_int_equal(row_named(summary, "[unknown: flash]")->samples, 2);
}

static void scattered_and_colliding_addresses_keep_their_own_counts(void **state)
{
    const uint32_t count = 20000;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++)
            bench_swo(*state, 0x10000000 + i / 2 * 0x10000 + i % 2, (uint16_t)(i % 5 + 1));
    }
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->pc_count, count);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(summary->pcs[i].samples, 2 * (i % 5 + 1));
}

static void a_function_restored_between_batches_is_found(void **state)
{
    struct bench *bench = *state;
    bench_swo(bench, FILTER, 1);
    bench_wait(bench, 500 * MS);
    struct pp_function late = {"late", "late", 0x100, 0x110, 0};
    assert_true(
        pp_symbols_restore_function(bench->symbols, &late, &(struct pp_location){"late", "", 0}, NULL));
    bench_swo(bench, 0x104, 3);
    assert_true(row_named(bench_summary(bench), "late")->share.value == 0.75);
}

static void clearing_forgets_samples_and_keeps_what_the_source_said(void **state)
{
    struct bench *bench = *state;
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_TARGET, "stm32f103");
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_BAUD, "2000000");
    bench_text(bench, PP_EVENT_WARNING, PP_WARN_CLONE, "A clone.");
    bench_event(bench, PP_EVENT_CLOCK, 72000000, 0);
    bench_event(bench, PP_EVENT_OVERFLOW, 3, 0);
    bench_polled(bench, FILTER, 10);
    bench_wait(bench, 1010 * MS);
    pp_profile_clear(bench->profile);
    bench_polled(bench, MIX, 4);
    bench_wait(bench, 200 * MS);
    for (int recent = 0; recent < 2; recent++) {
        const struct pp_summary *summary =
            bench_summarise(bench, (struct pp_summary_options){.recent = recent});
        assert_int_equal(summary->samples.total, 4);
        assert_int_equal(summary->overflows, 0);
        assert_near(summary->duration_s, 0.2, 1e-9);
        assert_string_equal(summary->target, "stm32f103");
        assert_int_equal(summary->baud, 2000000);
        assert_int_equal(summary->clock_hz, 72000000);
        assert_warning_says(summary, PP_WARN_CLONE, "A clone.");
    }
}

static void add_random_event(struct bench *bench)
{
    static const uint8_t kinds[] = {1,  1,  1,  1,  2,  3,  3,  4,  16, 17, 18, 32,
                                    33, 34, 35, 36, 37, 48, 49, 50, 64, 9,  200};
    uint64_t bits = pp_random(&bench->random), more = pp_random(&bench->random);
    uint32_t value = bits & 0x300 ? FILTER + (uint32_t)(more % 0x400) : (uint32_t)more >> (bits >> 59);
    bench_event(bench, kinds[(bits >> 16) % sizeof kinds], value,
                (uint16_t)((uint16_t)(more >> 32) >> (bits & 15)));
    bench->now_ns += pp_random(&bench->random) % 64 ? (bits >> 32) % (40 * MS) : more >> (more & 63);
}

static void any_events_give_shares_that_sum_to_one_inside_their_intervals(void **state)
{
    struct bench *bench = *state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        bench_restart(bench, seed);
        bench->timing = seed % 5 ? PP_TIMES_ESTIMATED : PP_TIMES_ABSENT;
        for (uint64_t i = 0; i < seed * 3; i++)
            add_random_event(bench);
        struct pp_summary_options options = {
            .grouping = (enum pp_grouping)(seed % 3), .recent = seed % 7 == 0, .awake = seed % 4 == 0};
        const struct pp_summary *summary = bench_summarise(bench, options);
        for (size_t i = 0; i < summary->row_count; i++) {
            struct pp_share share = summary->rows[i].share;
            assert_true(0 <= share.low && share.low <= share.value && share.value <= share.high &&
                        share.high <= 1);
        }
        if (summary->row_count)
            assert_near(sum_of_shares(summary), 1, 1e-6);
        assert_true(isfinite(summary->samples_per_s) && holds(summary->sleep, summary->sleep.value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(an_empty_profile_has_no_method_rows_or_warnings),
        BENCH_TEST(a_share_is_exactly_samples_over_total),
        BENCH_TEST(pcs_come_in_address_order),
        BENCH_TEST(awake_shares_leave_sleep_out),
        BENCH_TEST(a_file_has_the_samples_of_its_functions),
        BENCH_TEST(a_line_is_named_after_the_innermost_inlined_function),
        BENCH_TEST(unknown_pcs_fall_into_the_default_map),
        BENCH_TEST(the_later_region_wins_even_after_the_samples),
        BENCH_TEST(scattered_and_colliding_addresses_keep_their_own_counts),
        BENCH_TEST(a_function_restored_between_batches_is_found),
        BENCH_TEST(clearing_forgets_samples_and_keeps_what_the_source_said),
        BENCH_TEST(any_events_give_shares_that_sum_to_one_inside_their_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
