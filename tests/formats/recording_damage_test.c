#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "formats/recording/chunk.h"
#include "tests/formats/inputs.h"

enum {
    FILE_HEADER_BYTES = 16,
    CHUNK_HEADER_BYTES = 40,
    EVENTS_PER_CHUNK = 40, /* At most, in the run below. */
};

struct run {
    struct pp_buffer bytes;
    struct reading whole;
};

static int record_a_run(void **state)
{
    static struct run run;
    struct pp_event_list events = {0};
    make_run(3, 80, 20 * MS, &events);
    run.bytes = (struct pp_buffer){0};
    record(&events, PP_TIMES_EXACT, FIRST_ELF, &run.bytes);
    run.whole = read_bytes(run.bytes.data, run.bytes.size, NULL);
    pp_event_list_free(&events);
    *state = &run;
    return 0;
}

static int free_run(void **state)
{
    struct run *run = *state;
    pp_buffer_free(&run->bytes);
    free_reading(&run->whole);
    return 0;
}

/* Checks that every sample is one of the run's, in order and with its name. Returns how many are missing. */
static size_t check_part(const struct reading *part, const struct reading *whole)
{
    size_t next = 0, found = 0, all = 0;
    for (size_t i = 0; i < whole->events.count; i++)
        all += pp_event_is_sample(&whole->events.events[i]);
    for (size_t i = 0; i < part->events.count; i++) {
        const struct pp_event *event = &part->events.events[i];
        if (!pp_event_is_sample(event))
            continue;
        while (next < whole->events.count && memcmp(event, &whole->events.events[next], sizeof *event) != 0)
            next++;
        assert_true(next++ < whole->events.count);
        found++;
        if (event->value != 0) {
            const struct pp_function *function = pp_symbols_function_at(part->symbols, event->value);
            assert_non_null(function);
            assert_string_equal(function->name, pp_symbols_function_at(whole->symbols, event->value)->name);
        }
    }
    return all - found;
}

static void a_recording_cut_at_any_byte_gives_its_whole_chunks(void **state)
{
    const struct run *run = *state;
    size_t missing = SIZE_MAX;
    for (size_t size = 1; size < run->bytes.size; size++) {
        struct reading part = read_bytes(run->bytes.data, size, NULL);
        assert_int_equal(part.ok, size >= FILE_HEADER_BYTES);
        assert_contains(part.ok ? warning(&part, PP_WARN_TRUNCATED) : part.err.message, "cut off");
        assert_null(warning(&part, PP_WARN_RECORDING_DAMAGED));
        assert_true(check_part(&part, &run->whole) <= missing);
        missing = check_part(&part, &run->whole);
        free_reading(&part);
    }
    assert_int_equal(missing, 0);
}

static void a_changed_byte_costs_at_most_its_chunk(void **state)
{
    struct run *run = *state;
    for (size_t at = 0; at < run->bytes.size; at++) {
        uint8_t *byte = (uint8_t *)run->bytes.data + at;
        uint8_t change = (uint8_t)(1 + at * 37 % 255);
        *byte ^= change;
        struct reading part = read_bytes(run->bytes.data, run->bytes.size, NULL);
        *byte ^= change;

        assert_true(part.ok);
        size_t missing = check_part(&part, &run->whole);
        assert_in_range(missing, 0, EVENTS_PER_CHUNK);
        assert_int_equal(count_kind(&part.events, PP_EVENT_GAP_BEGIN), missing > 0);
        assert_true(missing == 0 || warning(&part, PP_WARN_RECORDING_DAMAGED));
        assert_true(count_kind(&part.events, PP_EVENT_CLOCK) > 0);
        assert_true(count_kind(&part.events, PP_EVENT_PERIOD) > 0);
        assert_contains(last_text(&part, PP_EVENT_SETTING, PP_SETTING_TARGET), "stm32f103");
        assert_contains(last_text(&part, PP_EVENT_REGION, 0), "radio");
        assert_contains(warning(&part, PP_WARN_CLONE), "a clone");
        assert_int_equal(part.end_ns, run->whole.end_ns);
        free_reading(&part);
    }
}

static bool is_same_event(const struct reading *part, size_t index, const struct reading *whole, size_t other)
{
    const struct pp_event *one = &part->events.events[index], *another = &whole->events.events[other];
    return one->kind == another->kind && one->core == another->core && one->detail == another->detail &&
           (pp_event_has_text(one)
                ? strcmp(part->events.text.data + one->value, whole->events.text.data + another->value) == 0
                : one->value == another->value);
}

