/* Seeded waveforms give back their bytes, with nothing said of their rate or their code. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "protocols/line_survey.h"
#include "tests/protocols/streams.h"
#include "tests/protocols/waves.h"
#include "tests/test.h"

static const double sample_hz = 100e6;

static int64_t *times_of(const struct wave *wave)
{
    int64_t *times_ps = calloc(wave->count, sizeof *times_ps);
    for (size_t i = 0; i < wave->count; i++)
        times_ps[i] = (int64_t)((double)wave->edges[i] * 1e12 / sample_hz);
    return times_ps;
}

static void assert_round_trip(struct wave_shape shape, double samples_a_bit, double stated_error)
{
    shape.sample_hz = sample_hz;
    shape.baud = sample_hz / samples_a_bit;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){shape.seed, 600, FLASH_START, 0x400, 20, 5}, &bytes, NULL);
    struct wave wave = make_wave(shape, &bytes);
    int64_t *times_ps = times_of(&wave);

    struct pp_line_survey survey;
    uint32_t stated = stated_error != 0 ? (uint32_t)(shape.baud * (1 + stated_error)) : 0;
    assert_true(pp_line_survey((struct pp_edges){times_ps, wave.count, !wave.first_level}, stated, &survey));
    if (survey.finding != PP_LINE_TRACE || survey.timing.code != shape.code ||
        fabs(pp_line_baud(survey.timing) / shape.baud - 1) > 0.005 + shape.drift)
        fail_msg("%.3f samples a bit: finding %d at %.0f baud", samples_a_bit, survey.finding,
                 pp_line_baud(survey.timing));

    struct pp_line_decoder decoder;
    struct pp_line_bytes out = {calloc(wave.count + 1, 1), calloc(wave.count + 1, sizeof(uint64_t)), 0};
    pp_line_decoder_init(&decoder, survey.timing);
    for (size_t at = 0, size; at < wave.count; at += size) {
        size = pp_random_between(&shape.seed, 0, PP_MIN(100, wave.count - at));
        pp_line_decode(&decoder, (struct pp_edges){times_ps + at, size, wave.first_level == at % 2}, &out);
    }
    pp_line_finish(&decoder, INT64_MAX, &out);
    if (out.count != bytes.size || memcmp(out.bytes, bytes.data, bytes.size) != 0 || decoder.totals.errors)
        fail_msg("%.3f samples a bit: %zu bytes of %zu, %d errors", samples_a_bit, out.count, bytes.size,
                 (int)decoder.totals.errors);
    for (size_t i = 0; i < out.count; i++)
        assert_true(fabs((double)out.times_ns[i] / 1e9 - wave.byte_times_s[i]) < 1 / shape.baud);
    free(out.bytes);
    free(out.times_ns);
    free(times_ps);
    free_wave(&wave);
    pp_buffer_free(&bytes);
}

/* From `least` samples a bit to many, on a busy line and on an idle one. */
static void sweep(struct wave_shape shape, double least, double stated_error)
{
    for (int i = 0; i < 16; i++) {
        shape.seed = (uint64_t)i;
        shape.most_burst = i % 2 ? 5 : 200;
        shape.most_pause = i % 3 ? 100 : 1;
        assert_round_trip(shape, least * pow(1.004, i * i * (i < 14 ? 1 : 6)), stated_error);
    }
}

static void nrz_at_three_samples_a_bit_with_jitter(void **state)
{
    (void)state;
    sweep((struct wave_shape){.code = PP_LINE_NRZ, .jitter = 0.07}, 2.91, 0);
}

static void nrz_with_late_rising_edges_and_a_drifting_clock(void **state)
{
    (void)state;
    sweep((struct wave_shape){.code = PP_LINE_NRZ, .jitter = 0.03, .skew = 0.2, .drift = 0.03}, 3, 0);
}

static void manchester_at_three_samples_a_half_bit_with_jitter(void **state)
{
    (void)state;
    sweep((struct wave_shape){.code = PP_LINE_MANCHESTER, .jitter = 0.035, .skew = 0.05, .drift = 0.03}, 5.82,
          0);
}

static void a_stated_rate_may_be_three_percent_off(void **state)
{
    (void)state;
    sweep((struct wave_shape){.code = PP_LINE_NRZ, .jitter = 0.05}, 3, 0.03);
    sweep((struct wave_shape){.code = PP_LINE_MANCHESTER, .jitter = 0.03}, 6, -0.03);
}

static void clocks_and_noise_are_no_trace(void **state)
{
    (void)state;
    int64_t times_ps[PP_SURVEY_EDGES] = {0};
    for (uint64_t kind = 0, seed = 1; kind < 12; kind++) {
        for (size_t i = 1; i < PP_COUNT(times_ps); i++) {
            uint64_t steps = kind < 6 ? 1 + i % 2 * kind : pp_random_between(&seed, 1, kind * kind / 10);
            times_ps[i] = times_ps[i - 1] + (int64_t)steps * 50000;
        }
        struct pp_line_survey survey;
        assert_true(pp_line_survey((struct pp_edges){times_ps, PP_COUNT(times_ps), kind % 2}, 0, &survey));
        assert_int_not_equal(survey.finding, PP_LINE_TRACE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nrz_at_three_samples_a_bit_with_jitter),
        cmocka_unit_test(nrz_with_late_rising_edges_and_a_drifting_clock),
        cmocka_unit_test(manchester_at_three_samples_a_half_bit_with_jitter),
        cmocka_unit_test(a_stated_rate_may_be_three_percent_off),
        cmocka_unit_test(clocks_and_noise_are_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
