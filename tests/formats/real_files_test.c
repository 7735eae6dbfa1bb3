/* Files that real analysers wrote, against the figures that come with them. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/path.h"
#include "formats/import/channels.h"
#include "formats/input_reader.h"
#include "protocols/line_survey.h"
#include "tests/formats/inputs.h"

enum {
    CHANNELS = 16,
    MOST_EDGES = 8192,
};

struct scanned {
    struct pp_channels channels;
    int64_t edges_ps[CHANNELS][MOST_EDGES];
    size_t counts[CHANNELS];
};

static const char *shared(const char *name, char path[PP_PATH_SIZE])
{
    snprintf(path, PP_PATH_SIZE, "%s/captures/%s", PP_SHARED_DIR, name);
    if (!pp_path_exists(path))
        skip();
    return path;
}

static bool keep_edges(void *context, size_t index, struct pp_edges edges, pp_error *err)
{
    (void)err;
    struct scanned *scanned = context;
    assert_true(scanned->counts[index] + edges.count <= MOST_EDGES);
    memcpy(scanned->edges_ps[index] + scanned->counts[index], edges.times_ps, edges.count * sizeof(int64_t));
    scanned->counts[index] += edges.count;
    return true;
}

static struct scanned *scan(const char *name, const struct pp_input_reader *reader)
{
    char path[PP_PATH_SIZE];
    struct pp_input input = {.options = &(struct pp_input_options){0}};
    assert_true(pp_input_stream_open(&input.stream, shared(name, path), NULL) &&
                pp_input_stream_fill(&input.stream, 1, NULL));
    assert_true(reader->recognises(input.stream.bytes, input.stream.size));
    struct scanned *scanned = calloc(1, sizeof *scanned);
    struct pp_event_list warnings = {0};
    scanned->channels.path = name;
    scanned->channels.consumer = (struct pp_channel_consumer){.take = keep_edges, .context = scanned};
    scanned->channels.warnings = &warnings;
    assert_true(reader->scan(&input, &scanned->channels, NULL) &&
                pp_channels_flush(&scanned->channels, NULL));
    assert_int_equal(warnings.count, 0);
    scanned->channels.warnings = NULL;
    pp_channels_free(&scanned->channels);
    pp_input_stream_close(&input.stream);
    return scanned;
}

static double figure(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static void the_stm32f105_in_every_form(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t samples, overflows;
    } files[] = {{"swo/f105-tpiu.sr", 393, 14},
                 {"swo/f105-tpiu.vcd", 393, 14},
                 {"swo/f105-tpiu.swo", 393, 14},
                 {"swo/f105-tpiu.sigrok.txt", 392, 14},
                 {"swo/f105-tpiu.dsview.txt", 392, 0}};
    for (size_t i = 0; i < PP_COUNT(files); i++) {
        char path[PP_PATH_SIZE];
        struct reading reading = read_path(shared(files[i].name, path), NULL);
        assert_int_equal(count_kind(&reading.events, PP_EVENT_SWO_PC), files[i].samples);
        assert_int_equal(count_kind(&reading.events, PP_EVENT_OVERFLOW), files[i].overflows);
        assert_null(warning(&reading, PP_WARN_LINE_ERRORS));
        assert_null(warning(&reading, PP_WARN_LINES_SKIPPED));
        if (i < 3)
            assert_contains(warning(&reading, PP_WARN_TRACE_SOURCES), "ID 2 is no ITM (760 bytes");
        free_reading(&reading);
    }
}

static void a_dsview_capture(void **state)
{
    (void)state;
    char path[PP_PATH_SIZE];
    json_t *expected = json_load_file(shared("containers/dsview-demo.expected.json", path), 0, NULL);
    struct scanned *scanned = scan("containers/dsview-demo.dsl", &pp_dsview_reader);
    double sample_ps = 1e12 / figure(expected, "samplerate");
    assert_int_equal(scanned->channels.count, CHANNELS);
    assert_int_equal(scanned->channels.end_ps, figure(expected, "samples") * sample_ps);
    for (size_t i = 0; i < CHANNELS; i++) {
        char key[8];
        snprintf(key, sizeof key, "%u", scanned->channels.items[i].number);
        const json_t *channel = json_object_get(json_object_get(expected, "channels"), key);
        assert_int_equal(scanned->channels.items[i].first_level, figure(channel, "first_level"));
        assert_int_equal(scanned->counts[i], figure(channel, "edges"));
        assert_int_equal(scanned->edges_ps[i][0], figure(channel, "first_edge") * sample_ps);
    }

    const json_t *uart = json_object_get(expected, "uart");
    size_t index = (size_t)figure(uart, "channel");
    struct pp_edges edges = {scanned->edges_ps[index], scanned->counts[index], false};
    struct pp_line_survey survey;
    assert_true(pp_line_survey(edges, 0, &survey));
    assert_int_equal(survey.finding, PP_LINE_BYTES);
    assert_true(fabs(pp_line_baud(survey.timing) / figure(uart, "baud") - 1) < 0.01);
    struct pp_line_decoder decoder;
    struct pp_line_bytes out = {(uint8_t[512]){0}, (uint64_t[512]){0}, 0};
    pp_line_decoder_init(&decoder, survey.timing);
    pp_line_decode(&decoder, edges, &out);
    pp_line_finish(&decoder, scanned->channels.end_ps, &out);
    struct pp_buffer hex = {0};
    for (size_t i = 0; i < out.count; i++)
        pp_buffer_printf(&hex, "%02x", out.bytes[i]);
    assert_string_equal(hex.data, json_string_value(json_object_get(uart, "hex")));
    pp_buffer_free(&hex);
    free(scanned);
    json_decref(expected);
}

static void saleae_exports(void **state)
{
    (void)state;
    char path[PP_PATH_SIZE];
    json_t *expected = json_load_file(shared("containers/saleae2.expected.json", path), 0, NULL);
    const json_t *first = json_object_get(expected, "channel0");
    struct scanned *both[] = {scan("containers/saleae2.csv", &pp_level_csv_reader),
                              scan("containers/saleae2-ch0.bin", &pp_saleae_reader)};
    assert_int_equal(both[0]->counts[1], figure(json_object_get(expected, "channel1"), "edges"));
    for (size_t i = 0; i < PP_COUNT(both); i++) {
        assert_int_equal(both[i]->channels.items[0].first_level, figure(first, "first_level"));
        assert_int_equal(both[i]->counts[0], figure(first, "edges"));
        assert_true(fabs((double)both[i]->edges_ps[0][0] / 1e12 - figure(first, "first_edge_s")) < 1e-9);
        assert_true(fabs((double)both[i]->edges_ps[0][both[i]->counts[0] - 1] / 1e12 -
                         figure(first, "last_edge_s")) < 1e-9);
        /* The figure is the binary file's. The CSV rounds it up to a whole sample of 20 ns. */
        assert_true(fabs((double)both[i]->channels.end_ps / 1e12 - figure(expected, "end_s")) <
                    (i ? 1e-9 : 20e-9));
        free(both[i]);
    }
    json_decref(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stm32f105_in_every_form),
        cmocka_unit_test(a_dsview_capture),
        cmocka_unit_test(saleae_exports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
