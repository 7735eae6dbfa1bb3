/* Waveforms in each analyser's file give back the events that were sent, and their times. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tests/formats/inputs.h"
#include "tests/formats/wave_files.h"

enum {
    PACKETS = 500,
};

static const struct pp_input_options unaided = {0};
static const struct wave_shape usual = {
    .baud = 7.9e6, .sample_hz = 24e6, .jitter = 0.05, .most_burst = 12, .most_pause = 30};

struct sent {
    struct pp_buffer bytes, file;
    struct pp_event_list truth;
    struct wave wave;
};

static struct sent send(struct wave_shape shape, wave_writer *write)
{
    struct sent sent = {0};
    make_stream((struct traffic){1, PACKETS, FLASH_START, 0x40, 20, 0}, &sent.bytes, &sent.truth);
    sent.wave = make_wave(shape, &sent.bytes);
    write(&sent.wave, shape.sample_hz, &sent.file);
    return sent;
}

static void free_sent(struct sent *sent)
{
    pp_buffer_free(&sent->bytes);
    pp_buffer_free(&sent->file);
    pp_event_list_free(&sent->truth);
    free_wave(&sent->wave);
}

static size_t count_samples(const struct reading *reading)
{
    return count_kind(&reading->events, PP_EVENT_SWO_PC) + count_kind(&reading->events, PP_EVENT_SWO_SLEEP);
}

static void assert_as_sent(struct wave_shape shape, wave_writer *write)
{
    struct sent sent = send(shape, write);
    struct reading reading = read_with(&sent.file, unaided);
    assert_string_equal(reading.err.message, "");
    assert_int_equal(count_samples(&reading), PACKETS);
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_SLEEP),
                     count_kind(&sent.truth, PP_EVENT_SWO_SLEEP));
    size_t offset = 0;
    for (size_t i = 0; i < PACKETS; i++) {
        const struct pp_event *event = &reading.events.events[i];
        if (i >= 20) { /* With no ELF, the first PCs wait for others to bear them out. */
            assert_int_equal(event->value, sent.truth.events[i].value);
            assert_true(fabs((double)event->time_ns / 1e9 - sent.wave.byte_times_s[offset]) < 1 / shape.baud);
        }
        offset += sent.truth.events[i].kind == PP_EVENT_SWO_PC ? 5 : 2;
    }
    assert_int_equal(reading.timing, PP_TIMES_EXACT);
    assert_true(fabs((double)reading.end_ns / 1e9 * shape.sample_hz - (double)sent.wave.samples) <= 8);
    assert_true(fabs(strtod(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_BAUD), NULL) / shape.baud - 1) <
                0.005);
    assert_contains(last_text(&reading, PP_EVENT_SETTING, PP_SETTING_LINE), pp_line_code_name(shape.code));
    assert_null(warning(&reading, PP_WARN_LINE_ERRORS));
    assert_null(warning(&reading, PP_WARN_LINES_SKIPPED));
    assert_null(warning(&reading, PP_WARN_SILENCES));
    free_reading(&reading);
    free_sent(&sent);
}

static void every_file_in_both_codes(void **state)
{
    (void)state;
    wave_writer *const writers[] = {write_sigrok,     write_wide_sigrok, write_dsview,   write_vcd,
                                    write_saleae_csv, write_sigrok_csv,  write_saleae_0, write_saleae_1};
    struct wave_shape manchester = usual;
    manchester.code = PP_LINE_MANCHESTER;
    manchester.baud /= 2;
    manchester.jitter /= 2;
    for (size_t i = 0; i < PP_COUNT(writers); i++) {
        assert_as_sent(usual, writers[i]);
        assert_as_sent(manchester, writers[i]);
    }
}

