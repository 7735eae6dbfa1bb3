/* The warnings that a summary carries. */
#include "tests/profile/bench.h"

static void each_kind_of_loss_is_kept_apart(void **state)
{
    bench_swo(*state, FILTER, 900);
    bench_event(*state, PP_EVENT_OVERFLOW, 2, 0);
    bench_event(*state, PP_EVENT_LOST, 50, PP_LOST_IN_CHIP);
    bench_event(*state, PP_EVENT_LOST, 30, PP_LOST_IN_PROBE);
    bench_event(*state, PP_EVENT_LOST, 15, PP_LOST_IN_HOST);
    bench_event(*state, PP_EVENT_DAMAGED, 5, 21);
    const struct pp_summary *summary = bench_summary(*state);
    const struct pp_sample_counts counts = {
        .total = 900, .damaged = 5, .lost = 95, .lost_in_chip = 50, .lost_in_probe = 30};
    assert_memory_equal(&summary->samples, &counts, sizeof counts);
    assert_warning_says(summary, PP_WARN_OVERFLOW, "(2 overflows), and about 50 samples (5.0%)");
    assert_warning_says(summary, PP_WARN_OVERFLOW, "--rate");
    assert_warning_says(summary, PP_WARN_PROBE_LOSS, "30 samples (3.0%)");
    assert_warning_says(summary, PP_WARN_HOST_LOSS, "15 samples");
    assert_warning_says(summary, PP_WARN_DAMAGED, "21 bytes and about 5 samples");
}

static void the_sources_text_is_joined_to_the_figures(void **state)
{
    bench_event(*state, PP_EVENT_OVERFLOW, 1, 0);
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_OVERFLOW, "the rate was lowered to 9 a second");
    assert_warning_says(bench_summary(*state), PP_WARN_OVERFLOW,
                        "lost samples. The rate was lowered to 9 a second");
}

static void a_later_warning_replaces_or_withdraws_an_earlier_one(void **state)
{
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_TARGET_RESET, "once");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_SWO_SILENT, "silent");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_TARGET_RESET, "twice");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_SWO_SILENT, "");
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->warning_count, 1);
    assert_string_equal(summary->warnings[0].message, "twice");
}

static void the_wrong_elf_comes_first_and_a_later_releases_code_last(void **state)
{
    bench_text(*state, PP_EVENT_WARNING, 100, "new");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_TRUNCATED, "cut");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_ELF_MISMATCH, "wrong");
    const struct pp_summary *summary = bench_summary(*state);
    assert_int_equal(summary->warning_count, 3);
    assert_int_equal(summary->warnings[0].code, PP_WARN_ELF_MISMATCH);
    assert_string_equal(summary->warnings[2].message, "new");
}

static void swo_without_polling_is_unchecked_and_says_so_once(void **state)
{
    bench_swo(*state, FILTER, 10);
    assert_warning_says(bench_summary(*state), PP_WARN_ALIASING_UNCHECKED, "could not be checked");
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_ALIASING_UNCHECKED, "A capture file.");
    assert_string_equal(warning_text(bench_summary(*state), PP_WARN_ALIASING_UNCHECKED), "A capture file.");
}

static void unknown_pcs_are_notable_by_their_share_of_the_time_awake(void **state)
{
    bench_polled(*state, ASLEEP, 60000);
    bench_polled(*state, FILTER, 900);
    bench_polled(*state, 0x20000000, 20);
    assert_null(warning_text(bench_summary(*state), PP_WARN_UNKNOWN_PCS));
    bench_polled(*state, 0x1FFFF000, 80);
    assert_warning_says(bench_summary(*state), PP_WARN_UNKNOWN_PCS, "10.0% of the time awake");
    assert_warning_says(bench_summary(*state), PP_WARN_UNKNOWN_PCS, "[unknown: code]");
    bench_polled(*state, PP_PC_HIDDEN, 500);
    assert_warning_says(bench_summary(*state), PP_WARN_UNKNOWN_PCS, "Secure");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_kind_of_loss_is_kept_apart),
        BENCH_TEST(the_sources_text_is_joined_to_the_figures),
        BENCH_TEST(a_later_warning_replaces_or_withdraws_an_earlier_one),
        BENCH_TEST(the_wrong_elf_comes_first_and_a_later_releases_code_last),
        BENCH_TEST(swo_without_polling_is_unchecked_and_says_so_once),
        BENCH_TEST(unknown_pcs_are_notable_by_their_share_of_the_time_awake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
