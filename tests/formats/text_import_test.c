/* Text exports, as their tools write them and as people save them again. */
#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "tests/formats/inputs.h"
#include "tests/formats/wave_files.h"

static const struct pp_input_options unaided = {0};

enum {
    CRLF = 1,
    OLD_MAC = 2,
    BOM = 4,
    UTF16 = 8,
    UTF16_BIG = 16,
    UPPER = 32,
    BLANKS = 64,
    TITLE = 128,
    SEMICOLONS = 256,
    TABS = 512,
    NO_LAST_ENDING = 1024,
};

static struct pp_buffer save_as(const char *text, unsigned how)
{
    struct pp_buffer plain = {0}, file = {0};
    const char *ending = how & CRLF ? "\r\n" : how & OLD_MAC ? "\r" : "\n";
    pp_buffer_printf(&plain, "%s", how & BOM ? "\357\273\277" : "");
    if (how & TITLE)
        pp_buffer_printf(&plain, "Motor board, second try%s", ending);
    for (const char *each = text; *each; each++) {
        char character = (char)(how & UPPER ? toupper(*each) : *each);
        if (how & (SEMICOLONS | TABS))
            character = (char)(*each == ',' ? how & TABS ? '\t' : ';' : *each == '.' ? ',' : character);
        if (*each != '\n')
            pp_buffer_append(&plain, &character, 1);
        else if (each[1] || !(how & NO_LAST_ENDING))
            pp_buffer_printf(&plain, "%s%s", ending, how & BLANKS ? ending : "");
    }
    if (!(how & (UTF16 | UTF16_BIG)))
        return plain;
    pp_buffer_append(&file, how & UTF16 ? "\377\376" : "\376\377", 2);
    for (size_t i = 0; i < plain.size; i++)
        pp_buffer_append(&file, (char[]){0, plain.data[i], 0} + (how & UTF16 ? 1 : 0), 2);
    pp_buffer_free(&plain);
    return file;
}

static struct reading read_text(const char *text)
{
    return read_bytes(text, strlen(text), NULL);
}

/* Returns the reading of the clean text. */
static struct reading assert_reads_however_saved(const char *text, bool is_table)
{
    static const unsigned ways[] = {
        CRLF,        OLD_MAC, BOM | CRLF, UTF16 | CRLF,   UTF16_BIG,
        UPPER,       BLANKS,  TITLE,      NO_LAST_ENDING, SEMICOLONS | BOM | TITLE,
        TABS | UTF16};
    struct reading clean = read_text(text);
    assert_string_equal(clean.err.message, "");
    assert_null(warning(&clean, PP_WARN_LINES_SKIPPED));
    for (size_t way = 0; way < PP_COUNT(ways); way++) {
        struct pp_buffer file = save_as(text, is_table ? ways[way] : ways[way] & (SEMICOLONS - 1));
        struct reading saved = read_with(&file, unaided);
        if (!saved.ok || saved.events.count != clean.events.count)
            fail_msg("way %zu gives %zu events, not %zu: %s", way, saved.events.count, clean.events.count,
                     saved.err.message);
        assert_memory_equal(saved.events.events, clean.events.events,
                            clean.events.count * sizeof(struct pp_event));
        free_reading(&saved);
        pp_buffer_free(&file);
    }
    return clean;
}

static void assert_event(const struct reading *reading, size_t index, struct pp_event expected)
{
    const struct pp_event *event = &reading->events.events[index];
    assert_int_equal(event->kind, expected.kind);
    assert_int_equal(event->value, expected.value);
    assert_int_equal(event->detail, expected.detail);
    assert_int_equal(event->time_ns, expected.time_ns);
}

static void each_version_of_dsview(void **state)
{
    (void)state;
    static const char *const exports[] = {
        "Id,Time[ns],ARM ITM: Program counter\n1,1000.00,PC: 0x08000218\n2,2500.33,PC: 0x0800021a\n",
        ("Id,Time[ns],ARM ITM: Program counter\n0,1000.00000000000000000000,PC: 0x08000218\n"
         "1,2500.33333333333333333333,PC: 0x0800021a\n"),
        "Id,Time[s],ARM ITM: Program counter\n0,1e-06,PC: 0x08000218\n1,2.50033e-06,PC: 0x0800021a\n",
        "Nr,Zeit[ns],ARM ITM: Programmzaehler\n1,1000.00,PC: 0x08000218\n2,2500.33,PC: 0x0800021a\n",
    };
    for (size_t i = 0; i < PP_COUNT(exports); i++) {
        struct reading reading = assert_reads_however_saved(exports[i], true);
        assert_event(&reading, 0, (struct pp_event){1000, 0x08000218, 1, PP_EVENT_SWO_PC, 0});
        assert_event(&reading, 1, (struct pp_event){2500, 0x0800021a, 1, PP_EVENT_SWO_PC, 0});
        assert_contains(warning(&reading, PP_WARN_EXPORT_HIDES), "hides sleep and may hide overflows");
        free_reading(&reading);
    }
    struct reading reading = read_text("序号,时间[ns],ARM ITM: 程序计数器\n1,1000.00,PC: 0x08000218\n");
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 1);
    free_reading(&reading);
}

