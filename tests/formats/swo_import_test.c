#include <string.h>

#include "base/array.h"
#include "base/os/path.h"
#include "base/random.h"
#include "tests/formats/inputs.h"

static void capture_of(const char *elf, size_t samples, struct pp_buffer *bytes)
{
    uint32_t pcs[256];
    size_t count = list_instructions(elf, pcs, PP_COUNT(pcs));
    uint64_t seed = 1;
    while (samples-- > 0)
        put_pc(bytes, pcs[pp_random(&seed) % count]);
}

/* Frees the bytes. */
static struct reading import(struct pp_buffer *bytes, const char *elf)
{
    struct reading reading = read_bytes(bytes->data, bytes->size, elf);
    pp_buffer_free(bytes);
    return reading;
}

static void a_capture_gives_its_samples_and_says_what_it_is(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    capture_of(FIRST_ELF, 50000, &bytes);
    struct reading reading = import(&bytes, FIRST_ELF);
    assert_true(reading.ok);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 50000);
    assert_int_equal(reading.timing, PP_TIMES_ABSENT);
    assert_contains(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_INPUT), "raw SWO");
    assert_contains(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_FRAMING), "plain");
    assert_non_null(warning(&reading, PP_WARN_ALIASING_UNCHECKED));
    assert_int_equal(count_kind(&reading.events, PP_EVENT_WARNING), 1);
    free_reading(&reading);
}

static void the_framing_and_its_source_are_named(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0}, frames = {0};
    capture_of(FIRST_ELF, 100, &bytes);
    make_frames((struct framing){.id = 5}, &bytes, &frames);
    struct reading reading = import(&frames, NULL);
    assert_contains(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_FRAMING), "TPIU frames, source 5");
    free_reading(&reading);
    pp_buffer_free(&bytes);
}

static void pcs_from_another_build_warn_of_the_elf(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    capture_of(FIRST_ELF, 500, &bytes);
    struct reading reading = import(&bytes, SECOND_ELF);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 500);
    assert_contains(warning(&reading, PP_WARN_ELF_MISMATCH), "not at the start of an instruction");
    free_reading(&reading);
}

static void pcs_from_another_address_warn_of_the_elf(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 500, FLASH_START + 0x8000, 0x1000, 50, 0}, &bytes, NULL);
    struct reading reading = import(&bytes, FIRST_ELF);
    assert_contains(warning(&reading, PP_WARN_ELF_MISMATCH), "100% of the PCs lie outside");
    free_reading(&reading);
}

static void damage_and_a_radio_stack_do_not_warn_of_the_elf(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0}, damaged = {0};
    capture_of(FIRST_ELF, 20000, &bytes);
    make_stream((struct traffic){1, 40000, 0x1000, 100000, 0, 0}, &bytes, NULL);
    damage_bytes(1, 1000, &bytes, &damaged);
    struct reading reading = import(&damaged, FIRST_ELF);
    assert_true(reading.ok);
    assert_null(warning(&reading, PP_WARN_ELF_MISMATCH));
    free_reading(&reading);
    pp_buffer_free(&bytes);
}

static void trace_without_samples_is_read_with_a_warning(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){.packets = 200, .other_percent = 100}, &bytes, NULL);
    struct reading reading = import(&bytes, NULL);
    assert_true(reading.ok);
    assert_contains(warning(&reading, PP_WARN_NO_SAMPLES), "200 trace packets");
    free_reading(&reading);
}

static void a_capture_that_turns_to_garbage_gives_its_good_part_and_the_cause(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0}, later = {0};
    capture_of(FIRST_ELF, 2000, &bytes);
    capture_of(FIRST_ELF, 3000, &later);
    receive_as_uart((struct line){.receiver_ratio = 2, .idle_bits = 20}, &later, &bytes);
    struct reading reading = import(&bytes, FIRST_ELF);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 2000);
    assert_contains(warning(&reading, PP_WARN_SWO_GARBLED), "twice");
    free_reading(&reading);
    pp_buffer_free(&later);
}

static void assert_bytes_refused(struct reading reading, const char *cause)
{
    assert_false(reading.ok);
    assert_int_equal(reading.err.code, PP_E_FORMAT);
    assert_contains(reading.err.message, cause);
    assert_true(strlen(reading.err.hint) > 0);
    free_reading(&reading);
}

static void other_kinds_of_file_are_named_and_refused(void **state)
{
    (void)state;
    assert_bytes_refused(read_bytes("", 0, NULL), "is empty");
    assert_bytes_refused(read_path(FIRST_ELF, NULL), "an ELF file");
    assert_bytes_refused(read_path(PP_SOURCE_DIR "/LICENSE", NULL), "a text file");
    assert_bytes_refused(read_bytes("\xEF\xBB\xBFpc\r\n", 7, NULL), "a text file");
    assert_bytes_refused(read_bytes("\xFF\xFEp\0c\0\n\0", 8, NULL), "a text file");
    assert_bytes_refused(read_bytes("PK\3\4\x14\0", 6, NULL), "a zip archive");
}

static void garbage_is_refused_even_if_a_stretch_reads_as_samples(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        if (i == 1000)
            make_stream((struct traffic){.packets = 200, .sleep_percent = 100}, &bytes, NULL);
        pp_buffer_append(&bytes, &(uint64_t){pp_random(&seed)}, 8);
    }
    assert_bytes_refused(import(&bytes, NULL), "not a usable ITM stream");
}

static void endless_zeros_are_given_up_on(void **state)
{
    (void)state;
    assert_bytes_refused(read_path("/dev/zero", NULL), "all zeros");
}

static void a_real_capture_at_the_wrong_baud_rate_is_refused_with_its_cause(void **state)
{
    (void)state;
    const char *path = PP_SHARED_DIR "/captures/swo/wrong-baud.swo";
    if (!pp_path_exists(path))
        skip();
    assert_bytes_refused(read_path(path, NULL),
                         "not a usable ITM stream: the receiver seems to run at twice");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_gives_its_samples_and_says_what_it_is),
        cmocka_unit_test(the_framing_and_its_source_are_named),
        cmocka_unit_test(pcs_from_another_build_warn_of_the_elf),
        cmocka_unit_test(pcs_from_another_address_warn_of_the_elf),
        cmocka_unit_test(damage_and_a_radio_stack_do_not_warn_of_the_elf),
        cmocka_unit_test(trace_without_samples_is_read_with_a_warning),
        cmocka_unit_test(a_capture_that_turns_to_garbage_gives_its_good_part_and_the_cause),
        cmocka_unit_test(other_kinds_of_file_are_named_and_refused),
        cmocka_unit_test(garbage_is_refused_even_if_a_stretch_reads_as_samples),
        cmocka_unit_test(endless_zeros_are_given_up_on),
        cmocka_unit_test(a_real_capture_at_the_wrong_baud_rate_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
