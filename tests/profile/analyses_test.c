#include <string.h>

#include "profile/distribution.h"
#include "profile/exceptions.h"
#include "profile/itm_text.h"
#include "profile/time_range.h"
#include "tests/profile/bench.h"

enum {
    ENTER = PP_EXCEPTION_ENTER,
    EXIT = PP_EXCEPTION_EXIT,
    RETURN = PP_EXCEPTION_RETURN,
    LATE = 0x100,
};

static void after(struct bench *bench, uint32_t cycles, unsigned action, uint32_t number)
{
    bench_event(bench, PP_EVENT_EXCEPTION, number, action & 0xFF);
    bench_event(bench, PP_EVENT_TRACE_TIME, cycles, action & LATE ? 1 : 0);
}

static void run_tick(struct bench *bench, uint32_t idle_cycles, uint32_t cycles)
{
    after(bench, idle_cycles, ENTER, 15);
    after(bench, cycles, EXIT, 15);
    after(bench, 10, RETURN, 0);
}

static struct pp_handler_row handler(struct bench *bench, unsigned number)
{
    bench_wait(bench, MS);
    const struct pp_exception_summary *table = bench_summary(bench)->exceptions;
    for (size_t i = 0; i < table->count; i++)
        if (table->handlers[i].number == number)
            return table->handlers[i];
    return (struct pp_handler_row){0};
}

static void nested_and_tail_chained_runs_have_their_own_cycles(void **state)
{
    struct bench *bench = *state;
    bench_event(bench, PP_EVENT_CLOCK, 1000000, 0);
    bench_text(bench, PP_EVENT_HANDLER_NAME, 44, "timer");
    after(bench, 100, ENTER, 15);
    after(bench, 100, ENTER, 44);
    after(bench, 30, ENTER, 45);
    after(bench, 50, EXIT, 45);
    after(bench, 10, RETURN, 44);
    after(bench, 60, EXIT, 44);
    after(bench, 10, RETURN, 15);
    after(bench, 40, EXIT, 15);
    after(bench, 6, ENTER, 14);
    after(bench, 20, EXIT, 14);
    after(bench, 574, RETURN, 0);
    static const unsigned expected[][4] = {
        {15, 150, 300, 1}, {44, 100, 150, 2}, {45, 50, 50, 3}, {14, 20, 20, 1}};
    for (size_t i = 0; i < 4; i++) {
        struct pp_handler_row row = handler(bench, expected[i][0]);
        assert_int_equal(row.own.most, expected[i][1]);
        assert_int_equal(row.total.least, expected[i][2]);
        assert_int_equal(row.deepest, expected[i][3]);
        assert_int_equal(row.inexact, 0);
        assert_near(row.share, expected[i][1] / 1000.0, 1e-9);
        assert_near(row.per_s, 1000, 1e-6);
    }
    assert_string_equal(handler(bench, 44).name, "timer");
    assert_string_equal(handler(bench, 45).name, "IRQ 29");
}

static void inexact_runs_stay_out_of_the_extremes(void **state)
{
    struct bench *bench = *state;
    run_tick(bench, 890, 100);
    run_tick(bench, 880, 120);
    run_tick(bench, 880, 110);
    after(bench, 900, ENTER, 15);
    after(bench, 5000, EXIT | LATE, 15);
    after(bench, 10, RETURN, 0);
    after(bench, 900, ENTER, 15);
    bench_event(bench, PP_EVENT_OVERFLOW, 1, 0);
    after(bench, 7000, RETURN, 0);
    run_tick(bench, 50, 9000); /* The loss may lie in this one. */
    run_tick(bench, 50, 110);
    struct pp_handler_row row = handler(bench, 15);
    assert_int_equal(row.count, 7);
    assert_int_equal(row.inexact, 3);
    assert_int_equal(row.total.most, 120);
    assert_near(row.total.mean, 110, 1e-9);
    assert_int_equal(row.period.count, 4);
    assert_int_equal(row.period.least, 990);
    assert_warning_says(bench->summary, PP_WARN_EXCEPTIONS_LOST, "1 place,");
}

static void a_return_closes_a_run_whose_exit_was_lost(void **state)
{
    struct bench *bench = *state;
    after(bench, 100, ENTER, 15);
    bench_event(bench, PP_EVENT_OVERFLOW, 1, 0);
    after(bench, 300, RETURN, 0);
    struct pp_handler_row row = handler(bench, 15);
    assert_true(row.total.approximate && !row.total.exact);
    assert_near(row.total.mean, 300, 1e-9);
}

