#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/os/path.h"
#include "base/random.h"
#include "tests/formats/every_kind.h"
#include "tests/formats/inputs.h"

static void assert_same_events(const struct pp_event_list *written, const struct pp_event_list *read,
                               uint64_t tolerance_ns)
{
    struct pp_batch before = pp_event_list_batch(written, PP_TIMES_EXACT, 0);
    struct pp_batch after = pp_event_list_batch(read, PP_TIMES_EXACT, 0);
    assert_int_equal(after.count, before.count);
    for (size_t i = 0; i < before.count; i++) {
        const struct pp_event *old = &before.events[i], *new = &after.events[i];
        assert_int_equal(new->kind, old->kind);
        assert_int_equal(new->core, old->core);
        assert_int_equal(new->detail, old->detail);
        assert_in_range(old->time_ns - new->time_ns, 0, tolerance_ns);
        assert_true(i == 0 || new->time_ns >= new[-1].time_ns);
        if (pp_event_has_text(old))
            assert_string_equal(pp_event_text(&after, new), pp_event_text(&before, old));
        else
            assert_int_equal(new->value, old->value);
    }
}

static void check_round_trip(struct pp_event_list *events, enum pp_timing timing, uint64_t tolerance_ns)
{
    struct pp_buffer bytes = {0};
    record(events, timing, FIRST_ELF, &bytes);
    struct reading reading = read_bytes(bytes.data, bytes.size, NULL);
    assert_true(reading.ok);
    assert_int_equal(reading.timing, timing);
    assert_int_equal(reading.end_ns,
                     (events->events[events->count - 1].time_ns + 50 * MS - 1) / (50 * MS) * 50 * MS);
    assert_same_events(events, &reading.events, tolerance_ns);
    free_reading(&reading);
    pp_buffer_free(&bytes);
    pp_event_list_free(events);
}

static void exact_times_come_back_exactly(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct pp_event_list events = {0};
        make_run(seed, 2000, UINT64_C(1000) << 2 * seed, &events);
        check_round_trip(&events, PP_TIMES_EXACT, 0);
    }
}

static void estimated_times_come_back_within_a_millisecond_and_in_order(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct pp_event_list events = {0};
        make_run(seed, 2000, UINT64_C(1000) << 2 * seed, &events);
        check_round_trip(&events, PP_TIMES_ESTIMATED, MS - 1);
    }
}

static void a_batch_larger_than_a_chunk_is_kept_whole(void **state)
{
    (void)state;
    struct pp_event_list events = {0};
    make_run(1, 300000, 0, &events);
    for (unsigned i = 0; i < 3000; i++)
        pp_event_list_add_text(&events, PP_EVENT_WARNING, 0, PP_WARN_RATE, "%1000u", i);
    check_round_trip(&events, PP_TIMES_ABSENT, 0);
}

static void record_a_run(const char *elf, struct pp_buffer *bytes)
{
    struct pp_event_list events = {0};
    make_run(2, 3000, MS, &events);
    record(&events, PP_TIMES_ESTIMATED, elf, bytes);
    pp_event_list_free(&events);
}

static void assert_same_location(struct pp_location restored, struct pp_location original)
{
    assert_string_equal(restored.function, original.function);
    assert_string_equal(restored.file, original.file);
    assert_int_equal(restored.line, original.line);
}

static void names_lines_and_inlined_calls_are_there_without_the_elf(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    record_a_run(FIRST_ELF, &bytes);
    struct reading reading = read_bytes(bytes.data, bytes.size, NULL);
    struct pp_symbols *elf = load_symbols(FIRST_ELF);
    uint32_t pcs[128];
    size_t deepest = 0;
    for (size_t i = list_instructions(FIRST_ELF, pcs, PP_COUNT(pcs)); i-- > 0;) {
        const struct pp_function *original = pp_symbols_function_at(elf, pcs[i]);
        const struct pp_function *restored = pp_symbols_function_at(reading.symbols, pcs[i]);
        assert_non_null(restored);
        assert_string_equal(restored->name, original->name);
        assert_int_equal(restored->end, original->end);
        assert_same_location(pp_symbols_function_origin(reading.symbols, restored),
                             pp_symbols_function_origin(elf, original));

        struct pp_location lines[PP_MAX_INLINE_DEPTH], restored_lines[PP_MAX_INLINE_DEPTH];
        size_t depth = pp_symbols_locate(elf, pcs[i], lines);
        assert_int_equal(pp_symbols_locate(reading.symbols, pcs[i], restored_lines), depth);
        for (size_t level = 0; level < depth; level++)
            assert_same_location(restored_lines[level], lines[level]);
        deepest = PP_MAX(deepest, depth);
    }
    assert_int_equal(deepest, 2);
    pp_symbols_free(elf);
    free_reading(&reading);
    pp_buffer_free(&bytes);
}