static void every_row_of_the_decoder(void **state)
{
    (void)state;
    struct reading reading = read_text("Id,Time[ns],A,B,C\n"
                                       "1,10.00,Enter: IRQ 28,,IRQ 28\n"
                                       "2,20.00,,Timestamp: 100 (exact),\n"
                                       "3,30.00,Resume: Thread,Timestamp: 150 (event delayed),\n"
                                       "4,40.00,,Overflow,\n"
                                       "5,50.00,Watchpoint 1: PC 0x08000290,,\n"
                                       "6,60.00,Watchpoint 0: Write data 0x0100,,\n"
                                       "7,70.00,2: \"a,b\",,\n"
                                       "8,80.00,1: 0x0000002a,,\n"
                                       "9,90.00,0: \"x\ny\"\n"
                                       "10,95.00,,,main.c:12\n");
    static const struct pp_event expected[] = {
        {10, 44, 1, PP_EVENT_EXCEPTION, 0},        {20, 100, 0, PP_EVENT_TRACE_TIME, 0},
        {30, 0, 3, PP_EVENT_EXCEPTION, 0},         {30, 50, 2, PP_EVENT_TRACE_TIME, 0},
        {40, 1, 0, PP_EVENT_OVERFLOW, 0},          {50, 0x08000290, 0x104, PP_EVENT_DATA_PC, 0},
        {60, 0x100, 0x12, PP_EVENT_DATA_VALUE, 0}, {70, 'a', 0x201, PP_EVENT_ITM_WRITE, 0},
        {70, ',', 0x201, PP_EVENT_ITM_WRITE, 0},   {70, 'b', 0x201, PP_EVENT_ITM_WRITE, 0},
        {80, 42, 0x104, PP_EVENT_ITM_WRITE, 0},    {90, 'x', 1, PP_EVENT_ITM_WRITE, 0},
        {90, '\n', 1, PP_EVENT_ITM_WRITE, 0},      {90, 'y', 1, PP_EVENT_ITM_WRITE, 0},
    };
    for (size_t i = 0; i < PP_COUNT(expected); i++)
        assert_event(&reading, i, expected[i]);
    assert_non_null(warning(&reading, PP_WARN_NO_SAMPLES));
    assert_null(warning(&reading, PP_WARN_LINES_SKIPPED));
    free_reading(&reading);
}

static void sigrok_annotations(void **state)
{
    (void)state;
    static const char text[] =
        "100-120 uart-1: 17\n100-200 arm_itm-1: PC: 0x08000218\n300-400 arm_itm-1: Enter: SysTick\n";
    struct reading reading = assert_reads_however_saved(text, false);
    assert_event(&reading, 1, (struct pp_event){0, 15, 1, PP_EVENT_EXCEPTION, 0});
    assert_int_equal(reading.timing, PP_TIMES_ABSENT);
    free_reading(&reading);
    struct pp_buffer file = save_as(text, 0);
    reading = read_with(&file, (struct pp_input_options){.sample_hz = 1000000});
    assert_event(&reading, 0, (struct pp_event){100000, 0x08000218, 1, PP_EVENT_SWO_PC, 0});
    free_reading(&reading);
    pp_buffer_free(&file);
}

static void a_list_of_pcs(void **state)
{
    (void)state;
    struct reading reading = assert_reads_however_saved(
        "# polled\n0x08000218\n800021a # again\n0xe000101c: 0800021c \nffffffff\n", true);
    static const uint32_t pcs[] = {0x08000218, 0x0800021a, 0x0800021c, PP_PC_HIDDEN};
    for (size_t i = 0; i < PP_COUNT(pcs); i++)
        assert_event(&reading, i, (struct pp_event){0, pcs[i], 1, PP_EVENT_POLLED_PC, 0});
    free_reading(&reading);
}

