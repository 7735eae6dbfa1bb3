/* bench.h: a profile of made-up functions, and ways to feed it events. */
#pragma once
#include "base/event_list.h"
#include "base/warning.h"
#include "profile/profile.h"
#include "tests/test.h"

enum {
    /* Each function is FUNCTION_BYTES long, and starts at line 10, 20 or 30. */
    FILTER = 0x08000100,  /* In src/dsp.c. */
    MIX = 0x08000200,     /* In src/dsp.c. */
    HANDLER = 0x08000300, /* In src\board.c. */
    FUNCTION_BYTES = 0x100,
    ASLEEP = 0, /* In place of a PC. */
};

#define MS UINT64_C(1000000)

struct bench {
    struct pp_symbols *symbols;
    struct pp_profile *profile;
    struct pp_summary *summary;
    struct pp_event_list events;
    enum pp_timing timing;
    uint64_t now_ns;
    uint64_t random;
};

/* For cmocka: the state is a bench. */
int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

/* Starts a new run with the same functions. */
void bench_restart(struct bench *bench, uint64_t seed);

/* These happen at `now_ns`. */
void bench_event(struct bench *bench, enum pp_event_kind kind, uint32_t value, uint16_t detail);
void bench_text(struct bench *bench, enum pp_event_kind kind, uint16_t detail, const char *text);
void bench_swo(struct bench *bench, uint32_t pc, uint16_t count);
void bench_polled(struct bench *bench, uint32_t pc, uint16_t count);

/* Lets time pass, and hands the events so far to the profile. */
void bench_wait(struct bench *bench, uint64_t ns);

/* The PC at a cycle, or ASLEEP. `random` is there for code that keeps no time. */
typedef uint32_t bench_firmware(uint64_t cycle, uint64_t *random);

struct bench_sampling {
    uint32_t clock_hz;
    uint32_t period_cycles; /* 0: no SWO. */
    bool polling;           /* In bursts of 2 to 8 ms, some 10,000 reads a second. */
};

void bench_run(struct bench *bench, bench_firmware *firmware, struct bench_sampling sampling, uint64_t ns);

/* Valid until the next. */
const struct pp_summary *bench_summarise(struct bench *bench, struct pp_summary_options options);
const struct pp_summary *bench_summary(struct bench *bench);

/* Fails the test if there is no such row. */
const struct pp_row *row_named(const struct pp_summary *summary, const char *name);

/* NULL if it was not given. */
const char *warning_text(const struct pp_summary *summary, enum pp_warning code);
void assert_warning_says(const struct pp_summary *summary, enum pp_warning code, const char *part);

double sum_of_shares(const struct pp_summary *summary);
bool holds(struct pp_share share, double truth);

/* The interval's width, over that which the samples would give if they were independent. */
double width_over_binomial(struct pp_share share, uint64_t samples);

#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, #value)
void check_near(double value, double expected, double tolerance, const char *what);