static void the_recorded_elf_is_accepted_and_another_refused(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    record_a_run(FIRST_ELF, &bytes);
    struct reading same = read_bytes(bytes.data, bytes.size, FIRST_ELF);
    assert_true(same.ok);
    assert_int_equal(pp_symbols_function_count(same.symbols), 3);
    struct reading other = read_bytes(bytes.data, bytes.size, SECOND_ELF);
    assert_false(other.ok);
    assert_contains(other.err.hint, "leave out --elf");
    assert_int_equal(other.batches, 0);
    free_reading(&same);
    free_reading(&other);
    pp_buffer_free(&bytes);
}

static void a_recording_made_without_an_elf_takes_any(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    record_a_run(NULL, &bytes);
    struct reading reading = read_bytes(bytes.data, bytes.size, FIRST_ELF);
    assert_true(reading.ok);
    free_reading(&reading);
    pp_buffer_free(&bytes);
}

static void the_recorded_elfs_can_be_listed_first(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    record_a_run(FIRST_ELF, &bytes);
    char path[64];
    struct pp_file *file = file_holding(bytes.data, bytes.size, path);
    struct pp_symbols *elf = load_symbols(FIRST_ELF);
    static struct pp_recorded_elfs elfs;
    assert_true(pp_recording_elfs(path, &elfs, NULL));
    assert_int_equal(elfs.count, 1);
    assert_true(pp_path_same(elfs.elfs[0].path, FIRST_ELF));
    assert_int_equal(elfs.elfs[0].code_hash, pp_symbols_code_hash(elf, 0));
    assert_true(pp_recording_elfs(FIRST_ELF, &elfs, NULL));
    assert_int_equal(elfs.count, 0);
    pp_symbols_free(elf);
    pp_file_close(file);
    pp_buffer_free(&bytes);
}

static void a_recording_is_read_from_a_pipe(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    record_a_run(FIRST_ELF, &bytes);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes.data, bytes.size), bytes.size);
    close(ends[1]);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    assert_false(pp_input_is_recording(path));
    struct reading reading = read_path(path, NULL);
    assert_true(reading.ok);
    assert_int_equal(reading.events.count, 3005);
    close(ends[0]);
    free_reading(&reading);
    pp_buffer_free(&bytes);
}

static void add_one_sample(struct pp_recorder *recorder, uint64_t time_ns)
{
    struct pp_event sample = {time_ns, FLASH_START, 1, PP_EVENT_SWO_PC, 0};
    struct pp_batch batch = {.events = &sample, .count = 1, .timing = PP_TIMES_EXACT, .end_ns = time_ns};
    assert_true(pp_recorder_add(recorder, &batch, NULL));
}

static void assert_holds(const char *path, size_t samples, bool finished)
{
    struct reading reading = read_path(path, NULL);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), samples);
    assert_int_equal(reading.events.count, samples + !finished);
    assert_int_equal(warning(&reading, PP_WARN_TRUNCATED) == NULL, finished);
    free_reading(&reading);
}

