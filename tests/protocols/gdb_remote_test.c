#include "protocols/gdb_remote.h"

#include <string.h>

#include "base/random.h"
#include "tests/test.h"

/* Feeds `stream` in pieces of `step` bytes, and returns a transcript of the messages. */
static struct pp_buffer transcribe(const char *stream, size_t step)
{
    static const char *const names[] = {"", "ack", "nak", "packet", "console", "notification", "damaged"};
    struct pp_buffer received = {0};
    struct pp_buffer payload = {0};
    struct pp_buffer seen = {0};
    for (size_t at = 0, size = strlen(stream); at < size; at += step) {
        pp_buffer_append(&received, stream + at, strnlen(stream + at, step));
        for (enum pp_gdb_kind kind; (kind = pp_gdb_take(&received, &payload)) != PP_GDB_INCOMPLETE;)
            pp_buffer_printf(&seen, "%s(%s) ", names[kind],
                             kind == PP_GDB_DAMAGED ? "" : pp_buffer_text(&payload));
    }
    pp_buffer_free(&received);
    pp_buffer_free(&payload);
    return seen;
}

static void expect_messages(const char *stream, size_t step, const char *expected)
{
    struct pp_buffer seen = transcribe(stream, step);
    assert_string_equal(pp_buffer_text(&seen), expected);
    pp_buffer_free(&seen);
}

static void each_kind_of_message_is_found_at_any_split(void **state)
{
    (void)state;
    for (size_t step = 1; step < 50; step++)
        expect_messages("+\r\n$O6869#2c%Stop:T05#99-$OK#9A$#00", step,
                        "ack() console(O6869) notification(Stop:T05) nak() packet(OK) packet() ");
}

static void run_lengths_and_escapes_are_undone(void **state)
{
    (void)state;
    expect_messages("$0* #7a", 1, "packet(0000) ");
    expect_messages("$}\x03}]#5a", 1, "packet(#}) ");
    expect_messages("$0*+#85", 1, "packet(000000000000000) ");
}

static void damage_costs_one_message(void **state)
{
    (void)state;
    expect_messages("$OK#00$OK#zz$* #4a$0*#5a$}#7d$OK#9a", 3,
                    "damaged() damaged() damaged() damaged() damaged() packet(OK) ");
    expect_messages("%Stop#00$cut short$OK#9a", 3, "packet(OK) ");
}

static void any_text_survives_framing(void **state)
{
    (void)state;
    struct pp_buffer frame = {0};
    struct pp_buffer payload = {0};
    pp_gdb_frame(&frame, "m0,4");
    assert_string_equal(frame.data, "$m0,4#fd");
    pp_buffer_clear(&frame);
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        char text[64] = "q";
        for (size_t i = 1; i + 1 < sizeof text; i++)
            text[i] = (char)pp_random_between(&seed, 1, 255);
        pp_gdb_frame(&frame, text);
        assert_int_equal(pp_gdb_take(&frame, &payload), PP_GDB_PACKET);
        assert_string_equal(payload.data, text);
        assert_int_equal(frame.size, 0);
    }
    pp_buffer_free(&frame);
    pp_buffer_free(&payload);
}

static void any_split_of_packets_and_noise_gives_the_same_messages(void **state)
{
    (void)state;
    static const char letters[] = "$#%+-*}O0a ";
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        struct pp_buffer stream = {0};
        for (int piece = 0; piece < 20; piece++) {
            char text[12] = "";
            for (size_t i = pp_random(&seed) % sizeof text; i-- > 0;)
                text[i] = letters[pp_random(&seed) % strlen(letters)];
            if (pp_random(&seed) % 3)
                pp_gdb_frame(&stream, text);
            else
                pp_buffer_printf(&stream, "%s", text);
        }
        struct pp_buffer whole = transcribe(stream.data, stream.size);
        assert_non_null(strstr(whole.data, "packet("));
        for (size_t step = 1; step < 50; step += 1 + step / 2)
            expect_messages(stream.data, step, whole.data);
        pp_buffer_free(&whole);
        pp_buffer_free(&stream);
    }
}

static void an_error_is_not_taken_for_data(void **state)
{
    (void)state;
    uint8_t bytes[2];
    assert_int_equal(pp_gdb_read_hex("E0fF", bytes, 2), 2);
    assert_memory_equal(bytes, "\xE0\xFF", 2);
    assert_int_equal(pp_gdb_read_hex("E01", bytes, 2), 0);
    assert_int_equal(pp_gdb_read_hex("E.no", bytes, 2), 0);
    assert_int_equal(pp_gdb_read_hex("010203", bytes, 2), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_message_is_found_at_any_split),
        cmocka_unit_test(run_lengths_and_escapes_are_undone),
        cmocka_unit_test(damage_costs_one_message),
        cmocka_unit_test(any_text_survives_framing),
        cmocka_unit_test(any_split_of_packets_and_noise_gives_the_same_messages),
        cmocka_unit_test(an_error_is_not_taken_for_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