static void manchester_at_three_samples_a_bit_loses_little(void **state)
{
    (void)state;
    for (int i = 0; i < 8; i++) {
        struct wave_shape shape = usual;
        shape.code = PP_LINE_MANCHESTER;
        shape.baud = shape.sample_hz / (3 + 0.01 * i * i);
        shape.jitter = 0.02;
        struct sent sent = send(shape, write_saleae_0);
        struct reading reading = read_with(&sent.file, unaided);
        assert_in_range(count_samples(&reading), PACKETS * 95 / 100, PACKETS);
        free_reading(&reading);
        free_sent(&sent);
    }
}

static void a_channel_goes_by_name_or_number(void **state)
{
    (void)state;
    struct sent sent = send(usual, write_sigrok);
    static const char *const names[] = {"swo", "4"};
    for (size_t i = 0; i < PP_COUNT(names); i++) {
        struct reading reading =
            read_with(&sent.file, (struct pp_input_options){.channel = names[i], .baud = 8000000});
        assert_int_equal(count_samples(&reading), PACKETS);
        free_reading(&reading);
    }
    assert_refused(read_with(&sent.file, (struct pp_input_options){.channel = "CLK"}), "has no SWO");
    assert_refused(read_with(&sent.file, (struct pp_input_options){.channel = "TDO"}),
                   "has no channel 'TDO'");
    assert_refused(read_with(&sent.file, (struct pp_input_options){.baud = 2000000}), "at 2 Mbaud");
    assert_refused(read_with(&sent.file, (struct pp_input_options){.format = "wav"}),
                   "no input format named");
    assert_refused(read_with(&sent.file, (struct pp_input_options){.format = "saleae"}), "no binary export");
    free_sent(&sent);
}

static void useless_waves_are_explained(void **state)
{
    (void)state;
    struct wave_shape slow = usual;
    for (int tenths = 6; tenths <= 12; tenths += 3) {
        slow.sample_hz = round(usual.baud * tenths / 1e6) * 1e5;
        struct sent sent = send(slow, write_sigrok);
        assert_refused(read_with(&sent.file, unaided), "too few samples a bit");
        free_sent(&sent);
    }
    slow.sample_hz = 16e6;
    struct sent sent = send(slow, write_sigrok);
    struct reading reading = read_with(&sent.file, unaided);
    assert_contains(warning(&reading, PP_WARN_LINE_ERRORS), "fewer than 3 samples a bit");
    free_reading(&reading);
    free_sent(&sent);

    struct pp_buffer file = {0}, text = {0};
    write_sigrok(&(struct wave){.first_level = true, .samples = 100000}, 24e6, &file);
    assert_refused(read_with(&file, unaided), "channel 'SWO' is flat");
    pp_buffer_clear(&file);
    for (int i = 0; i < 20; i++)
        pp_buffer_printf(&text, "Motor at %d rpm\r\n", i * 100);
    struct wave uart = make_wave(
        (struct wave_shape){.baud = 115200, .sample_hz = 1e6, .most_burst = 20, .most_pause = 50}, &text);
    write_vcd(&uart, 1e6, &file);
    assert_refused(read_with(&file, unaided), "carries NRZ bytes at 115.");
    free_wave(&uart);
    pp_buffer_free(&file);
    pp_buffer_free(&text);
}

static void a_changed_member_reads_the_same_or_is_refused(void **state)
{
    (void)state;
    enum {
        STRIDE = 23
    };
    struct sent sent = send(usual, write_sigrok);
    struct reading whole = read_with(&sent.file, unaided);
    size_t crc_errors = 0;
    /* No checksum covers the list of members, where a changed name just makes another archive. */
    const char *list = memmem(sent.file.data, sent.file.size, "PK\1\2", 4);
    for (size_t at = 0; sent.file.data + at < list; at += STRIDE) {
        sent.file.data[at] ^= 0x10;
        struct reading reading = read_with(&sent.file, unaided);
        sent.file.data[at] ^= 0x10;
        crc_errors += strstr(reading.err.message, "CRC error") != NULL;
        if (reading.ok)
            assert_int_equal(count_samples(&reading), count_samples(&whole));
        free_reading(&reading);
    }
    assert_true(crc_errors > 0);
    free_reading(&whole);
    free_sent(&sent);
}

