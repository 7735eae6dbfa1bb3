#include "tests/profile/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

static void add_function(struct bench *bench, const char *name, uint32_t start, const char *file,
                         uint32_t line)
{
    struct pp_function function = {name, name, start, start + FUNCTION_BYTES, 0};
    struct pp_location origin = {name, file, line};
    assert_true(pp_symbols_restore_function(bench->symbols, &function, &origin, NULL));
}

int bench_set_up(void **state)
{
    struct bench *bench = calloc(1, sizeof *bench);
    *state = bench;
    if (!bench)
        return -1;
    bench->symbols = pp_symbols_new();
    add_function(bench, "filter", FILTER, "src/dsp.c", 10);
    add_function(bench, "mix", MIX, "src/dsp.c", 20);
    add_function(bench, "handler", HANDLER, "src\\board.c", 30);
    bench_restart(bench, 1);
    return 0;
}

int bench_tear_down(void **state)
{
    struct bench *bench = *state;
    pp_summary_free(bench->summary);
    pp_profile_free(bench->profile);
    pp_symbols_free(bench->symbols);
    pp_event_list_free(&bench->events);
    free(bench);
    return 0;
}

void bench_restart(struct bench *bench, uint64_t seed)
{
    pp_profile_free(bench->profile);
    bench->profile = pp_profile_new(bench->symbols);
    assert_non_null(bench->profile);
    bench->timing = PP_TIMES_ESTIMATED;
    bench->now_ns = 0;
    bench->random = seed;
}

void bench_event(struct bench *bench, enum pp_event_kind kind, uint32_t value, uint16_t detail)
{
    pp_event_list_add(&bench->events, kind, bench->now_ns, value, detail);
}

void bench_text(struct bench *bench, enum pp_event_kind kind, uint16_t detail, const char *text)
{
    pp_event_list_add_text(&bench->events, kind, bench->now_ns, detail, "%s", text);
}

void bench_swo(struct bench *bench, uint32_t pc, uint16_t count)
{
    bench_event(bench, pc == ASLEEP ? PP_EVENT_SWO_SLEEP : PP_EVENT_SWO_PC, pc, count);
}

void bench_polled(struct bench *bench, uint32_t pc, uint16_t count)
{
    bench_event(bench, pc == ASLEEP ? PP_EVENT_POLLED_SLEEP : PP_EVENT_POLLED_PC, pc, count);
}

void bench_wait(struct bench *bench, uint64_t ns)
{
    bench->now_ns += ns;
    struct pp_batch batch = pp_event_list_batch(&bench->events, bench->timing, bench->now_ns);
    pp_profile_add(bench->profile, &batch);
    pp_event_list_clear(&bench->events);
}

void bench_run(struct bench *bench, bench_firmware *firmware, struct bench_sampling sampling, uint64_t ns)
{
    bench_event(bench, PP_EVENT_CLOCK, sampling.clock_hz, 0);
    bench_event(bench, PP_EVENT_PERIOD, sampling.period_cycles, 0);
    uint64_t cycles_per_us = sampling.clock_hz / 1000000;
    uint64_t start = bench->now_ns / 1000 * cycles_per_us, end = start + ns / 1000 * cycles_per_us;
    uint64_t end_ns = bench->now_ns + ns;
    uint64_t swo = sampling.period_cycles ? start + pp_random(&bench->random) % sampling.period_cycles : end;
    uint64_t poll = sampling.polling ? start : end, reads_left = 1;
    while (swo < end || poll < end) {
        uint64_t cycle = swo < poll ? swo : poll;
        bench->now_ns = cycle * 1000 / cycles_per_us;
        if (cycle == swo) {
            bench_swo(bench, firmware(cycle, &bench->random), 1);
            swo += sampling.period_cycles;
            continue;
        }
        bench_polled(bench, firmware(cycle, &bench->random), 1);
        poll += pp_random_between(&bench->random, 45 * cycles_per_us, 47 * cycles_per_us);
        if (--reads_left == 0) {
            reads_left = pp_random_between(&bench->random, 43, 174);
            poll += pp_random_between(&bench->random, 1000 * cycles_per_us, 10000 * cycles_per_us);
            bench_wait(bench, 0);
        }
    }
    bench_wait(bench, end_ns - bench->now_ns);
}

const struct pp_summary *bench_summarise(struct bench *bench, struct pp_summary_options options)
{
    bench_wait(bench, 0);
    pp_summary_free(bench->summary);
    bench->summary = pp_profile_summarise(bench->profile, &options, NULL);
    assert_non_null(bench->summary);
    return bench->summary;
}

const struct pp_summary *bench_summary(struct bench *bench)
{
    return bench_summarise(bench, (struct pp_summary_options){0});
}

const struct pp_row *row_named(const struct pp_summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->row_count; i++) {
        if (strcmp(summary->rows[i].name, name) == 0)
            return &summary->rows[i];
    }
    fail_msg("no row is named %s", name);
    abort();
}

const char *warning_text(const struct pp_summary *summary, enum pp_warning code)
{
    for (size_t i = 0; i < summary->warning_count; i++) {
        if (summary->warnings[i].code == code)
            return summary->warnings[i].message;
    }
    return NULL;
}

void assert_warning_says(const struct pp_summary *summary, enum pp_warning code, const char *part)
{
    const char *text = warning_text(summary, code);
    if (!text || !strstr(text, part))
        fail_msg("%s should say \"%s\", and says \"%s\"", pp_warning_name(code), part, text ? text : "");
}

double sum_of_shares(const struct pp_summary *summary)
{
    double sum = 0;
    for (size_t i = 0; i < summary->row_count; i++)
        sum += summary->rows[i].share.value;
    return sum;
}

bool holds(struct pp_share share, double truth)
{
    return share.low <= truth && truth <= share.high;
}

double width_over_binomial(struct pp_share share, uint64_t samples)
{
    return (share.high - share.low) / (2 * 1.96 * sqrt(share.value * (1 - share.value) / (double)samples));
}

void check_near(double value, double expected, double tolerance, const char *what)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%s is %.9g, not within %g of %.9g", what, value, tolerance, expected);
}