static bool is_from_the_reader(const struct pp_event *event)
{
    return (event->kind == PP_EVENT_GAP_BEGIN && event->detail == PP_GAP_NOT_RECORDED) ||
           (event->kind == PP_EVENT_WARNING &&
            (event->detail == PP_WARN_TRUNCATED || event->detail == PP_WARN_RECORDING_DAMAGED));
}

/* Each event is the run's, in order and at its time, or is restated where the reader's gap ends. Returns how
 * many of the run's are missing. */
static size_t check_every_event(const struct reading *part, const struct reading *whole)
{
    const struct pp_event *events = part->events.events;
    size_t next = 0, found = 0;
    uint64_t restated_ns = UINT64_MAX;
    for (size_t i = 0; i < part->events.count; i++) {
        if (is_from_the_reader(&events[i])) {
            if (events[i].kind == PP_EVENT_GAP_BEGIN)
                restated_ns = events[++i].time_ns;
            continue;
        }
        bool is_restated = events[i].time_ns == restated_ns;
        size_t match = is_restated ? 0 : next;
        while (match < whole->events.count &&
               !(is_same_event(part, i, whole, match) &&
                 (is_restated || events[i].time_ns == whole->events.events[match].time_ns)))
            match++;
        assert_true(match < whole->events.count);
        next = is_restated ? next : match + 1;
        found += !is_restated;
    }
    return whole->events.count - found;
}

static void every_kind_of_event_is_right_or_missed_aloud_after_any_cut_or_change(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    assert_true(pp_file_load(PP_SOURCE_DIR "/tests/formats/samples/version-1-every-kind.ppr", SIZE_MAX,
                             &bytes, NULL));
    struct reading whole = read_bytes(bytes.data, bytes.size, NULL);
    /* Each bit of each byte, or without PP_FULL_TESTS, one bit of every seventh. */
    size_t bits = getenv("PP_FULL_TESTS") ? 8 : 1;
    for (size_t at = 0; at < bytes.size; at += bits == 8 ? 1 : 7) {
        struct reading cut = read_bytes(bytes.data, at, NULL);
        assert_int_equal(cut.ok, at >= FILE_HEADER_BYTES);
        assert_true(cut.ok ? warning(&cut, PP_WARN_TRUNCATED) != NULL : cut.err.hint[0]);
        check_every_event(&cut, &whole);
        free_reading(&cut);
        for (size_t bit = at; bit < at + bits; bit++) {
            uint8_t *byte = (uint8_t *)bytes.data + at, change = (uint8_t)(1U << bit % 8);
            *byte ^= change;
            struct reading changed = read_bytes(bytes.data, bytes.size, NULL);
            *byte ^= change;
            assert_true(changed.ok);
            size_t missing = check_every_event(&changed, &whole);
            assert_in_range(missing, 0, whole.events.count / 2);
            assert_true(missing == 0 || warning(&changed, PP_WARN_RECORDING_DAMAGED));
            check_part(&changed, &whole);
            free_reading(&changed);
        }
    }
    free_reading(&whole);
    pp_buffer_free(&bytes);
}

/* The offset of the chunk of events with this number. */
static size_t find_events(const struct pp_buffer *bytes, uint32_t number)
{
    const uint8_t *data = (const uint8_t *)bytes->data;
    size_t at = FILE_HEADER_BYTES;
    while (pp_get_le32(data + at + 4) != PP_CHUNK_EVENTS || pp_get_le32(data + at + 8) != number)
        at += CHUNK_HEADER_BYTES + pp_get_le32(data + at + 12);
    return at;
}

static struct reading read_spliced(const struct run *run, size_t at, size_t removed,
                                   const struct pp_buffer *added)
{
    struct pp_buffer bytes = {0};
    pp_buffer_append(&bytes, run->bytes.data, at);
    pp_buffer_append(&bytes, added->data, added->size);
    pp_buffer_append(&bytes, run->bytes.data + at + removed, run->bytes.size - at - removed);
    struct reading reading = read_bytes(bytes.data, bytes.size, NULL);
    pp_buffer_free(&bytes);
    return reading;
}

