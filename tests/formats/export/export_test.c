/* The text and JSON reports. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "formats/export.h"
#include "tests/profile/bench.h"

enum {
    TEXT,
    JSON
};

static void add_a_live_run(struct bench *bench)
{
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_TARGET, "stm32f103");
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_CORE, "Cortex-M3 r1p1");
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_PROBE, "ST-Link V2");
    bench_text(bench, PP_EVENT_SETTING, PP_SETTING_BAUD, "2000000");
    bench_event(bench, PP_EVENT_CLOCK, 72000000, 0);
    bench_event(bench, PP_EVENT_PERIOD, 2048, 0);
    const uint32_t pcs[] = {FILTER, ASLEEP, MIX, HANDLER, 0x20000000};
    const uint16_t counts[] = {50, 30, 15, 4, 1};
    for (int step = 0; step < 4; step++) {
        for (size_t i = 0; i < 5; i++) {
            bench_swo(bench, pcs[i], 25 * counts[i]);
            bench_polled(bench, pcs[i], counts[i]);
        }
        bench_wait(bench, 125 * MS);
    }
}

/* The caller frees it. */
static char *report(struct bench *bench, size_t format, struct pp_summary_options options)
{
    struct pp_buffer out = {0};
    assert_true(pp_export_format(format)->write(bench_summarise(bench, options), &out, NULL));
    return out.data;
}

static void assert_text_has(struct bench *bench, struct pp_summary_options options, const char *part)
{
    char *text = report(bench, TEXT, options);
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
    free(text);
}

static json_t *json_report(struct bench *bench, struct pp_summary_options options)
{
    char *text = report(bench, JSON, options);
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    free(text);
    assert_non_null(root);
    return root;
}

static void the_formats_are_text_and_json(void **state)
{
    (void)state;
    assert_string_equal(pp_export_format(TEXT)->name, "text");
    assert_string_equal(pp_export_format(JSON)->name, "json");
    assert_null(pp_export_format(SIZE_MAX));
}

static void text_has_a_header_and_a_table(void **state)
{
    add_a_live_run(*state);
    char *text = report(*state, TEXT, (struct pp_summary_options){0});
    assert_string_equal(text, "Target    stm32f103, Cortex-M3 r1p1, 72 MHz\n"
                              "Probe     ST-Link V2\n"
                              "Method    SWO at 2 Mbaud, a sample every 2,048 cycles\n"
                              "Duration  0.50 s\n"
                              "Samples   10,000 (20,000 a second), checked against 400 polled\n"
                              "CPU load  70.00% (69.09 - 70.90)\n"
                              "Loss      none\n"
                              "Halts     none\n"
                              "\n"
                              "  Share     95% interval  Samples  Function        File\n"
                              " 50.00%   49.02 -  50.98    5,000  filter          dsp.c\n"
                              " 30.00%   29.10 -  30.91    3,000  [sleep]\n"
                              " 15.00%   14.31 -  15.72    1,500  mix             dsp.c\n"
                              "  4.00%    3.63 -   4.41      400  handler         board.c\n"
                              "  1.00%    0.82 -   1.22      100  [unknown: RAM]\n");
    free(text);
}

static void text_shows_each_grouping(void **state)
{
    struct bench *bench = *state;
    assert_true(pp_symbols_restore_locations(bench->symbols, FILTER,
                                             &(struct pp_location){"größe", "a/b.h", 7}, 1, NULL));
    add_a_live_run(bench);
    assert_text_has(bench, (struct pp_summary_options){.grouping = PP_BY_FILE}, "6,500  src/dsp.c\n");
    assert_text_has(bench, (struct pp_summary_options){.grouping = PP_BY_LINE},
                    "5,000  größe           b.h:7\n");
    assert_text_has(bench, (struct pp_summary_options){.awake = true}, "Shares are of the time awake.\n");
}

static void text_wraps_warnings_and_lists_loss_and_halts(void **state)
{
    const struct pp_summary_options options = {0};
    bench_text(*state, PP_EVENT_WARNING, PP_WARN_ELF_MISMATCH,
               "The flash differs from app.elf at 0x08000100, so the names below may be wrong. \033[2J");
    bench_event(*state, PP_EVENT_LOST, 1200, PP_LOST_IN_CHIP);
    bench_event(*state, PP_EVENT_LOST, 3, PP_LOST_IN_HOST);
    bench_event(*state, PP_EVENT_OVERFLOW, 1, 0);
    bench_event(*state, PP_EVENT_HALT, 1500, 0);
    assert_text_has(*state, options,
                    "Loss      1,200 in the chip, 3 in this computer, 1 overflow\n"
                    "Halts     1, for 1.500 ms in all\n\n"
                    "WARNING elf_mismatch: The flash differs from app.elf at 0x08000100, so the\n"
                    "  names below may be wrong. ?[2J\n");
    assert_text_has(*state, options, "\nNo samples.\n");
}

