#include "protocols/itm.h"

#include "base/array.h"
#include "protocols/tpiu.h"
#include "tests/test.h"

static const struct {
    const char *bytes;
    uint8_t size;
    enum pp_itm_type type;
    uint32_t value;
} packets[] = {
    {"\x17\x34\x12\x00\x08", 5, PP_ITM_PC, 0x08001234},
    {"\x15\x00", 2, PP_ITM_SLEEP, 0},
    {"\x15\xFF", 2, PP_ITM_PC_HIDDEN, 0xFF},
    {"\x0E\x0F\x10", 3, PP_ITM_EXCEPTION, 0x100F},
    {"\x05\x20", 2, PP_ITM_COUNTER_WRAP, 0x20},
    {"\x70", 1, PP_ITM_OVERFLOW, 0},
    {"\x30", 1, PP_ITM_LOCAL_TIME, 3},
    {"\xC0\x81\x01", 3, PP_ITM_LOCAL_TIME, 129},
    {"\x94\x05", 2, PP_ITM_GLOBAL_TIME, 5},
    {"\xB4\x81\x80\x80\x80\x80\x00", 7, PP_ITM_GLOBAL_TIME, 1},
    {"\x0A\x34\x12", 3, PP_ITM_WRITE, 0x1234},
    {"\x47\xAA\xB8\x00\x08", 5, PP_ITM_DATA_PC, 0x0800B8AA},
    {"\x4E\x10\x10", 3, PP_ITM_DATA_ADDRESS, 0x1010},
    {"\x8D\x07", 2, PP_ITM_DATA_VALUE, 7},
    {"\0\0\0\0\0\0\x80", 7, PP_ITM_SYNC, 0},
};

static struct pp_itm_packet parse(const char *bytes, size_t size)
{
    return pp_itm_parse((const uint8_t *)bytes, size);
}

static void each_kind_of_packet_has_its_size_and_value(void **state)
{
    (void)state;
    for (size_t i = 0; i < PP_COUNT(packets); i++) {
        struct pp_itm_packet packet = parse(packets[i].bytes, packets[i].size);
        assert_int_equal(packet.type, packets[i].type);
        assert_int_equal(packet.size, packets[i].size);
        assert_int_equal(packet.value, packets[i].value);
    }
}

static void the_start_of_a_packet_is_incomplete(void **state)
{
    (void)state;
    for (size_t i = 0; i < PP_COUNT(packets); i++) {
        for (size_t size = 0; size < packets[i].size; size++)
            assert_int_equal(parse(packets[i].bytes, size).type, PP_ITM_INCOMPLETE);
    }
}

static void what_no_core_sends_is_invalid(void **state)
{
    (void)state;
    static const char invalid[][PP_ITM_MAX_BYTES] = {
        "\x17\x35\x12\x00\x08",         /* An odd PC. */
        "\x17\x00\x00\x00\xE0",         /* A PC in the system space. */
        "\x15\x01",                     /* Neither asleep nor hidden. */
        "\x0E\x0F\x00",                 /* An exception that does nothing. */
        "\x04",                         /* A reserved header. */
        "\xC0\x80\x80\x80\x80\x80\x80", /* A timestamp that never ends. */
        "\0\0\0\0\x80",                 /* A sync that is too short. */
        "",                             /* A dead line. */
        "\x08\x17",                     /* A port page with no write. */
    };
    for (size_t i = 0; i < PP_COUNT(invalid); i++)
        assert_int_equal(parse(invalid[i], sizeof invalid[i]).type, PP_ITM_INVALID);
}

static void a_frame_gives_each_byte_its_low_bit_and_its_source(void **state)
{
    (void)state;
    /* Source 1 at once; a filler; source 2 after one more byte; padding. */
    const uint8_t bytes[] = {0x03, 0xA0, 0xA0, 0xA2, 0xFF, 0x7F, 0x05, 0xA3, 0xB0,
                             0xB1, 0x01, 0,    0,    0,    0,    0,    0,    0x06};
    struct pp_tpiu_frame frame;
    pp_tpiu_parse(bytes, sizeof bytes, 7, &frame);
    assert_int_equal(frame.type, PP_TPIU_FRAME);
    assert_int_equal(frame.wire_size, 18);
    const struct pp_tpiu_run runs[] = {{7, 0, 0}, {1, 0, 4}, {2, 4, 2}, {0, 6, 6}};
    assert_int_equal(frame.run_count, PP_COUNT(runs));
    assert_memory_equal(frame.runs, runs, sizeof runs);
    assert_memory_equal(frame.data, "\xA0\xA1\xA2\xA3\xB0\xB1", 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_packet_has_its_size_and_value),
        cmocka_unit_test(the_start_of_a_packet_is_incomplete),
        cmocka_unit_test(what_no_core_sends_is_invalid),
        cmocka_unit_test(a_frame_gives_each_byte_its_low_bit_and_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
