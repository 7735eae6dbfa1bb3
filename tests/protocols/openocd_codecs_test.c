#include "tests/test.h"

#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/random.h"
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

/* Appends a message as OpenOCD sends it, and what it holds to `trace` or `replies`. */
static void put_random_message(uint64_t *seed, struct pp_buffer *stream, struct pp_buffer *trace,
                               struct pp_buffer *replies)
{
    bool is_trace = pp_random(seed) % 2;
    pp_buffer_printf(stream, "%s", is_trace ? "type target_trace data " : "");
    for (uint64_t left = pp_random_between(seed, 1, 40); left > 0; left--) {
        uint8_t byte = (uint8_t)pp_random_between(seed, is_trace ? 0 : ' ', 255);
        pp_buffer_printf(stream, is_trace ? "%02x" : "%c", byte);
        pp_buffer_append(is_trace ? trace : replies, &byte, 1);
    }
    pp_buffer_printf(stream, "%s\032", is_trace ? "\r\n" : "");
}

static void any_split_gives_the_trace_and_the_replies_back(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        struct pp_buffer stream = {0}, sent[2] = {0}, got[2] = {0};
        for (int i = 0; i < 40; i++)
            put_random_message(&seed, &stream, &sent[0], &sent[1]);
        for (size_t arrived = 0, used = 0; arrived < stream.size;) {
            arrived += pp_random_between(&seed, 0, PP_MIN(1 + round * 3, stream.size - arrived));
            struct pp_tcl_message message;
            for (size_t size; (size = pp_tcl_split(stream.data + used, arrived - used, &message));
                 used += size) {
                if (message.kind == PP_TCL_TRACE)
                    assert_true(pp_tcl_trace_bytes(&message, &got[0]));
                else
                    pp_buffer_append(&got[1], message.text, message.length);
            }
        }
        for (size_t i = 0; i < PP_COUNT(sent); i++) {
            assert_int_equal(got[i].size, sent[i].size);
            assert_memory_equal(got[i].data, sent[i].data, sent[i].size);
            pp_buffer_free(&got[i]);
            pp_buffer_free(&sent[i]);
        }
        pp_buffer_free(&stream);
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
        cmocka_unit_test(any_split_gives_the_trace_and_the_replies_back),
        cmocka_unit_test(trace_data_must_be_hexadecimal_pairs),
        cmocka_unit_test(a_short_or_odd_list_of_numbers_is_refused),
        cmocka_unit_test(quoting_leaves_nothing_for_tcl_to_act_on),
        cmocka_unit_test(a_histogram_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