static void decoded_uart_bytes(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0}, files[5] = {0};
    make_stream((struct traffic){1, 100, FLASH_START, 0x40, 20, 0}, &bytes, NULL);
    pp_buffer_printf(&files[0], "Time [s],Value,Parity Error,Framing Error\n");
    pp_buffer_printf(&files[1], "name,type,start_time,duration,\"data\"\n");
    pp_buffer_printf(&files[2], "Id,Time[ns],1:UART: RX/TX\n");
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned byte = (uint8_t)bytes.data[i];
        pp_buffer_printf(&files[0], "%.6f,0x%02X,,\n", (double)i / 1e5, byte);
        pp_buffer_printf(
            &files[1], "\"Async Serial\",\"data\",2022-12-31T23:59:59.%05zu+00:00,9.5e-06,0x%02X\n", i, byte);
        pp_buffer_printf(&files[2], "%zu,%zu.00,%02X\n", i + 1, i * 10000, byte);
        pp_buffer_printf(&files[3], isprint((int)byte) ? "%zu,%zu.00,%c\n" : "%zu,%zu.00,[%02X]\n", i + 1,
                         i * 10000, byte);
        pp_buffer_printf(&files[4], "uart-1: Start bit\nuart-1: 1\nuart-1: %02X\n", byte);
    }
    for (size_t i = 0; i < PP_COUNT(files); i++) {
        struct reading reading =
            i < 3 ? assert_reads_however_saved(files[i].data, true) : read_with(&files[i], unaided);
        assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC) +
                             count_kind(&reading.events, PP_EVENT_SWO_SLEEP),
                         100);
        assert_int_equal(reading.end_ns, i < 4 ? (bytes.size - 1) * 10000 : 0);
        free_reading(&reading);
        pp_buffer_free(&files[i]);
    }
    pp_buffer_free(&bytes);
    assert_refused(read_text("Time [s],Value,Parity Error,Framing Error\n0.1,23,,\n0.2,24,,\n"),
                   "hexadecimal");
}

static void waveforms_as_text(void **state)
{
    (void)state;
    struct pp_buffer bytes = {0};
    make_stream((struct traffic){1, 50, FLASH_START, 0x40, 0, 0}, &bytes, NULL);
    struct wave wave = make_wave(
        (struct wave_shape){.baud = 2e6, .sample_hz = 10e6, .most_burst = 5, .most_pause = 9}, &bytes);
    wave_writer *const writers[] = {write_saleae_csv, write_sigrok_csv, write_vcd};
    for (size_t i = 0; i < PP_COUNT(writers); i++) {
        struct pp_buffer file = {0};
        writers[i](&wave, 10e6, &file);
        struct reading reading = assert_reads_however_saved(file.data, writers[i] != write_vcd);
        assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 50);
        free_reading(&reading);
        pp_buffer_free(&file);
    }
    free_wave(&wave);
    pp_buffer_free(&bytes);
    assert_refused(read_text("logic,logic\n0,1\n1,1\n"), "does not say at what rate");
}

static void bad_lines_are_counted_and_the_first_is_quoted(void **state)
{
    (void)state;
    struct reading reading =
        read_text("Id,Time[ns],PC\n1,1.0,PC: 0x08000218\n\n2,2.0,PC: \033[31m\n3,3.0,PC: 0x08000218\noops\n"
                  "4,4.0,PC: 0x08000218\n5,5.0,PC: 0x0800");
    assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), 3);
    assert_string_equal(warning(&reading, PP_WARN_LINES_SKIPPED),
                        "2 lines could not be read; the first is line 4: '2,2.0,PC: ?[31m'");
    assert_contains(warning(&reading, PP_WARN_TRUNCATED), "line 8");
    free_reading(&reading);
    reading = read_text("Id,Time[ns],PC\n1,n/a,PC: 0x08000218\n2,2.0,PC: 0x08000218\n");
    assert_contains(warning(&reading, PP_WARN_LINES_SKIPPED), "line 2");
    free_reading(&reading);
    reading = read_text("08000218\n08000218\n0800");
    assert_int_equal(count_kind(&reading.events, PP_EVENT_POLLED_PC), 2);
    assert_non_null(warning(&reading, PP_WARN_TRUNCATED));
    free_reading(&reading);
}

static void other_texts_are_refused(void **state)
{
    (void)state;
    assert_refused(read_text("Dear all,\nthe board is on my desk.\n"), "is a text file, not a recording");
    assert_refused(read_text("\357\273\277"), "is a text file");
    struct pp_buffer file = {0};
    pp_buffer_printf(&file, "08000218\n08000218\n%2000000s\n", "x");
    assert_refused(read_with(&file, unaided), "line 3: longer than the limit");
    pp_buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_of_dsview),
        cmocka_unit_test(every_row_of_the_decoder),
        cmocka_unit_test(sigrok_annotations),
        cmocka_unit_test(a_list_of_pcs),
        cmocka_unit_test(decoded_uart_bytes),
        cmocka_unit_test(waveforms_as_text),
        cmocka_unit_test(bad_lines_are_counted_and_the_first_is_quoted),
        cmocka_unit_test(other_texts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