static void no_run_reaches_across_a_gap(void **state)
{
    struct bench *bench = *state;
    static const uint8_t breaks[][2] = {{PP_EVENT_GAP_BEGIN, PP_EVENT_GAP_END},
                                        {PP_EVENT_DAMAGED, PP_EVENT_GAP_END},
                                        {PP_EVENT_LOST, PP_EVENT_GAP_END},
                                        {PP_EVENT_OVERFLOW, PP_EVENT_OVERFLOW}};
    for (size_t i = 0; i < 4; i++) {
        after(bench, 100, ENTER, 15);
        bench_event(bench, breaks[i][0], 1, PP_LOST_IN_PROBE);
        bench_event(bench, breaks[i][1], 1, 0);
        after(bench, 300, EXIT, 15);
        after(bench, 10, RETURN, 0);
    }
    struct pp_handler_row row = handler(bench, 15);
    assert_int_equal(row.inexact, 4);
    assert_true(row.total.mean < 0 && row.share < 0 && !row.period.count);
}

static void jitter_is_the_deviation_of_the_period(void **state)
{
    struct bench *bench = *state;
    for (uint32_t i = 0; i <= 100; i++)
        run_tick(bench, i % 2 ? 71880 : 71900, 100);
    struct pp_handler_row row = handler(bench, 15);
    assert_near(row.period.mean, 72000, 1e-6);
    assert_near(row.period.jitter, 10, 1e-6);
}

static void a_percentile_is_never_low_and_hardly_high(void **state)
{
    (void)state;
    static struct pp_distribution distribution;
    for (uint64_t step = 1; step < 1000000; step *= 7) {
        memset(&distribution, 0, sizeof distribution);
        for (uint64_t i = 1; i <= 200; i++)
            pp_distribution_add(&distribution, i * step);
        assert_in_range(pp_distribution_percentile(&distribution, 0.99), 198 * step, 198 * step * 129 / 128);
    }
}

static uint64_t samples_in(struct bench *bench, const char *name)
{
    struct pp_context context;
    assert_true(pp_context_parse(name, &context));
    bench_restart(bench, 1);
    pp_profile_limit(bench->profile, &context);
    bench_swo(bench, MIX, 1000);
    bench_text(bench, PP_EVENT_HANDLER_NAME, 44, "timer");
    after(bench, 1, ENTER, 15);
    bench_swo(bench, FILTER, 1);
    after(bench, 1, ENTER, 44);
    bench_swo(bench, FILTER, 2);
    bench_polled(bench, FILTER, 100);
    bench_event(bench, PP_EVENT_OVERFLOW, 1, 0);
    bench_swo(bench, MIX, 1000);
    after(bench, 1, RETURN, 0);
    bench_swo(bench, FILTER, 4);
    bench_swo(bench, ASLEEP, 8);
    bench_wait(bench, MS);
    assert_int_equal(bench_summary(bench)->placed_samples, 15);
    return bench->summary->samples.total;
}

static void hotspots_can_be_of_one_context(void **state)
{
    struct bench *bench = *state;
    assert_int_equal(samples_in(bench, " Thread "), 12);
    assert_near(row_named(bench->summary, "filter")->share.value, 4.0 / 12, 1e-9);
    assert_int_equal(samples_in(bench, "handlers"), 3);
    assert_int_equal(samples_in(bench, "systick"), 1);
    assert_int_equal(samples_in(bench, "timer"), 2);
    assert_int_equal(samples_in(bench, "IRQ28"), 2);
    assert_int_equal(samples_in(bench, "44"), 2);
    assert_int_equal(samples_in(bench, "timmer"), 0);
    assert_warning_says(bench->summary, PP_WARN_CONTEXT, "No handler called timmer");
}

static void a_stray_data_packet_makes_no_variable(void **state)
{
    struct bench *bench = *state;
    for (int writes = 1; writes <= 20; writes++) {
        bench_event(bench, PP_EVENT_DATA_VALUE, 7, pp_data_detail(3, 4, true));
        bench_event(bench, PP_EVENT_TRACE_TIME, 100, 0);
        if (writes == 1)
            bench_event(bench, PP_EVENT_DAMAGED, 1, 3);
        bench_wait(bench, MS);
        if (writes == 1 || writes == 20)
            assert_int_equal(bench_summary(bench)->variables != NULL, writes == 20);
    }
}

