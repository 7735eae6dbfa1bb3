#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tests/targets/counters/model.h"

#define PMU .table = "armv8-1-m", .counters = 4

static void totals_are_exact_across_many_wraps_with_few_stops(void **state)
{
    (void)state;
    struct model model = {PMU, .events = "cycles,loads", .rates = {{"cycles", 9e8}}, .seconds = 100,
                          .halts = true};
    struct pp_summary *summary = model_run(&model);
    assert_int_equal(count_of(summary, 0, "cycles")->count, UINT64_C(90000000000));
    assert_int_equal(count_of(summary, 0, "loads")->count, 600000);
    assert_true(count_of(summary, 0, "loads")->counted_fraction == 1);
    assert_in_range(model.exchanges, 21, 50);
    assert_reported(summary, "text", "90,000,000,000  cycles");
    pp_summary_free(summary);
}

static void twelve_events_take_turns_on_four_counters(void **state)
{
    (void)state;
    for (int halts = 0; halts < 2; halts++) {
        struct model model = {PMU, .events = "1,3,4,{6,7},8,9,10,12,15,19,r14", .seconds = 6, .halts = halts};
        struct pp_summary *summary = model_run(&model);
        const struct pp_count *loads = count_of(summary, 0, "loads"),
                              *stores = count_of(summary, 0, "stores");
        assert_in_range(loads->count, 35990, 36010);
        assert_in_range(count_of(summary, 0, "icache_accesses")->count, 119950, 120050);
        assert_true(fabs(loads->counted_fraction - 1 / 3.0) < 0.06);
        assert_true(loads->counted_fraction == stores->counted_fraction);
        assert_reported(summary, "text", "scaled from 3");
        pp_summary_free(summary);
    }
}

static void an_event_that_never_had_a_turn_is_not_zero(void **state)
{
    (void)state;
    struct model model = {.table = "armv8-1-m", .counters = 1, .events = "loads,stores", .seconds = 0.01};
    struct pp_summary *summary = model_run(&model);
    assert_false(count_of(summary, 0, "stores")->counted);
    assert_reported(summary, "text", "not counted  stores");
    assert_reported(summary, "json", "\"count\": null");
    assert_reported(summary, "csv", "event,stores,,,0,");
    pp_summary_free(summary);
}

static void intervals_add_up_and_the_clock_has_its_range(void **state)
{
    (void)state;
    struct model model = {PMU,          .events = "loads", .rates = {{"cycles", 1e8}},
                          .seconds = 4, .interval_s = 1,   .faster_from_s = 2};
    struct pp_summary *summary = model_run(&model);
    const struct pp_count_summary *counts = &summary->counts;
    assert_int_equal(counts->interval_count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(counts->intervals[i].counts[0].count, i < 2 ? 6000 : 12000);
    assert_int_equal(counts->total.counts[0].count, 36000);
    assert_reported(summary, "text", "least 100 MHz, mean 150 MHz, greatest 200 MHz");
    assert_reported(summary, "csv", "interval,2.000000,3.000000,0,core0,event,loads,12000,,1,,\n");
    pp_summary_free(summary);
}

static void cores_stand_side_by_side(void **state)
{
    (void)state;
    struct model model = {PMU, .units = 2, .events = "loads,stores@core1", .seconds = 2, .interval_s = 1};
    struct pp_summary *summary = model_run(&model);
    assert_null(summary->next_core);
    assert_reported(summary, "text", "    1.000             6,000             3,000  loads");
    assert_reported(summary, "text", "-             7,000  stores");
    pp_summary_free(summary);
}

static void what_the_firmware_spoils_is_left_out(void **state)
{
    (void)state;
    struct model model = {PMU, .events = "loads", .seconds = 2, .tampered_at_s = 1};
    struct pp_summary *summary = model_run(&model);
    assert_int_equal(count_of(summary, 0, "loads")->count, 12000);
    assert_true(fabs(count_of(summary, 0, "loads")->counted_fraction - 0.95) < 1e-9);
    assert_reported(summary, "text", "WARNING counters_changed");
    pp_summary_free(summary);
}

static void passes_give_means_even_in_turns(void **state)
{
    (void)state;
    struct model model = {PMU, .events = "1,3,4,6,7", .rates = {{"passes", 100}}, .seconds = 4,
                          .between = "0x100,0x200"};
    struct pp_summary *summary = model_run(&model);
    assert_int_equal(count_of(summary, 0, "passes")->count, 400);
    assert_true(fabs(count_of(summary, 0, "stores")->per_pass / 70 - 1) < 0.03);
    pp_summary_free(summary);
}

static void mistakes_are_refused_with_their_reason(void **state)
{
    (void)state;
    static const struct {
        const char *events, *message, *hint;
    } cases[] = {
        {"cylces", "'cylces' is no event", "did you mean cycles?"},
        {"Branch-Mises", "'branch_mises' is no event", "branch_misses"},
        {"{1,3,4,6,7}", "does not fit the 4 counters", "split it"},
        {"loads:u", "has no filter :u", "leave it out"},
        {"0x10000", "its numbers are 0 to 65535", ""},
        {"loads@dsp0", "has no 'dsp0'", "core0"},
        {"{loads,{stores}}", "not a list of events", ""},
        {"{loads", "not a list of events", ""},
        {",", "not a list of events", ""},
    };
    for (size_t i = 0; i < PP_COUNT(cases); i++) {
        struct model model = {PMU, .events = cases[i].events, .seconds = 1};
        assert_null(model_run(&model));
        assert_int_equal(model.error.code, PP_E_ARGUMENT);
        if (!strstr(model.error.message, cases[i].message) || !strstr(model.error.hint, cases[i].hint))
            fail_msg("%s: %s; %s", cases[i].events, model.error.message, model.error.hint);
        assert_int_equal(model.exchanges, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_exact_across_many_wraps_with_few_stops),
        cmocka_unit_test(twelve_events_take_turns_on_four_counters),
        cmocka_unit_test(an_event_that_never_had_a_turn_is_not_zero),
        cmocka_unit_test(intervals_add_up_and_the_clock_has_its_range),
        cmocka_unit_test(cores_stand_side_by_side),
        cmocka_unit_test(what_the_firmware_spoils_is_left_out),
        cmocka_unit_test(passes_give_means_even_in_turns),
        cmocka_unit_test(mistakes_are_refused_with_their_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
