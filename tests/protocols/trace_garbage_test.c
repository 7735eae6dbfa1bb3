/* What a receiver at the wrong baud rate, or for the wrong line code, makes of a stream of samples. */
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "tests/protocols/streams.h"
#include "tests/test.h"

enum {
    SAMPLES = 1000,
};

static const double wrong_ratios[] = {1 / 9., 1 / 8., 1 / 5., 1 / 4., 1 / 3., 0.4, 0.45, 0.5,    0.6,
                                      2 / 3., 0.75,   0.85,   8 / 9., 9 / 8., 1.2, 1.25, 4 / 3., 1.5,
                                      1.75,   2,      2.25,   3,      4,      8,   9};

/* Varied code, code and sleep, sleep alone, and a tight loop. */
static const struct traffic traffics[] = {
    {1, SAMPLES, FLASH_START, 0x4000, 0, 0},
    {2, SAMPLES, FLASH_START, 0x4000, 50, 0},
    {3, SAMPLES, FLASH_START, 0x4000, 100, 0},
    {4, SAMPLES, FLASH_START + 0x218, 6, 0, 0},
};

static void for_each_garbage(void (*check)(const struct pp_buffer *good, const struct pp_buffer *garbage))
{
    for (size_t i = 0; i < 2 * PP_COUNT(traffics); i++) {
        struct pp_buffer good = {0}, garbage = {0};
        make_stream(traffics[i / 2], &good, NULL);
        for (size_t r = 0; r <= PP_COUNT(wrong_ratios); r++) {
            bool manchester = r == PP_COUNT(wrong_ratios);
            pp_buffer_clear(&garbage);
            receive_as_uart((struct line){manchester ? 1 : wrong_ratios[r], manchester, i % 2 ? 100 : 3},
                            &good, &garbage);
            check(&good, &garbage);
        }
        pp_buffer_free(&good);
        pp_buffer_free(&garbage);
    }
}

static void check_never_good(const struct pp_buffer *good, const struct pp_buffer *garbage)
{
    (void)good;
    struct decoded decoded = decode_stream(garbage, (struct pp_image){0}, 16);
    assert_false(decoded.was_ever_good);
    assert_int_equal(decoded.events.count, 0);
    if (garbage->size >= 1000)
        assert_int_equal(decoded.status.verdict, PP_TRACE_GARBAGE);
    pp_event_list_free(&decoded.events);
}

static void the_wrong_baud_rate_never_looks_good(void **state)
{
    (void)state;
    for_each_garbage(check_never_good);
}

static void check_turn(const struct pp_buffer *good, const struct pp_buffer *garbage)
{
    enum {
        NOTICED_WITHIN_BYTES = 500
    };
    struct pp_trace_decoder *decoder = pp_trace_decoder_new(&(struct pp_trace_options){0});
    struct pp_event_list events = {0};
    pp_trace_decode(decoder, (const uint8_t *)good->data, good->size, 0, 0, &events);
    for (size_t at = 0; at < PP_MIN(garbage->size, 2000); at++) {
        pp_trace_decode(decoder, (const uint8_t *)garbage->data + at, 1, 0, 0, &events);
        assert_true(at < NOTICED_WITHIN_BYTES || pp_trace_status(decoder).verdict == PP_TRACE_GARBAGE);
    }
    assert_int_equal(pp_trace_status(decoder).samples, SAMPLES);
    assert_int_equal(pp_trace_status(decoder).overflows, 0);

    pp_trace_decode(decoder, (const uint8_t *)good->data, good->size, 0, 0, &events);
    struct pp_trace_status status = pp_trace_status(decoder);
    assert_int_equal(status.verdict, PP_TRACE_GOOD);
    assert_int_equal(status.overflows, 0);
    assert_in_range(status.samples, SAMPLES * 19 / 10, 2 * SAMPLES);
    pp_trace_decoder_free(decoder);
    pp_event_list_free(&events);
}

static void a_stream_that_turns_to_garbage_leaks_nothing_and_recovers(void **state)
{
    (void)state;
    for_each_garbage(check_turn);
}

static void random_bytes_give_nothing(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    uint64_t seed = 1;
    while (bytes.size < 200000)
        pp_buffer_append(&bytes, &(uint64_t){pp_random(&seed)}, 8);
    check_never_good(NULL, &bytes);
    pp_buffer_free(&bytes);
}

static void each_cause_gets_its_diagnosis(void **state)
{
    (void)state;
    static const struct {
        struct line line;
        const char *cause;
    } cases[] = {
        {{2, false, 30}, "twice"},
        {{4, false, 30}, "three or more times"},
        {{0.5, false, 30}, "half"},
        {{0.85, false, 30}, "more slowly"},
        {{1.5, false, 30}, "baud rate probably differs"},
        {{1, true, 30}, "Manchester"},
    };
    for (size_t i = 0; i < 2 * PP_COUNT(cases); i++) {
        struct pp_buffer good = {0}, garbage = {0};
        make_stream(traffics[i % 2], &good, NULL);
        receive_as_uart(cases[i / 2].line, &good, &garbage);
        struct decoded decoded = decode_stream(&garbage, (struct pp_image){0}, 0);
        if (!strstr(decoded.diagnosis, cases[i / 2].cause))
            fail_msg("expected \"%s\", got \"%s\"", cases[i / 2].cause, decoded.diagnosis);
        pp_buffer_free(&good);
        pp_buffer_free(&garbage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wrong_baud_rate_never_looks_good),
        cmocka_unit_test(a_stream_that_turns_to_garbage_leaks_nothing_and_recovers),
        cmocka_unit_test(random_bytes_give_nothing),
        cmocka_unit_test(each_cause_gets_its_diagnosis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
