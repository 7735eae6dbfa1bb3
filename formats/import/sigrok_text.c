/* sigrok_text.c: what sigrok-cli prints: "arm_itm-1: PC: 0x08000218", perhaps after its sample numbers. */
#include <string.h>

#include "base/array.h"
#include "formats/import/annotations.h"
#include "formats/import/trace_import.h"

struct row {
    bool has_sample;
    uint64_t sample;
    struct pp_slice decoder, text;
};

static bool read_row(struct pp_slice line, struct row *row)
{
    uint64_t number = 0;
    line = pp_slice_trim(line);
    row->has_sample = pp_slice_take_decimal(&line, &row->sample);
    if (row->has_sample && !(pp_slice_take(&line, "-") && pp_slice_take_decimal(&line, &number)))
        return false;
    line = pp_slice_trim(line);
    const char *dash = memchr(line.at, '-', line.size);
    if (!dash)
        return false;
    row->decoder = (struct pp_slice){line.at, (size_t)(dash - line.at)};
    row->text = pp_slice_from(line, row->decoder.size + 1);
    return pp_slice_take_decimal(&row->text, &number) && pp_slice_take(&row->text, ":") &&
           (pp_slice_is(row->decoder, "arm_itm") || pp_slice_is(row->decoder, "uart") ||
            pp_slice_is(row->decoder, "arm_tpiu") || pp_slice_is(row->decoder, "arm_etmv3"));
}

/* The file does not say at what rate the samples were taken. */
static uint64_t time_of(const struct row *row, const struct pp_imported *capture)
{
    double ns = capture->timing == PP_TIMES_ABSENT
                    ? 0
                    : (double)row->sample * 1e9 / capture->input->options->sample_hz;
    return (uint64_t)PP_MIN(ns, 1e18);
}

static bool read_annotations(struct pp_annotations *annotations, pp_error *err)
{
    for (struct pp_slice line; pp_text_lines_next(&annotations->lines, &line, err);) {
        struct row row;
        if (!read_row(line, &row))
            pp_annotations_add_other(annotations, line);
        else if (pp_slice_is(row.decoder, "arm_itm") &&
                 !pp_annotations_add(annotations, row.text, time_of(&row, &annotations->capture)) &&
                 (pp_annotation_is_known(row.text) || annotations->lines.is_unended))
            pp_text_lines_skip(&annotations->lines, line);
        if (!pp_annotations_send(annotations, err))
            return false;
    }
    return !annotations->lines.failed && pp_annotations_finish(annotations, err);
}

static bool read_uart_bytes(struct pp_trace_import *import, struct pp_text_lines *lines, pp_error *err)
{
    for (struct pp_slice line; pp_text_lines_next(lines, &line, err);) {
        struct row row;
        uint32_t value = 0;
        if (!read_row(line, &row)) {
            pp_text_lines_skip(lines, line);
        } else if (pp_slice_is(row.decoder, "uart") && row.text.size == 2 &&
                   pp_slice_take_hex(&row.text, &value) == 2) {
            uint8_t byte = (uint8_t)value;
            uint64_t time_ns = time_of(&row, &import->capture);
            bool is_timed = import->capture.timing != PP_TIMES_ABSENT;
            if (!pp_trace_import_feed(import, 0,
                                      (struct pp_trace_bytes){&byte, is_timed ? &time_ns : NULL, 1}, err))
                return false;
        }
    }
    pp_text_lines_warn(lines, import->capture.end_ns, &import->capture.events);
    return !lines->failed && pp_trace_import_finish(import, err);
}

static bool read_output(struct pp_input *input, pp_error *err)
{
    bool has_samples = false, has_itm = false, has_uart = false;
    struct pp_slice head = pp_text_head(input->stream.bytes, input->stream.size);
    for (struct pp_slice line; pp_text_head_next(&head, &line);) {
        struct row row;
        if (!read_row(line, &row))
            continue;
        has_samples |= row.has_sample;
        has_itm |= pp_slice_is(row.decoder, "arm_itm");
        has_uart |= pp_slice_is(row.decoder, "uart") && row.text.size == 2;
    }
    struct pp_imported capture = {.input = input,
                                  .timing = has_samples && input->options->sample_hz ? PP_TIMES_EXACT
                                                                                     : PP_TIMES_ABSENT};
    struct pp_annotations annotations = {.capture = capture, .lines = {.stream = &input->stream}};
    struct pp_trace_import import = {.capture = capture};
    bool ok = has_uart && !has_itm ? read_uart_bytes(&import, &annotations.lines, err)
                                   : read_annotations(&annotations, err);
    pp_trace_import_free(&import);
    pp_imported_free(&annotations.capture);
    return ok;
}

static bool is_row(struct pp_slice line, char separator)
{
    (void)separator;
    struct row row;
    return read_row(line, &row);
}

static bool has_rows(const uint8_t *head, size_t size)
{
    return pp_text_head_has_rows(pp_text_head(head, size), is_row);
}

const struct pp_input_reader pp_sigrok_text_reader = {
    .format = {"sigrok-text", "sigrok-cli output", "sigrok-cli's annotations, of arm_itm or of uart"},
    .is_text = true,
    .recognises = has_rows,
    .read = read_output,
};
