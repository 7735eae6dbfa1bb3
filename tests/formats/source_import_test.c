/* Captures with several trace sources, in TPIU frames and in orbflow. */
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "tests/formats/inputs.h"

enum {
    PACKETS = 20000, /* More bytes than are held back to number the cores. */
    SECOND_CODE = FLASH_START + 0x1000,
};

struct source {
    uint8_t id;
    struct pp_buffer bytes;
};

/* IDs 3 and 1 are ITMs, and 2 is something else. Bits of `which` choose among the three, in that order. */
static struct pp_buffer make_capture(packer *pack, unsigned which)
{
    struct source sources[] = {{.id = 3}, {.id = 1}, {.id = 2}};
    make_stream((struct traffic){1, PACKETS, SECOND_CODE, 0x100, 0, 0}, &sources[0].bytes, NULL);
    make_stream((struct traffic){2, PACKETS, FLASH_START, 0x100, 0, 0}, &sources[1].bytes, NULL);
    for (uint64_t seed = 3; sources[2].bytes.size < PACKETS;)
        pp_buffer_append(&sources[2].bytes, &(uint8_t){(uint8_t)pp_random(&seed)}, 1);
    struct pp_buffer file = {0};
    for (size_t turn = 0; turn < PACKETS / 10; turn++) {
        for (size_t i = 0; i < PP_COUNT(sources); i++) {
            size_t size = sources[i].bytes.size / (PACKETS / 10);
            if (which >> i & 1)
                pack(sources[i].id,
                     &(struct pp_buffer){.data = sources[i].bytes.data + turn * size, .size = size}, &file);
        }
    }
    for (size_t i = 0; i < PP_COUNT(sources); i++)
        pp_buffer_free(&sources[i].bytes);
    return file;
}

static size_t count_of_core(const struct reading *reading, uint8_t core, uint32_t code)
{
    size_t count = 0;
    for (size_t i = 0; i < reading->events.count; i++) {
        const struct pp_event *event = &reading->events.events[i];
        count += event->kind == PP_EVENT_SWO_PC && event->core == core && event->value - code < 0x100;
    }
    return count;
}

static void check_sources(packer *pack)
{
    struct pp_buffer file = make_capture(pack, 7);
    struct reading reading = read_with(&file, (struct pp_input_options){0});
    assert_int_equal(count_of_core(&reading, 0, FLASH_START), PACKETS);
    assert_int_equal(count_of_core(&reading, 1, SECOND_CODE), PACKETS);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 2 * PACKETS);
    assert_contains(warning(&reading, PP_WARN_TRACE_SOURCES),
                    "ID 1 is an ITM, core 0; ID 2 is no ITM (20000 bytes, probably ETM), skipped; ID 3 is an "
                    "ITM, core 1");
    free_reading(&reading);
    for (uint32_t id = 1; id <= 3; id += 2) {
        reading = read_with(&file, (struct pp_input_options){.trace_id = id});
        assert_int_equal(count_of_core(&reading, 0, id == 1 ? FLASH_START : SECOND_CODE), PACKETS);
        assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), PACKETS);
        free_reading(&reading);
    }
    assert_refused(read_with(&file, (struct pp_input_options){.trace_id = 2}), "no ITM with trace ID 2");
    pp_buffer_free(&file);

    file = make_capture(pack, 4);
    assert_refused(read_with(&file, (struct pp_input_options){0}),
                   "only ETM or other trace that is no ITM: ID 2");
    pp_buffer_free(&file);
}

static void each_itm_in_tpiu_frames_is_a_core(void **state)
{
    (void)state;
    check_sources(pack_tpiu);
}

static void each_itm_in_orbflow_is_a_core(void **state)
{
    (void)state;
    check_sources(pack_orbflow);
}

static void a_broken_orbflow_frame_costs_only_itself(void **state)
{
    (void)state;
    struct pp_buffer file = make_capture(pack_orbflow, 2);
    *(char *)memchr(file.data + 1000, 0x17, 100) = 0x19;
    file.size -= 3;
    struct reading reading = read_with(&file, (struct pp_input_options){0});
    assert_int_equal(count_of_core(&reading, 0, FLASH_START), PACKETS - 20);
    assert_contains(warning(&reading, PP_WARN_LINE_ERRORS), "1 of the file's frames");
    assert_non_null(warning(&reading, PP_WARN_TRUNCATED));
    free_reading(&reading);
    pp_buffer_free(&file);
}

static void any_split_into_orbflow_frames_gives_the_same_events(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 24; round++) {
        struct pp_buffer bytes = {0}, file = {0};
        struct pp_event_list truth = {0};
        /* In odd rounds hardly a byte is zero, so blocks reach their full length. */
        make_stream((struct traffic){round, 2000, 0x08010100, 0x100, round % 2 ? 0 : 20, round % 2 ? 0 : 20},
                    &bytes, &truth);
        for (size_t at = 0, size; at < bytes.size; at += size) {
            size =
                pp_random_between(&seed, 0, PP_MIN((size_t)MOST_PACKED_BYTES >> round / 2, bytes.size - at));
            pack_orbflow(1, &(struct pp_buffer){.data = bytes.data + at, .size = size}, &file);
        }
        struct reading framed = read_with(&file, (struct pp_input_options){0});
        struct reading plain = read_with(&bytes, (struct pp_input_options){0});
        size_t count = 0;
        while (!pp_event_has_text(&plain.events.events[count]))
            count++;
        assert_int_equal(count, truth.count);
        assert_true(framed.events.count > count && pp_event_has_text(&framed.events.events[count]));
        assert_memory_equal(framed.events.events, plain.events.events, count * sizeof(struct pp_event));
        free_reading(&framed);
        free_reading(&plain);
        pp_event_list_free(&truth);
        pp_buffer_free(&bytes);
        pp_buffer_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_itm_in_tpiu_frames_is_a_core),
        cmocka_unit_test(each_itm_in_orbflow_is_a_core),
        cmocka_unit_test(a_broken_orbflow_frame_costs_only_itself),
        cmocka_unit_test(any_split_into_orbflow_frames_gives_the_same_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
