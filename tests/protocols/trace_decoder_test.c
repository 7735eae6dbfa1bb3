#include "base/array.h"
#include "tests/protocols/streams.h"
#include "tests/test.h"

enum {
    CODE_SIZE = 0x4000,
};

static const uint8_t code_bytes[CODE_SIZE];
static const struct pp_segment segment = {FLASH_START, FLASH_START, CODE_SIZE, code_bytes, "app.elf"};
static const struct pp_image code = {&segment, 1};
static const struct pp_image no_code = {0};

static const struct framing framings[] = {
    {.id = 1},
    {.id = 1, .sync_frames = 8},
    {.id = 0x21, .burst_bytes = 5},
    {.id = 1, .burst_bytes = 5, .sync_frames = 1},
    {.id = 1, .burst_bytes = 20, .etm_bytes = 30},
};

static void assert_same_events(const struct pp_event_list *got, const struct pp_event_list *expected)
{
    assert_int_equal(got->count, expected->count);
    assert_memory_equal(got->events, expected->events, got->count * sizeof *got->events);
}

static void assert_decodes_to(const struct pp_buffer *bytes, const struct pp_event_list *truth, uint8_t id)
{
    struct decoded decoded = decode_stream(bytes, code, 0);
    assert_same_events(&decoded.events, truth);
    assert_int_equal(decoded.status.framing, id ? PP_FRAMING_TPIU : PP_FRAMING_PLAIN);
    assert_int_equal(decoded.status.source_id, id);
    assert_int_equal(decoded.status.bytes, bytes->size);
    assert_int_equal(decoded.status.sleep_samples, count_kind(truth, PP_EVENT_SWO_SLEEP));
    pp_event_list_free(&decoded.events);
}

static struct traffic mixed_traffic(uint64_t seed)
{
    return (struct traffic){
        seed, 1000, FLASH_START, CODE_SIZE, (unsigned)seed % 5 * 15, (unsigned)seed % 3 * 15};
}

static void encoding_then_decoding_gives_the_events_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct pp_buffer bytes = {0}, frames = {0};
        struct pp_event_list truth = {0};
        make_stream(mixed_traffic(seed), &bytes, &truth);
        assert_decodes_to(&bytes, &truth, 0);
        for (size_t i = 0; i < PP_COUNT(framings); i++) {
            pp_buffer_clear(&frames);
            make_frames(framings[i], &bytes, &frames);
            assert_decodes_to(&frames, &truth, framings[i].id);
        }
        pp_buffer_free(&bytes);
        pp_buffer_free(&frames);
        pp_event_list_free(&truth);
    }
}

static void any_split_gives_the_same_events(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        /* Garbage, frames and plain packets, all damaged; in half the runs, plain packets first. */
        struct pp_buffer packets = {0}, bytes = {0}, damaged = {0};
        make_stream(mixed_traffic(seed), &packets, NULL);
        if (seed % 4 < 2)
            make_stream(mixed_traffic(seed + 100), &bytes, NULL);
        damage_bytes(seed, 2, &packets, &bytes);
        make_frames(framings[seed % PP_COUNT(framings)], &packets, &bytes);
        make_stream(mixed_traffic(seed + 200), &bytes, NULL);
        damage_bytes(seed, 20 + seed * 30, &bytes, &damaged);

        struct decoded whole = decode_stream(&damaged, seed % 2 ? code : no_code, 0);
        for (size_t piece_bytes = 1; piece_bytes < 2000; piece_bytes *= 11) {
            struct decoded split = decode_stream(&damaged, seed % 2 ? code : no_code, piece_bytes);
            assert_same_events(&split.events, &whole.events);
            pp_event_list_free(&split.events);
        }
        pp_event_list_free(&whole.events);
        pp_buffer_free(&packets);
        pp_buffer_free(&bytes);
        pp_buffer_free(&damaged);
    }
}

static void a_live_stream_is_good_soon_and_then_holds_nothing_back(void **state)
{
    (void)state;
    for (unsigned run = 0; run < 30; run++) {
        struct pp_buffer bytes = {0};
        struct pp_event_list events = {0};
        make_stream((struct traffic){run, 200, FLASH_START, CODE_SIZE, run % 3 * 50, 0}, &bytes, NULL);
        struct pp_trace_decoder *decoder =
            pp_trace_decoder_new(&(struct pp_trace_options){.code = run % 2 ? code : no_code});
        for (size_t at = run % 5; at < bytes.size; at++) { /* It may begin inside a packet. */
            pp_trace_decode(decoder, (const uint8_t *)bytes.data + at, 1, 0, 0, &events);
            enum pp_trace_verdict verdict = pp_trace_status(decoder).verdict;
            assert_true(verdict == PP_TRACE_GOOD || (verdict == PP_TRACE_UNDECIDED && at < 100));
        }
        assert_in_range(events.count, 198, 200);
        assert_int_equal(count_kind(&events, PP_EVENT_DAMAGED), 0);
        pp_trace_decoder_free(decoder);
        pp_event_list_free(&events);
        pp_buffer_free(&bytes);
    }
}

