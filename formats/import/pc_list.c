/* pc_list.c: one address a line, as a script that polls DWT_PCSR writes them. */
#include <string.h>

#include "base/warning.h"
#include "formats/import/imported.h"
#include "formats/import/text_lines.h"

enum {
    BATCH_EVENTS = 2048,
};

/* Returns the number of digits, or 0. */
static size_t read_pc(struct pp_slice line, char separator, uint32_t *pc)
{
    const char *comment = memchr(line.at, '#', line.size);
    line.size = comment ? (size_t)(comment - line.at) : line.size;
    struct pp_slice cell = pp_cell_next(&line, separator);
    while (line.at) {
        if (pp_cell_next(&line, separator).size > 0)
            return 0;
    }
    pp_slice_take(&cell, "0xe000101c:"); /* As OpenOCD's `mdw` prints it. */
    pp_slice_take(&cell, "0x");
    size_t digits = pp_slice_take_hex(&cell, pc);
    return cell.size == 0 ? digits : 0;
}

static bool read_pcs(struct pp_imported *capture, pp_error *err)
{
    struct pp_text_lines lines = {.stream = &capture->input->stream};
    char separator = pp_cell_separator(pp_text_head(lines.stream->bytes, lines.stream->size));
    uint64_t samples = 0;
    size_t fewest_digits = SIZE_MAX;
    for (struct pp_slice line; pp_text_lines_next(&lines, &line, err);) {
        uint32_t pc = 0;
        size_t digits = read_pc(line, separator, &pc);
        if (digits == 0 || (lines.is_unended && samples > 0 && digits < fewest_digits)) {
            pp_text_lines_skip(&lines, line);
            continue;
        }
        fewest_digits = digits < fewest_digits ? digits : fewest_digits;
        samples++;
        pp_event_list_add(&capture->events, PP_EVENT_POLLED_PC, 0, pc, 1);
        if (capture->events.count >= BATCH_EVENTS && !pp_imported_send(capture, err))
            return false;
    }
    if (lines.failed || (samples == 0 && !pp_text_lines_refuse(&lines, "addresses, such as 0x08000218", err)))
        return false;
    pp_text_lines_warn(&lines, 0, &capture->events);
    PP_IMPORTED_WARN(
        capture, PP_WARN_EXPORT_HIDES,
        "a list of PCs hides sleep and overflows: time asleep is missing, or counts for the function "
        "that went to sleep");
    return pp_imported_finish(capture, samples, samples, err);
}

static bool read_list(struct pp_input *input, pp_error *err)
{
    struct pp_imported capture = {.input = input};
    bool ok = read_pcs(&capture, err);
    pp_imported_free(&capture);
    return ok;
}

static bool is_row(struct pp_slice line, char separator)
{
    uint32_t pc = 0;
    return read_pc(line, separator, &pc) > 2;
}

static bool has_rows(const uint8_t *head, size_t size)
{
    return pp_text_head_has_rows(pp_text_head(head, size), is_row);
}

const struct pp_input_reader pp_pc_list_reader = {
    .format = {"pcs", "list of PCs", "one hexadecimal address a line"},
    .is_text = true,
    .recognises = has_rows,
    .read = read_list,
};
