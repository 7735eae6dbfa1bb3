#include <math.h>
#include <string.h>

#include "base/array.h"
#include "profile/counts/budget.h"
#include "tests/targets/counters/model.h"

#define PMU .table = "armv8-1-m", .counters = 8

static void many_instruction_line_fills_put_code_layout_first(void **state)
{
    (void)state;
    struct model model = {
        .table = "armv8-1-m",
        .counters = 4,
        .events = "cycles,stall_frontend,stall_backend,dcache_refills,dcache_accesses,icache_refills",
        .rates = {{"cycles", 200e6},
                  {"stall_frontend", 15e6},
                  {"stall_backend", 5e6},
                  {"dcache_refills", 4e6},
                  {"dcache_accesses", 200e6},
                  {"icache_refills", 100e6}},
        .seconds = 10};
    struct pp_summary *summary = model_run(&model);
    assert_non_null(summary);
    assert_true(fabs(metric_of(summary, "stall_share") - 0.10) < 1e-5);
    assert_true(fabs(metric_of(summary, "dcache_miss_rate") - 0.02) < 1e-5);
    assert_true(fabs(metric_of(summary, "icache_fill_rate") - 0.5) < 1e-5);
    assert_int_equal(summary->counts.advice_count, 4);
    assert_non_null(strstr(summary->counts.metrics[summary->counts.advice[0]].advice, "code layout"));
    assert_reported(summary, "text", "1. Instruction line fills: 0.5 a cycle");
    assert_reported(summary, "text", "2. Data cache miss rate: 2.00%");
    pp_summary_free(summary);
}

static void the_e200s_own_metrics_put_code_layout_first_too(void **state)
{
    (void)state;
    struct model model = {.table = "e200z7",
                          .counters = 4,
                          .events = "cycles,stalls,{loads,stores,dcache_linefills},icache_linefills",
                          .rates = {{"cycles", 200e6},
                                    {"stall_issue", 20e6},
                                    {"loads", 150e6},
                                    {"stores", 50e6},
                                    {"dcache_linefills", 4e6},
                                    {"icache_linefills", 100e6}},
                          .seconds = 10};
    struct pp_summary *summary = model_run(&model);
    assert_non_null(summary);
    assert_true(fabs(metric_of(summary, "stall_share") - 0.10) < 1e-5);
    assert_true(fabs(metric_of(summary, "dcache_miss_rate") - 0.02) < 1e-5);
    assert_true(fabs(metric_of(summary, "icache_fill_rate") - 0.5) < 1e-5);
    assert_non_null(strstr(summary->counts.metrics[summary->counts.advice[0]].advice, "code layout"));
    assert_reported(summary, "text", "1. Instruction line fills: 0.5 a cycle");
    assert_reported(summary, "text", "2. Data cache miss rate: 2.00%");
    pp_summary_free(summary);
}

static void alarms_flag_each_interval_that_is_over(void **state)
{
    (void)state;
    struct model model = {PMU,
                          .events = "cycles",
                          .seconds = 3.5,
                          .interval_s = 1,
                          .faster_from_s = 2,
                          .options.alarms =
                              (const char *const[]){"Loads > 6k", "branch_miss_rate>200%", "r7<7000", NULL}};
    struct pp_summary *summary = model_run(&model);
    const struct pp_count_summary *counts = &summary->counts;
    assert_int_equal(counts->alarms[0].over, 1);
    assert_int_equal(counts->alarms[1].within, 4);
    assert_int_equal(counts->alarms[2].over, 0);
    assert_int_equal(counts->breach_count, 1);
    assert_reported(summary, "text", "3.000 ALARM Loads > 6k: 12,000");
    pp_error error;
    assert_false(pp_alarms_verdict(counts, &error));
    assert_int_equal(error.code, PP_E_OVER_BUDGET);
    pp_summary_free(summary);
}

static void an_alarm_between_two_places_is_on_the_mean_of_a_pass(void **state)
{
    (void)state;
    struct model model = {PMU,
                          .events = "loads",
                          .rates = {{"passes", 100}},
                          .seconds = 1,
                          .between = "0x100,0x200",
                          .options.alarms = (const char *const[]){"loads>59", "loads>60", NULL}};
    struct pp_summary *summary = model_run(&model);
    assert_int_equal(summary->counts.alarms[0].over, 1);
    assert_int_equal(summary->counts.alarms[1].within, 1);
    pp_summary_free(summary);
}

static void an_alarm_on_what_was_not_counted_does_not_pass(void **state)
{
    (void)state;
    struct model model = {.table = "armv8-1-m",
                          .counters = 1,
                          .events = "loads,stores",
                          .seconds = 0.01,
                          .options.alarms = (const char *const[]){"stores>1G", NULL}};
    struct pp_summary *summary = model_run(&model);
    pp_error error;
    assert_false(pp_alarms_verdict(&summary->counts, &error));
    assert_int_equal(error.code, PP_E_UNSUPPORTED);
    pp_summary_free(summary);
}

static void energy_follows_the_shares(void **state)
{
    (void)state;
    struct model model = {.table = "cortex-m",
                          .counters = 6,
                          .events = "cycles",
                          .seconds = 2,
                          .rates = {{"cycles", 100e6},
                                    {"sleep_cycles", 50e6},
                                    {"multi_cycle_stalls", 4e6},
                                    {"load_store_stalls", 6e6}}};
    assert_true(pp_power_parse("Active=100mW, stall=60,sleep=0.5", &model.options.power, NULL));
    struct pp_summary *summary = model_run(&model);
    assert_true(fabs(summary->counts.units[0].energy.joules - 2 * (0.4 * 100 + 0.1 * 60 + 0.5 * 0.5) / 1e3) <
                1e-9);
    assert_reported(summary, "text", "92.5 mJ, a mean of 46.25 mW");
    pp_summary_free(summary);
}

static void malformed_budgets_are_refused(void **state)
{
    (void)state;
    const char *const alarms[] = {"",          "cycles",    ">5",    "cycles>",
                                  "cycles>-1", "cycles>5x", "a,b>5", "cycles>1>2"};
    for (size_t i = 0; i < PP_COUNT(alarms); i++)
        assert_false(pp_alarm_parse(alarms[i], &(struct pp_alarm_rule){0}, NULL));
    const char *const powers[] = {
        "", "100", "sleep=1", "active=-1", "active=1,idle=2", "active=1,active=2", "active=1W"};
    for (size_t i = 0; i < PP_COUNT(powers); i++)
        assert_false(pp_power_parse(powers[i], &(struct pp_power){0}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_instruction_line_fills_put_code_layout_first),
        cmocka_unit_test(the_e200s_own_metrics_put_code_layout_first_too),
        cmocka_unit_test(alarms_flag_each_interval_that_is_over),
        cmocka_unit_test(an_alarm_between_two_places_is_on_the_mean_of_a_pass),
        cmocka_unit_test(an_alarm_on_what_was_not_counted_does_not_pass),
        cmocka_unit_test(energy_follows_the_shares),
        cmocka_unit_test(malformed_budgets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
