#include "tests/test.h"

#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/ini.h"

static bool note(void *context, const char *section, const char *key, const char *value, pp_error *err)
{
    pp_buffer_printf(context, "%s.%s=%s;", section, key, value);
    return strcmp(value, "bad") != 0 || pp_fail(err, PP_E_FORMAT, "that is bad");
}

static void a_file_as_people_save_it_reads_like_a_clean_one(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "[swo]\npin = PB3\nwrite = 1 2\n",
        "\xEF\xBB\xBF[SWO]\r\n\r\nPin=PB3\r\nWRITE = 1 2",
        "# title\r[ swo ]\r  pin : PB3 # why\r\twrite = 1 2 ; why\r",
        "[swo]\npin = \"PB3\"\nwrite = '1 2'\n",
        "[swo]\npin\u00A0=\u00A0PB3\n\u00A0 write = 1\u00A02\u00A0\n",
    };
    for (size_t i = 0; i < PP_COUNT(texts); i++) {
        struct pp_buffer seen = {0};
        assert_true(pp_ini_parse(texts[i], strlen(texts[i]), "my.ini", note, &seen, NULL));
        assert_string_equal(pp_buffer_text(&seen), "swo.pin=PB3;swo.write=1 2;");
        pp_buffer_free(&seen);
    }
}

static void expect_error(const char *text, size_t size, const char *message)
{
    struct pp_buffer seen = {0};
    pp_error error;
    assert_false(pp_ini_parse(text, size, "my.ini", note, &seen, &error));
    assert_string_equal(error.message, message);
    pp_buffer_free(&seen);
}

static void the_first_mistake_is_named_by_its_line(void **state)
{
    (void)state;
    static const char refused[] = "[a]\r\n\r\nkey = bad\r\nno equals\r\n";
    static const char malformed[] = "[a]\nno equals\nkey = bad\n";
    expect_error(refused, strlen(refused), "my.ini, line 3: that is bad");
    expect_error(malformed, strlen(malformed), "my.ini, line 2: expected [section] or key = value");
}

static void a_long_line_is_refused_and_not_cut(void **state)
{
    (void)state;
    char text[400] = "key = ";
    memset(text + strlen(text), '1', 300);
    expect_error(text, strlen(text), "my.ini, line 1: longer than 190 characters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_as_people_save_it_reads_like_a_clean_one),
        cmocka_unit_test(the_first_mistake_is_named_by_its_line),
        cmocka_unit_test(a_long_line_is_refused_and_not_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
