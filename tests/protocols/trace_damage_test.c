/* Streams with one byte in a thousand dropped or changed. */
#include "base/array.h"
#include "base/random.h"
#include "tests/protocols/streams.h"
#include "tests/test.h"

enum {
    CODE_SIZE = 0x4000,
    PACKETS = 30000,
    AREA_SIZE = 0x40000, /* With no ELF, a damaged PC that stays this near cannot be told from a true one. */
};

static const uint8_t code_bytes[CODE_SIZE];

static void check_survival(const struct framing *framing, struct traffic traffic, bool with_elf,
                           unsigned least_percent)
{
    struct pp_buffer packets = {0}, frames = {0}, damaged = {0};
    struct pp_event_list truth = {0};
    make_stream(traffic, &packets, &truth);
    if (framing)
        make_frames(*framing, &packets, &frames);
    damage_bytes(traffic.seed, 1000, framing ? &frames : &packets, &damaged);

    struct pp_segment segment = {traffic.code_start, traffic.code_start, CODE_SIZE, code_bytes, "app.elf"};
    struct decoded decoded = decode_stream(&damaged, (struct pp_image){&segment, with_elf}, 0);
    size_t sent = count_kind(&truth, PP_EVENT_SWO_PC) + count_kind(&truth, PP_EVENT_SWO_SLEEP);
    print_message("%.2f%% of %zu samples survive\n", 100.0 * (double)decoded.status.samples / (double)sent,
                  sent);
    assert_in_range(decoded.status.samples, sent * least_percent / 100, sent);
    size_t missing = sent - decoded.status.samples;
    assert_in_range(decoded.status.damaged_samples, missing * 2 / 3, missing * 3 / 2);

    uint64_t reported = 0;
    size_t false_pcs = 0;
    for (size_t i = 0; i < decoded.events.count; i++) {
        const struct pp_event *event = &decoded.events.events[i];
        reported += event->kind == PP_EVENT_DAMAGED ? event->value : 0;
        false_pcs += event->kind == PP_EVENT_SWO_PC &&
                     event->value - traffic.code_start >= (with_elf ? CODE_SIZE : AREA_SIZE);
    }
    assert_int_equal(reported, decoded.status.damaged_samples);
    assert_in_range(false_pcs, 0, sent / 10000);
    pp_event_list_free(&decoded.events);
    pp_event_list_free(&truth);
    pp_buffer_free(&packets);
    pp_buffer_free(&frames);
    pp_buffer_free(&damaged);
}

static void check_each_traffic(const struct framing *framing, unsigned least_percent)
{
    static const struct traffic traffics[] = {
        {1, PACKETS, FLASH_START, CODE_SIZE, 0, 0},
        {2, PACKETS, FLASH_START, CODE_SIZE, 90, 0},
        {3, PACKETS, FLASH_START, CODE_SIZE, 10, 20},
        {4, PACKETS, 0, CODE_SIZE, 10, 0},
    };
    for (size_t i = 0; i < 2 * PP_COUNT(traffics); i++)
        check_survival(framing, traffics[i / 2], i % 2, least_percent);
}

static void of_plain_samples_99_percent_survive(void **state)
{
    (void)state;
    check_each_traffic(NULL, 99);
}

static void in_full_frames_95_percent_survive(void **state)
{
    (void)state;
    check_each_traffic(&(struct framing){.id = 1}, 95);
}

static void in_padded_frames_95_percent_survive(void **state)
{
    (void)state;
    check_each_traffic(&(struct framing){.id = 1, .burst_bytes = 5}, 95);
}

static void in_frames_with_sync_words_95_percent_survive(void **state)
{
    (void)state;
    check_each_traffic(&(struct framing){.id = 1, .sync_frames = 8}, 95);
    check_each_traffic(&(struct framing){.id = 1, .burst_bytes = 5, .sync_frames = 1}, 95);
}

static void in_frames_beside_an_etm_95_percent_survive(void **state)
{
    (void)state;
    check_each_traffic(&(struct framing){.id = 1, .burst_bytes = 20, .etm_bytes = 30}, 95);
}

/* In a tight loop every packet is much the same, so every dropped byte gives much the same false PC. */
static void dropped_bytes_in_a_tight_loop_make_no_false_code(void **state)
{
    (void)state;
    struct pp_segment segment = {FLASH_START, FLASH_START, CODE_SIZE, code_bytes, "app.elf"};
    for (uint32_t loop = 0x400; loop < 0x500; loop += 8) {
        struct pp_buffer packets = {0}, damaged = {0};
        make_stream((struct traffic){loop, PACKETS, FLASH_START + loop, 8, 10, 0}, &packets, NULL);
        uint64_t seed = loop;
        for (size_t at = 0; at < packets.size; at++)
            if (pp_random(&seed) % 1000)
                pp_buffer_append(&damaged, packets.data + at, 1);
        struct decoded decoded = decode_stream(&damaged, (struct pp_image){&segment, 1}, 0);
        for (size_t i = 0; i < decoded.events.count; i++)
            if (decoded.events.events[i].kind == PP_EVENT_SWO_PC)
                assert_in_range(decoded.events.events[i].value, FLASH_START, FLASH_START + CODE_SIZE);
        pp_event_list_free(&decoded.events);
        pp_buffer_free(&packets);
        pp_buffer_free(&damaged);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_plain_samples_99_percent_survive),
        cmocka_unit_test(dropped_bytes_in_a_tight_loop_make_no_false_code),
        cmocka_unit_test(in_full_frames_95_percent_survive),
        cmocka_unit_test(in_padded_frames_95_percent_survive),
        cmocka_unit_test(in_frames_with_sync_words_95_percent_survive),
        cmocka_unit_test(in_frames_beside_an_etm_95_percent_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