static void print(struct bench *bench, unsigned port, const char *text)
{
    for (; *text; text++)
        bench_event(bench, PP_EVENT_ITM_WRITE, (uint8_t)*text, (uint16_t)(port << 8 | 1));
}

static void text_is_kept_by_port_without_control_characters(void **state)
{
    struct bench *bench = *state;
    print(bench, 3, "three");
    print(bench, 0, "\x1b[1;31mcaf\xc3\xa9\x1b[0m\r\n\r\ntitle\x1b]0;x\a and \xc2\x9b and \xff too\r");
    bench_event(bench, PP_EVENT_ITM_WRITE, 'o' | 'k' << 8, 4);
    bench_wait(bench, MS);
    const struct pp_text_summary *text = bench_summary(bench)->text;
    assert_int_equal(text->count, 2);
    assert_string_equal(text->ports[0].text, "caf\xc3\xa9\n\ntitle?]0;x? and ? and ? too\nok");
    assert_false(text->ports[0].binary);
    assert_string_equal(text->ports[1].text, "three");
}

static void only_the_latest_text_is_held(void **state)
{
    struct bench *bench = *state;
    for (size_t i = 0; i < PP_TEXT_KEPT_BYTES / 8; i++)
        print(bench, 0, "1234567\n");
    print(bench, 0, "end");
    bench_wait(bench, MS);
    const struct pp_port_text *port = bench_summary(bench)->text->ports;
    assert_int_equal(port->omitted, 3);
    assert_memory_equal(port->text, "4567\n", 5);
    assert_string_equal(port->text + PP_TEXT_KEPT_BYTES - 5, "7\nend");
}

static void add_to_profile(void *profile, const struct pp_batch *batch)
{
    pp_profile_add(profile, batch);
}

static void clear_profile(void *profile)
{
    pp_profile_clear(profile);
}

static void a_time_range_limits_every_table(void **state)
{
    struct bench *bench = *state;
    struct pp_range_cutter cutter = {
        .range = {25 * MS, 42 * MS}, .sink = {add_to_profile, bench->profile}, .begin = clear_profile};
    bench_text(bench, PP_EVENT_HANDLER_NAME, 15, "tick");
    for (uint32_t ms = 0; ms < 100; ms++) {
        bench_swo(bench, FILTER, 1);
        run_tick(bench, 900 - ms, 90 + ms);
        print(bench, 0, (char[]){(char)('0' + ms % 10), '\0'});
        if (ms == 80) {
            bench_text(bench, PP_EVENT_WARNING, PP_WARN_ELF_MISMATCH, "always true");
            bench_text(bench, PP_EVENT_WARNING, PP_WARN_TARGET_RESET, "only then");
        }
        bench->now_ns += MS;
        struct pp_batch batch = pp_event_list_batch(&bench->events, PP_TIMES_ESTIMATED, bench->now_ns);
        if (ms % 10 == 9) {
            pp_range_cutter_add(&cutter, &batch);
            pp_event_list_clear(&bench->events);
        }
    }
    bench->now_ns = 0;
    assert_true(pp_range_cutter_finish(&cutter, "run", NULL));
    const struct pp_summary *summary = bench_summary(bench);
    assert_near(summary->duration_s, 0.017, 1e-9);
    assert_int_equal(summary->samples.total, 17);
    assert_string_equal(summary->text->ports[0].text, "56789012345678901");
    const struct pp_handler_row *row = summary->exceptions->handlers;
    assert_string_equal(row->name, "tick");
    assert_true(row->count == 17 && row->total.least == 115 && row->total.most == 131);
    assert_near(row->share, 0.123, 1e-9);
    assert_true(warning_text(summary, PP_WARN_ELF_MISMATCH) && !warning_text(summary, PP_WARN_TARGET_RESET));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(nested_and_tail_chained_runs_have_their_own_cycles),
        BENCH_TEST(inexact_runs_stay_out_of_the_extremes),
        BENCH_TEST(a_return_closes_a_run_whose_exit_was_lost),
        BENCH_TEST(no_run_reaches_across_a_gap),
        BENCH_TEST(jitter_is_the_deviation_of_the_period),
        cmocka_unit_test(a_percentile_is_never_low_and_hardly_high),
        BENCH_TEST(hotspots_can_be_of_one_context),
        BENCH_TEST(a_stray_data_packet_makes_no_variable),
        BENCH_TEST(text_is_kept_by_port_without_control_characters),
        BENCH_TEST(only_the_latest_text_is_held),
        BENCH_TEST(a_time_range_limits_every_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
