/* Captures from real chips, against what two independent decoders found in them. */
#include <inttypes.h>
#include <stdio.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "tests/protocols/streams.h"
#include "tests/test.h"

static struct decoded decode_capture(const char *name, size_t from_offset)
{
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/captures/swo/%s.swo", PP_SHARED_DIR, name);
    if (!pp_path_exists(path))
        skip();
    struct pp_buffer bytes = {0};
    assert_true(pp_file_load(path, SIZE_MAX, &bytes, NULL));
    pp_buffer_consume(&bytes, from_offset);
    struct decoded decoded = decode_stream(&bytes, (struct pp_image){0}, 100);
    pp_buffer_free(&bytes);
    if (!from_offset)
        print_message("%s: %" PRIu64 " samples, %" PRIu64 " overflows, %" PRIu64 " damaged bytes\n", name,
                      decoded.status.samples, decoded.status.overflows, decoded.status.damaged_bytes);
    return decoded;
}

static size_t count_pcs(const struct decoded *decoded, uint32_t start, uint32_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < decoded->events.count; i++)
        count += decoded->events.events[i].kind == PP_EVENT_SWO_PC &&
                 decoded->events.events[i].value - start < size;
    return count;
}

static void port_0_text(const struct decoded *decoded, struct pp_buffer *text)
{
    for (size_t i = 0; i < decoded->events.count; i++) {
        const struct pp_event *event = &decoded->events.events[i];
        for (unsigned byte = 0;
             event->kind == PP_EVENT_ITM_WRITE && event->detail <= 4 && byte < event->detail; byte++)
            pp_buffer_append(text, &(uint8_t){(uint8_t)(event->value >> 8 * byte)}, 1);
    }
}

static void frames_without_sync_words_beside_an_etm(void **state)
{
    (void)state;
    struct decoded decoded = decode_capture("f105-tpiu", 0);
    assert_int_equal(decoded.status.framing, PP_FRAMING_TPIU);
    assert_int_equal(decoded.status.source_id, 1);
    assert_int_equal(decoded.status.samples, 393);
    assert_int_equal(decoded.status.overflows, 14);
    assert_int_equal(decoded.status.damaged_bytes, 0);
    assert_int_equal(count_pcs(&decoded, 0x08000210, 12), 381);
    assert_int_equal(count_pcs(&decoded, 0x080002B4, 56), 7);
    assert_int_equal(count_pcs(&decoded, 0x080002EC, 108), 3);
    struct pp_buffer text = {0};
    port_0_text(&decoded, &text);
    assert_string_equal(pp_buffer_text(&text), "OnOffOnOffOnOffOnOffOnOff");
    pp_buffer_free(&text);
    pp_event_list_free(&decoded.events);
}

static void frames_are_found_from_any_offset(void **state)
{
    (void)state;
    for (size_t offset = 1; offset < 16; offset++) {
        struct decoded decoded = decode_capture("f105-tpiu", offset);
        assert_int_equal(decoded.status.samples, 392);
        assert_int_equal(decoded.status.damaged_bytes, 0);
        pp_event_list_free(&decoded.events);
    }
}

static void an_overflowing_link_with_damage_gives_no_false_pc(void **state)
{
    (void)state;
    static const uint32_t pcs[] = {0x08000334, 0x08000336, 0x08000338, 0x08002884, 0x08004200,
                                   0x08004204, 0x08004208, 0x0800420A, 0x0800420C, 0x08004230};
    struct decoded decoded = decode_capture("l476-overflow", 0);
    size_t credible = 0;
    for (size_t i = 0; i < sizeof pcs / sizeof *pcs; i++)
        credible += count_pcs(&decoded, pcs[i], 1);
    assert_in_range(credible, 31772 - 12, 31772 + 12);
    assert_int_equal(decoded.status.samples, credible);
    assert_in_range(decoded.status.overflows, 32764 - 12, 32764 + 12);
    assert_in_range(decoded.status.damaged_samples, 7, 18);
    assert_int_equal(count_kind(&decoded.events, PP_EVENT_ITM_WRITE), 0);
    pp_event_list_free(&decoded.events);
}

static void data_trace_pcs_are_not_samples(void **state)
{
    (void)state;
    struct decoded decoded = decode_capture("m7-datatrace", 0);
    assert_int_equal(decoded.status.verdict, PP_TRACE_GOOD);
    assert_int_equal(decoded.status.samples + decoded.status.overflows, 0);
    const size_t whole =
        876 + 875 + 875 + 3; /* Each of two splices may also cost the two packets before it. */
    assert_in_range(decoded.status.packets, whole - 4, whole);
    pp_event_list_free(&decoded.events);
}

static void garbage_from_a_reset_is_passed_over(void **state)
{
    (void)state;
    struct decoded whole = decode_capture("m7-reset", 0), clean = decode_capture("m7-reset", 128);
    assert_int_equal(whole.status.samples + whole.status.overflows, 0);
    assert_in_range(whole.status.damaged_bytes, 87, 128);
    assert_int_equal(count_kind(&clean.events, PP_EVENT_COUNTER_WRAP), 26125);
    assert_int_equal(clean.status.packets, 60 + 26125 + 26183 + 3);
    pp_event_list_free(&whole.events);
    pp_event_list_free(&clean.events);
}

static void nested_exceptions_come_in_order(void **state)
{
    (void)state;
    /* Each exception's action and number, and after it the timestamps, which have no action. */
    static const uint32_t expected[][2] = {
        {1, 22},  {0, 1627}, {1, 24}, {0, 183}, {2, 24},    {0, 1078},    {1, 23},      {0, 3}, {2, 23},
        {0, 565}, {3, 22},   {0, 7},  {1, 0},   {0, 46162}, {0, 1999999}, {0, 1999999}, {1, 0}, {0, 1483751}};
    struct decoded decoded = decode_capture("exceptions", 0);
    assert_int_equal(decoded.events.count, sizeof expected / sizeof *expected);
    for (size_t i = 0; i < decoded.events.count; i++) {
        assert_int_equal(decoded.events.events[i].kind,
                         expected[i][0] ? PP_EVENT_EXCEPTION : PP_EVENT_TRACE_TIME);
        if (expected[i][0])
            assert_int_equal(decoded.events.events[i].detail, expected[i][0]);
        assert_int_equal(decoded.events.events[i].value, expected[i][1]);
    }
    pp_event_list_free(&decoded.events);
}

static void text_after_stray_zeros_is_whole(void **state)
{
    (void)state;
    struct decoded decoded = decode_capture("printf-only", 0);
    struct pp_buffer text = {0};
    port_0_text(&decoded, &text);
    assert_int_equal(text.size, 425);
    assert_int_equal(decoded.status.samples + decoded.status.damaged_bytes, 0);
    pp_buffer_free(&text);
    pp_event_list_free(&decoded.events);
}

static void the_wrong_baud_rate_gives_nothing(void **state)
{
    (void)state;
    struct decoded decoded = decode_capture("wrong-baud", 0);
    assert_int_equal(decoded.status.verdict, PP_TRACE_GARBAGE);
    assert_int_equal(decoded.events.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_without_sync_words_beside_an_etm),
        cmocka_unit_test(frames_are_found_from_any_offset),
        cmocka_unit_test(an_overflowing_link_with_damage_gives_no_false_pc),
        cmocka_unit_test(data_trace_pcs_are_not_samples),
        cmocka_unit_test(garbage_from_a_reset_is_passed_over),
        cmocka_unit_test(nested_exceptions_come_in_order),
        cmocka_unit_test(text_after_stray_zeros_is_whole),
        cmocka_unit_test(the_wrong_baud_rate_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