static void times_are_spread_over_the_piece(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    struct pp_event_list events = {0};
    make_stream((struct traffic){1, 100, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
    struct pp_trace_decoder *decoder = pp_trace_decoder_new(&(struct pp_trace_options){.code = code});
    pp_trace_decode(decoder, (const uint8_t *)bytes.data, bytes.size, 5000, 6000, &events);
    assert_int_equal(events.count, 100);
    for (size_t i = 0; i < events.count; i++)
        assert_int_equal(events.events[i].time_ns, 5010 + 10 * i);
    pp_trace_decoder_free(decoder);
    pp_event_list_free(&events);
    pp_buffer_free(&bytes);
}

/* Frees the bytes. */
static void assert_totals(struct pp_buffer *bytes, struct pp_image image, uint64_t samples, uint64_t damaged)
{
    struct decoded decoded = decode_stream(bytes, image, 64);
    assert_int_equal(decoded.status.verdict, PP_TRACE_GOOD);
    assert_int_equal(decoded.status.samples, samples);
    assert_int_equal(decoded.status.damaged_samples, damaged);
    pp_event_list_free(&decoded.events);
    pp_buffer_free(bytes);
}

static void with_the_wrong_elf_every_sample_gets_through(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 1000, 0x00400000, 0x100000, 20, 0}, &bytes, NULL);
    assert_totals(&bytes, code, 1000, 0);
}

static void code_outside_the_elf_gets_through_though_thinly_spread(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    for (uint64_t round = 0; round < 50; round++) {
        make_stream((struct traffic){round, 500, FLASH_START, CODE_SIZE, 10, 0}, &bytes, NULL);
        make_stream((struct traffic){round, 1, FLASH_START + 0x30000, 100000, 0, 0}, &bytes, NULL);
    }
    assert_totals(&bytes, code, 50 * 501, 0);
}

static void a_lone_pc_is_believed_unless_it_looks_like_a_damaged_one(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 100, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
    put_pc(&bytes, 0x1FFF1234);
    put_pc(&bytes, FLASH_START + 0x800100);
    make_stream((struct traffic){2, 100, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
    assert_totals(&bytes, code, 201, 1);
}

static void a_stream_of_a_few_samples_is_decided_at_its_end(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 3, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
    pp_buffer_append(&bytes, "\x17\x10", 2);
    assert_totals(&bytes, no_code, 3, 0);
}

static void long_binary_output_between_samples_costs_nothing(void **state)
{
    (void)state;
    for (uint8_t port = 0; port < 32; port++) {
        struct pp_buffer bytes = {0};
        make_stream((struct traffic){1, 100, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
        for (unsigned word = 0; word < 2000; word++)
            pp_buffer_append(
                &bytes, (uint8_t[]){(uint8_t)(port << 3 | 3), (uint8_t)word, (uint8_t)(word >> 8), 0, 0}, 5);
        make_stream((struct traffic){2, 100, FLASH_START, CODE_SIZE, 0, 0}, &bytes, NULL);
        assert_totals(&bytes, code, 200, 0);
    }
}

static void a_forced_framing_is_not_second_guessed(void **state)
{
    (void)state;
    struct pp_buffer streams[2] = {0};
    make_stream(mixed_traffic(0), &streams[0], NULL);
    make_frames(framings[0], &streams[0], &streams[1]);
    for (unsigned run = 0; run < 4; run++) {
        const struct pp_buffer *bytes = &streams[run % 2];
        struct pp_trace_options options = {.framing = run / 2 ? PP_FRAMING_TPIU : PP_FRAMING_PLAIN};
        struct pp_trace_decoder *decoder = pp_trace_decoder_new(&options);
        struct pp_event_list events = {0};
        pp_trace_decode(decoder, (const uint8_t *)bytes->data, bytes->size, 0, 0, &events);
        pp_trace_finish(decoder, 0, &events);
        assert_int_equal(pp_trace_status(decoder).samples, run % 2 == run / 2 ? 1000 : 0);
        pp_trace_decoder_free(decoder);
        pp_event_list_free(&events);
    }
    pp_buffer_free(&streams[0]);
    pp_buffer_free(&streams[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoding_then_decoding_gives_the_events_back),
        cmocka_unit_test(any_split_gives_the_same_events),
        cmocka_unit_test(a_live_stream_is_good_soon_and_then_holds_nothing_back),
        cmocka_unit_test(times_are_spread_over_the_piece),
        cmocka_unit_test(with_the_wrong_elf_every_sample_gets_through),
        cmocka_unit_test(code_outside_the_elf_gets_through_though_thinly_spread),
        cmocka_unit_test(a_lone_pc_is_believed_unless_it_looks_like_a_damaged_one),
        cmocka_unit_test(a_stream_of_a_few_samples_is_decided_at_its_end),
        cmocka_unit_test(long_binary_output_between_samples_costs_nothing),
        cmocka_unit_test(a_forced_framing_is_not_second_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