static void an_unfinished_file_lacks_under_half_a_second_and_a_copy_nothing(void **state)
{
    (void)state;
    char path[64], copy_path[64];
    struct pp_file *file = file_holding("", 0, path), *copy = file_holding("", 0, copy_path);
    struct pp_symbols *symbols = load_symbols(FIRST_ELF);
    struct pp_recorder *recorder = pp_recorder_new(file, symbols, NULL);
    for (uint64_t tenths = 1; tenths <= 14; tenths++)
        add_one_sample(recorder, tenths * 100 * MS);
    assert_holds(path, 10, false);

    assert_true(pp_recorder_copy(recorder, copy, NULL));
    add_one_sample(recorder, 1500 * MS);
    assert_true(pp_recorder_finish(recorder, NULL));
    assert_holds(copy_path, 14, true);
    assert_holds(path, 15, true);
    pp_recorder_free(recorder);
    pp_symbols_free(symbols);
    pp_file_close(file);
    pp_file_close(copy);
}

static void a_full_disk_is_reported(void **state)
{
    (void)state;
    pp_error err;
    struct pp_file *file = pp_file_create("/dev/full", &err);
    struct pp_symbols *symbols = load_symbols(NULL);
    assert_null(pp_recorder_new(file, symbols, &err));
    assert_contains(err.hint, "free some space");
    pp_symbols_free(symbols);
    pp_file_close(file);
}

static void events_of_unknown_kinds_are_skipped(void **state)
{
    (void)state;
    struct pp_event_list events = {0};
    pp_event_list_add(&events, (enum pp_event_kind)9, 0, FLASH_START, 1);
    pp_event_list_add_text(&events, (enum pp_event_kind)60, 0, 0, "from a later release");
    pp_event_list_add(&events, (enum pp_event_kind)200, 0, 1, 2);
    pp_event_list_add(&events, PP_EVENT_SWO_PC, 0, FLASH_START + 2, 1);
    struct pp_buffer bytes = {0};
    record(&events, PP_TIMES_ABSENT, NULL, &bytes);
    struct reading reading = read_bytes(bytes.data, bytes.size, NULL);
    assert_int_equal(reading.events.count, 1);
    assert_int_equal(reading.events.events[0].value, FLASH_START + 2);
    free_reading(&reading);
    pp_buffer_free(&bytes);
    pp_event_list_free(&events);
}

static void samples_spread_evenly_over_64_kib_take_under_two_and_a_half_bytes(void **state)
{
    (void)state;
    struct pp_event_list events = {0};
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 100000, FLASH_START, 0x10000, 10, 0}, &bytes, &events);
    for (size_t i = 0; i < events.count; i++)
        events.events[i].time_ns = i * 28444;
    pp_buffer_clear(&bytes);
    record(&events, PP_TIMES_ESTIMATED, NULL, &bytes);
    assert_in_range(bytes.size, 1, events.count * 5 / 2);
    pp_buffer_free(&bytes);
    pp_event_list_free(&events);
}

static void a_sample_of_format_version_1_opens_whole(void **state)
{
    (void)state;
    struct reading reading = read_path(PP_SOURCE_DIR "/tests/formats/samples/version-1.ppr", NULL);
    assert_true(reading.ok);
    assert_int_equal(reading.events.count, 305);
    assert_int_equal(reading.timing, PP_TIMES_ESTIMATED);
    assert_string_equal(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_TARGET), "stm32f103");
    assert_string_equal(warning(&reading, PP_WARN_CLONE), "a clone");
    uint64_t sum = 0;
    for (size_t i = 5; i < reading.events.count; i++)
        sum += (uint64_t)reading.events.events[i].value + reading.events.events[i].detail;
    assert_int_equal(sum, 60418120891);
    assert_in_range(reading.events.events[304].time_ns, 1187 * MS, 1188 * MS);

    struct pp_location lines[PP_MAX_INLINE_DEPTH];
    assert_int_equal(pp_symbols_locate(reading.symbols, 0x08000022, lines), 2);
    assert_same_location(lines[0], (struct pp_location){"scramble", "/src/program.c", 6});
    assert_same_location(lines[1], (struct pp_location){"hash", "/src/program.c", 13});
    assert_string_equal(pp_symbols_function_at(reading.symbols, 0x08000022)->name, "hash");
    free_reading(&reading);
}