static void damaged_archives_are_refused(void **state)
{
    (void)state;
    struct sent sent = send(usual, write_sigrok);
    sent.file.data[sent.file.size / 2] ^= 0x55;
    assert_refused(read_with(&sent.file, unaided), "damaged archive: logic-1-");
    sent.file.size /= 2;
    assert_refused(read_with(&sent.file, unaided), "cut short");

    static const char header[] = "[device 1]\nsamplerate=1 MHz\nprobe1=SWO\n";
    pp_buffer_clear(&sent.file);
    write_zip(
        (struct member[]){{"metadata", header, strlen(header)}, {"logic-1-1", "a", 1}, {"logic-1-3", "a", 1}},
        3, &sent.file);
    assert_refused(read_with(&sent.file, unaided), "damaged archive: logic-1-2");
    pp_buffer_clear(&sent.file);
    void *zeros = calloc(2, 1 << 20);
    write_zip(&(struct member){"metadata", zeros, 2 << 20}, 1, &sent.file);
    assert_refused(read_with(&sent.file, unaided), "limit of 1 MiB");
    free(zeros);
    free_sent(&sent);
}

static void a_file_cut_short_gives_what_it_holds(void **state)
{
    (void)state;
    wave_writer *const writers[] = {write_vcd, write_saleae_csv, write_saleae_0, write_saleae_1};
    for (size_t i = 0; i < PP_COUNT(writers); i++) {
        struct sent sent = send(usual, writers[i]);
        sent.file.size /= 2;
        while (sent.file.data[sent.file.size - 5] != '\n')
            sent.file.size++;
        struct reading reading = read_with(&sent.file, unaided);
        assert_in_range(count_samples(&reading), PACKETS * 45 / 100, PACKETS * 60 / 100);
        assert_non_null(warning(&reading, PP_WARN_TRUNCATED));
        free_reading(&reading);
        free_sent(&sent);
    }
}

/* The firmware sleeps for a while with its clock stopped, and wakes with its PLL on. */
static void a_silence_and_a_new_rate_are_told_of(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0}, file = {0};
    make_stream((struct traffic){1, 4000, FLASH_START, 0x40, 0, 0}, &bytes, NULL);
    struct wave_shape before = usual;
    before.baud /= 9;
    struct wave first = make_wave(before, &bytes), second = make_wave(usual, &bytes);
    assert_true(PP_RESERVE(first.edges, first.capacity, first.count + second.count));
    for (size_t i = 0; i < second.count; i++)
        first.edges[first.count++] = 2 * first.samples + second.edges[i];
    first.samples = 2 * first.samples + second.samples;
    write_saleae_0(&first, usual.sample_hz, &file);
    struct reading reading = read_with(&file, unaided);
    assert_in_range(count_samples(&reading), 7600, 8000);
    assert_contains(warning(&reading, PP_WARN_CLOCK_CHANGED), " to 7.");
    assert_contains(warning(&reading, PP_WARN_SILENCES), "no samples came for 4");
    free_reading(&reading);
    free_wave(&first);
    free_wave(&second);
    pp_buffer_free(&bytes);
    pp_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_in_both_codes),
        cmocka_unit_test(manchester_at_three_samples_a_bit_loses_little),
        cmocka_unit_test(a_channel_goes_by_name_or_number),
        cmocka_unit_test(useless_waves_are_explained),
        cmocka_unit_test(a_changed_member_reads_the_same_or_is_refused),
        cmocka_unit_test(damaged_archives_are_refused),
        cmocka_unit_test(a_file_cut_short_gives_what_it_holds),
        cmocka_unit_test(a_silence_and_a_new_rate_are_told_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