static void bytes_missing_from_a_chunk_leave_a_gap_of_its_length(void **state)
{
    const struct run *run = *state;
    struct reading part = read_spliced(run, find_events(&run->bytes, 1) + 50, 100, &(struct pp_buffer){0});
    assert_contains(warning(&part, PP_WARN_RECORDING_DAMAGED), "0.5 s");
    assert_int_equal(count_kind(&part.events, PP_EVENT_GAP_BEGIN), 1);
    const struct pp_event *gap = part.events.events;
    while (gap->kind != PP_EVENT_GAP_BEGIN)
        gap++;
    assert_int_equal(gap->detail, PP_GAP_NOT_RECORDED);
    assert_int_equal(gap->time_ns, 500 * MS);
    assert_int_equal(gap[1].kind, PP_EVENT_GAP_END);
    assert_int_equal(gap[1].time_ns, 1000 * MS);
    free_reading(&part);
}

static struct reading read_with_chunk(const struct run *run, uint32_t kind, const char *contents)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    struct pp_buffer part = {0}, chunk = {0};
    pp_buffer_printf(&part, "%s", contents);
    assert_true(
        pp_chunk_pack(zstd, (struct pp_chunk_header){.kind = kind, .number = 1}, &part, 1, &chunk, NULL));
    struct reading reading = read_spliced(run, find_events(&run->bytes, 1), 0, &chunk);
    ZSTD_freeCCtx(zstd);
    pp_buffer_free(&part);
    pp_buffer_free(&chunk);
    return reading;
}

static void a_chunk_of_an_unknown_kind_is_skipped_in_silence(void **state)
{
    const struct run *run = *state;
    struct reading reading = read_with_chunk(run, 77, "from a later release");
    assert_int_equal(reading.events.count, run->whole.events.count);
    free_reading(&reading);
}

static void a_chunk_that_is_whole_but_makes_no_sense_counts_as_damage(void **state)
{
    const struct run *run = *state;
    struct reading reading = read_with_chunk(run, PP_CHUNK_EVENTS, "\xFF\xFF\xFF nonsense");
    assert_int_equal(check_part(&reading, &run->whole), 0);
    assert_contains(warning(&reading, PP_WARN_RECORDING_DAMAGED), "no events were lost");
    free_reading(&reading);
}

static void seal(uint8_t *header, size_t size)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size - 4; i++)
        hash = (hash ^ header[i]) * 16777619U;
    pp_put_le32(header + size - 4, hash);
}

static void a_newer_major_version_says_so_and_a_newer_minor_one_opens(void **state)
{
    struct run *run = *state;
    uint8_t *header = (uint8_t *)run->bytes.data;
    header[10] = 9;
    seal(header, FILE_HEADER_BYTES);
    struct reading minor = read_bytes(header, run->bytes.size, NULL);
    assert_int_equal(minor.events.count, run->whole.events.count);
    header[8] = 2;
    seal(header, FILE_HEADER_BYTES);
    struct reading major = read_bytes(header, run->bytes.size, NULL);
    assert_false(major.ok);
    assert_contains(major.err.message, "format version 2");
    free_reading(&minor);
    free_reading(&major);
}

static void a_chunk_that_claims_to_be_huge_counts_as_damage(void **state)
{
    struct run *run = *state;
    uint8_t *header = (uint8_t *)run->bytes.data + find_events(&run->bytes, 1);
    pp_put_le32(header + 16, UINT32_MAX);
    seal(header, CHUNK_HEADER_BYTES);
    struct reading part = read_bytes(run->bytes.data, run->bytes.size, NULL);
    assert_in_range(check_part(&part, &run->whole), 1, EVENTS_PER_CHUNK);
    assert_non_null(warning(&part, PP_WARN_RECORDING_DAMAGED));
    free_reading(&part);
}

#define WITH_RUN(test) cmocka_unit_test_setup_teardown(test, record_a_run, free_run)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RUN(a_recording_cut_at_any_byte_gives_its_whole_chunks),
        WITH_RUN(a_changed_byte_costs_at_most_its_chunk),
        cmocka_unit_test(every_kind_of_event_is_right_or_missed_aloud_after_any_cut_or_change),
        WITH_RUN(bytes_missing_from_a_chunk_leave_a_gap_of_its_length),
        WITH_RUN(a_chunk_of_an_unknown_kind_is_skipped_in_silence),
        WITH_RUN(a_chunk_that_is_whole_but_makes_no_sense_counts_as_damage),
        WITH_RUN(a_newer_major_version_says_so_and_a_newer_minor_one_opens),
        WITH_RUN(a_chunk_that_claims_to_be_huge_counts_as_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