static void a_sample_of_format_version_1_with_every_kind_opens_whole(void **state)
{
    (void)state;
    struct pp_event_list events = {0};
    make_every_kind(ALL_PARTS, &events);
    struct reading reading = read_path(PP_SOURCE_DIR "/tests/formats/samples/version-1-every-kind.ppr", NULL);
    assert_true(reading.ok);
    assert_same_events(&events, &reading.events, 0);
    struct pp_location lines[PP_MAX_INLINE_DEPTH];
    assert_int_equal(pp_symbols_locate(reading.symbols, 0x08000144, lines), 2);
    assert_same_location(lines[0], (struct pp_location){"clamp", "/src/dsp.h", 4});
    assert_string_equal(pp_symbols_function_at(reading.symbols, 0x08000144)->linker_name, "_Z6filteri");
    free_reading(&reading);
    pp_event_list_free(&events);
}

static void the_run_of_every_kind_lacks_none_that_is_read_back(void **state)
{
    (void)state;
    struct pp_event_list candidates = {0}, run = {0};
    for (unsigned kind = 0; kind <= UINT8_MAX; kind++)
        pp_event_list_add(&candidates, kind, 0, 0, 1);
    struct pp_buffer bytes = {0};
    record(&candidates, PP_TIMES_ABSENT, NULL, &bytes);
    struct reading reading = read_bytes(bytes.data, bytes.size, NULL);
    make_every_kind(ALL_PARTS, &run);
    for (unsigned kind = 0; kind <= UINT8_MAX; kind++)
        if (count_kind(&reading.events, kind) != (count_kind(&run, kind) > 0))
            fail_msg("kind %u is in only one of the format and the run", kind);
    free_reading(&reading);
    pp_buffer_free(&bytes);
    pp_event_list_free(&candidates);
    pp_event_list_free(&run);
}

static void any_split_into_batches_gives_the_same_events(void **state)
{
    (void)state;
    struct pp_event_list events = {0};
    make_every_kind(ALL_PARTS, &events);
    for (uint64_t round = 0, seed = 1; round < 40; round++) {
        char path[64];
        struct pp_file *file = file_holding("", 0, path);
        struct pp_symbols *symbols = every_kind_symbols();
        struct pp_recorder *recorder = pp_recorder_new(file, symbols, NULL);
        struct pp_batch batch = pp_event_list_batch(&events, PP_TIMES_EXACT, 0);
        for (size_t left = events.count; left > 0; left -= batch.count, batch.events += batch.count) {
            batch.count = pp_random_between(&seed, 0, PP_MIN(left, 1 + 4 * round));
            batch.end_ns = batch.count ? batch.events[batch.count - 1].time_ns : batch.end_ns;
            assert_true(pp_recorder_add(recorder, &batch, NULL));
        }
        assert_true(pp_recorder_finish(recorder, NULL));
        struct reading reading = read_path(path, NULL);
        assert_same_events(&events, &reading.events, 0);
        free_reading(&reading);
        pp_recorder_free(recorder);
        pp_symbols_free(symbols);
        pp_file_close(file);
    }
    pp_event_list_free(&events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_times_come_back_exactly),
        cmocka_unit_test(estimated_times_come_back_within_a_millisecond_and_in_order),
        cmocka_unit_test(a_batch_larger_than_a_chunk_is_kept_whole),
        cmocka_unit_test(names_lines_and_inlined_calls_are_there_without_the_elf),
        cmocka_unit_test(the_recorded_elf_is_accepted_and_another_refused),
        cmocka_unit_test(a_recording_made_without_an_elf_takes_any),
        cmocka_unit_test(the_recorded_elfs_can_be_listed_first),
        cmocka_unit_test(a_recording_is_read_from_a_pipe),
        cmocka_unit_test(an_unfinished_file_lacks_under_half_a_second_and_a_copy_nothing),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(events_of_unknown_kinds_are_skipped),
        cmocka_unit_test(samples_spread_evenly_over_64_kib_take_under_two_and_a_half_bytes),
        cmocka_unit_test(a_sample_of_format_version_1_opens_whole),
        cmocka_unit_test(a_sample_of_format_version_1_with_every_kind_opens_whole),
        cmocka_unit_test(the_run_of_every_kind_lacks_none_that_is_read_back),
        cmocka_unit_test(any_split_into_batches_gives_the_same_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
