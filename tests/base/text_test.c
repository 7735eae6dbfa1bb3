#include "tests/test.h"

#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/os/socket.h"
#include "base/random.h"
#include "base/text.h"

static void expect_printable(const char *text, size_t size, const char *expected)
{
    char out[64];
    pp_text_printable(out, size, text);
    assert_string_equal(out, expected);
}

static void control_characters_never_pass(void **state)
{
    (void)state;
    expect_printable("a\033[2Jb\a\x7f", 64, "a?[2Jb??");
    expect_printable("line\r\nbreak\ttab", 64, "line  break tab");
    expect_printable("\xc2\x9b"
                     "1m",
                     64, "?1m");
    expect_printable("\xc0\x9b \xed\xa0\x80 \xff", 64, "?? ??? ?");
    expect_printable("gr\xc3\xbc\xc3\x9f \xe6\x97\xa5", 64, "gr\xc3\xbc\xc3\x9f \xe6\x97\xa5");
}

static void text_is_cut_between_characters(void **state)
{
    (void)state;
    expect_printable("ab\xe6\x97\xa5", 5, "ab");
    expect_printable("ab\xe6\x97\xa5", 6, "ab\xe6\x97\xa5");
}

static void printable_text_is_left_as_it_is(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char text[32] = {0};
        char again[32];
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = (char)pp_random_between(&seed, 1, 255);
        pp_text_printable(text, sizeof text, text);
        pp_text_printable(again, sizeof again, text);
        assert_string_equal(text, again);
    }
}

static void a_frequency_has_many_spellings(void **state)
{
    (void)state;
    static const char *const same[] = {"72MHz", "72M", "72000000", "72 mhz", "72000k", "0.072G", "72Mbaud"};
    static const char *const wrong[] = {"", "0", "-72M", "72X", "M", "5G", "1e6", "inf", "72M 1", "0x10"};
    uint32_t hz;
    for (size_t i = 0; i < PP_COUNT(same); i++) {
        assert_true(pp_parse_hz(same[i], &hz));
        assert_int_equal(hz, 72000000);
    }
    for (size_t i = 0; i < PP_COUNT(wrong); i++)
        assert_false(pp_parse_hz(wrong[i], &hz));
}

static void a_duration_has_many_spellings(void **state)
{
    (void)state;
    static const char *const same[] = {"90", "90s", "1.5m", "1.5min", "90000ms", "0.025h", "90 S"};
    uint64_t ns;
    for (size_t i = 0; i < PP_COUNT(same); i++) {
        assert_true(pp_parse_duration(same[i], &ns));
        assert_int_equal(ns, UINT64_C(90000000000));
    }
    assert_false(pp_parse_duration("99999999999999999999999h", &ns));
    assert_false(pp_parse_duration("5 days", &ns));
}

static void a_number_must_fit_32_bits(void **state)
{
    (void)state;
    uint32_t value;
    assert_true(pp_parse_u32("0XFFFFffff", &value));
    assert_int_equal(value, UINT32_MAX);
    assert_true(pp_parse_u32("010", &value));
    assert_int_equal(value, 10);
    assert_false(pp_parse_u32("0x100000000", &value));
    assert_false(pp_parse_u32("0x", &value));
    assert_false(pp_parse_u32("-1", &value));
}

static void an_endpoint_may_leave_out_its_host(void **state)
{
    (void)state;
    struct pp_endpoint endpoint;
    assert_true(pp_endpoint_parse("[::1]:6666", &endpoint, NULL));
    assert_string_equal(endpoint.host, "::1");
    assert_true(pp_endpoint_parse("4444", &endpoint, NULL));
    assert_string_equal(endpoint.host, "127.0.0.1");
    assert_int_equal(endpoint.port, 4444);
    assert_false(pp_endpoint_parse("localhost", &endpoint, NULL));
    assert_false(pp_endpoint_parse("localhost:65536", &endpoint, NULL));
}

static void an_error_can_wrap_itself(void **state)
{
    (void)state;
    pp_error error;
    pp_fail(&error, PP_E_IO, "inner\033");
    pp_hint(&error, "old hint");
    pp_fail(&error, PP_E_PROBE, "outer: %s", error.message);
    assert_string_equal(error.message, "outer: inner?");
    assert_string_equal(error.hint, "");
}

static void formatted_text_of_any_length_is_appended_whole(void **state)
{
    (void)state;
    struct pp_buffer buffer = {0};
    for (int width = 1; width < 1000; width++) {
        pp_buffer_clear(&buffer);
        pp_buffer_append(&buffer, "<", 1);
        pp_buffer_printf(&buffer, "%*d", width, 7);
        assert_int_equal(buffer.size, width + 1);
        assert_string_equal(buffer.data + width, "7");
    }
    pp_buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_never_pass),
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(printable_text_is_left_as_it_is),
        cmocka_unit_test(a_frequency_has_many_spellings),
        cmocka_unit_test(a_duration_has_many_spellings),
        cmocka_unit_test(a_number_must_fit_32_bits),
        cmocka_unit_test(an_endpoint_may_leave_out_its_host),
        cmocka_unit_test(an_error_can_wrap_itself),
        cmocka_unit_test(formatted_text_of_any_length_is_appended_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
