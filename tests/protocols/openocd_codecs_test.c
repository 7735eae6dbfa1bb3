#include "tests/test.h"

#include <string.h>

#include "base/bytes.h"
#include "protocols/gmon.h"
#include "protocols/tcl_rpc.h"

static void notifications_are_told_from_replies_at_any_split(void **state)
{
    (void)state;
    static const char stream[] = "type target_trace data 17aB\r\n\032"
                                 "0 running 0x1\032"
                                 "type target_state state halted\r\n\032"
                                 "\032"
                                 "type target_trace data is only a reply\032";
    for (size_t arrived = 0; arrived < sizeof stream; arrived++) {
        struct pp_buffer seen = {0};
        size_t used = 0;
        const size_t ends[] = {arrived, strlen(stream)};
        for (size_t part = 0; part < 2; part++) {
            struct pp_tcl_message message;
            for (size_t size; (size = pp_tcl_split(stream + used, ends[part] - used, &message)); used += size)
                pp_buffer_printf(&seen, "%d:%.*s|", message.kind, (int)message.length, message.text);
        }
        assert_string_equal(seen.data,
                            "1:17aB|0:0 running 0x1|3:halted|0:|0:type target_trace data is only a reply|");
        pp_buffer_free(&seen);
    }
}

static void trace_data_must_be_hexadecimal_pairs(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    assert_true(pp_tcl_trace_bytes(&(struct pp_tcl_message){PP_TCL_TRACE, "17aB00", 6}, &bytes));
    assert_int_equal(bytes.size, 3);
    assert_memory_equal(bytes.data, "\x17\xab", 3);
    assert_false(pp_tcl_trace_bytes(&(struct pp_tcl_message){PP_TCL_TRACE, "17a", 3}, &bytes));
    assert_false(pp_tcl_trace_bytes(&(struct pp_tcl_message){PP_TCL_TRACE, "1g", 2}, &bytes));
    pp_buffer_free(&bytes);
}

static void a_short_or_odd_list_of_numbers_is_refused(void **state)
{
    (void)state;
    uint32_t numbers[3];
    assert_string_equal(pp_tcl_numbers("0x8000094 0x0\n0xffffffff rest", numbers, 3), " rest");
    assert_int_equal(numbers[0], 0x8000094);
    assert_int_equal(numbers[2], UINT32_MAX);
    assert_null(pp_tcl_numbers("0x1 0x2", numbers, 3));
    assert_null(pp_tcl_numbers("0x100000000", numbers, 1));
    assert_null(pp_tcl_numbers("failed", numbers, 1));
}

static void quoting_leaves_nothing_for_tcl_to_act_on(void **state)
{
    (void)state;
    struct pp_buffer script = {0};
    pp_tcl_quote(&script, "a/b.c [x]$\"}\\\n\0321");
    assert_string_equal(script.data, "\"a/b.c\\040\\133x\\135\\044\\042\\175\\134\\012\\0321\"");
    pp_buffer_free(&script);
}

static void note_bucket(void *context, struct pp_gmon_bucket bucket)
{
    pp_buffer_printf(context, "%x+%u:%u ", bucket.address, bucket.width, bucket.count);
}

static void a_histogram_is_read_whole_or_refused(void **state)
{
    (void)state;
    uint8_t file[20 + 33 + 8] = "gmon";
    pp_put_le32(file + 21, 0x08000000);
    pp_put_le32(file + 25, 0x08000008);
    pp_put_le32(file + 29, 4);
    pp_put_le16(file + 53 + 2, 7);
    pp_put_le16(file + 53 + 6, 1000);
    struct pp_buffer seen = {0};
    assert_true(pp_gmon_read(file, sizeof file, note_bucket, &seen));
    assert_string_equal(seen.data, "8000002+2:7 8000006+2:1000 ");
    for (size_t size = 0; size < sizeof file; size++)
        assert_int_equal(pp_gmon_read(file, size, note_bucket, &seen), size == 20);
    pp_buffer_free(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notifications_are_told_from_replies_at_any_split),
        cmocka_unit_test(trace_data_must_be_hexadecimal_pairs),
        cmocka_unit_test(a_short_or_odd_list_of_numbers_is_refused),
        cmocka_unit_test(quoting_leaves_nothing_for_tcl_to_act_on),
        cmocka_unit_test(a_histogram_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