static void a_polled_share_is_marked_in_both_formats(void **state)
{
    for (int i = 0; i < 40; i++) {
        bench_swo(*state, FILTER, 1000);
        bench_polled(*state, FILTER, 100);
        bench_polled(*state, MIX, 300);
        bench_wait(*state, 125 * MS);
    }
    assert_text_has(*state, (struct pp_summary_options){0}, " 75.00%*");
    json_t *root = json_report(*state, (struct pp_summary_options){0});
    int samples = -1, from_polling = 0;
    const char *code = NULL;
    assert_int_equal(json_unpack(root, "{s[{si sb}] s[{}!] s[{ss}]}", "functions", "samples", &samples,
                                 "from_polling", &from_polling, "pcs", "warnings", "code", &code),
                     0);
    assert_true(samples == 0 && from_polling);
    assert_string_equal(code, "aliasing");
    json_decref(root);
}

static void assert_member(json_t *root, const char *key, const char *expected)
{
    char *text =
        json_dumps(json_object_get(root, key), JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(3));
    assert_non_null(text);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(text, expected);
    free(text);
}

static void json_has_every_field_of_the_schema(void **state)
{
    add_a_live_run(*state);
    json_t *root = json_report(*state, (struct pp_summary_options){0});
    assert_member(root, "schema", "1");
    assert_member(root, "target", "'stm32f103'");
    assert_member(root, "method", "'swo'");
    assert_member(root, "duration_s", "0.5");
    assert_member(root, "clock_hz", "72000000");
    assert_member(
        root, "samples",
        "{'total':10000,'sleep':3000,'unknown':100,'polled':400,'damaged':0,'lost':0,'lost_in_chip':0,"
        "'lost_in_probe':0}");
    assert_member(root, "overflows", "0");
    assert_member(root, "intrusion", "{'halts':0,'halted_s':0.0}");
    assert_member(root, "sleep", "{'share':0.3,'share_low':0.291,'share_high':0.309}");
    assert_member(root, "unknown",
                  "[{'name':'[unknown: RAM]','core':0,'samples':100,'share':0.01,'share_low':0.00823,"
                  "'share_high':0.0121}]");
    assert_member(root, "warnings", "[]");
    assert_int_equal(json_array_size(json_object_get(root, "functions")), 3);
    json_object_set(root, "first", json_array_get(json_object_get(root, "functions"), 0));
    assert_member(root, "first",
                  "{'name':'filter','file':'src/dsp.c','line':10,'address':134217984,'core':0,'samples':5000,"
                  "'share':0.5,'share_low':0.49,'share_high':0.51}");
    json_object_set(root, "first", json_array_get(json_object_get(root, "pcs"), 0));
    assert_member(root, "first", "{'address':134217984,'samples':5000}");
    json_decref(root);
}

static void json_keeps_functions_beside_another_grouping(void **state)
{
    add_a_live_run(*state);
    json_t *root = json_report(*state, (struct pp_summary_options){.grouping = PP_BY_FILE});
    assert_int_equal(json_array_size(json_object_get(root, "functions")), 3);
    assert_int_equal(json_array_size(json_object_get(root, "files")), 2);
    assert_null(json_object_get(root, "lines"));
    json_decref(root);
}

static void json_leaves_out_what_a_capture_file_does_not_say(void **state)
{
    struct bench *bench = *state;
    bench->timing = PP_TIMES_ABSENT;
    bench_swo(bench, FILTER, 3);
    json_t *root = json_report(bench, (struct pp_summary_options){0});
    const char *absent[] = {"target", "duration_s", "clock_hz", "baud", "exceptions", "tasks"};
    for (size_t i = 0; i < 6; i++)
        assert_null(json_object_get(root, absent[i]));
    assert_member(root, "method", "'swo'");
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_formats_are_text_and_json),
        BENCH_TEST(text_has_a_header_and_a_table),
        BENCH_TEST(text_shows_each_grouping),
        BENCH_TEST(text_wraps_warnings_and_lists_loss_and_halts),
        BENCH_TEST(a_polled_share_is_marked_in_both_formats),
        BENCH_TEST(json_has_every_field_of_the_schema),
        BENCH_TEST(json_keeps_functions_beside_another_grouping),
        BENCH_TEST(json_leaves_out_what_a_capture_file_does_not_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
