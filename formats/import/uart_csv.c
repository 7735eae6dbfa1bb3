/* uart_csv.c: the bytes that an analyser's UART decoder found, from Saleae Logic 1 and 2 or from DSView. */
#include "base/array.h"
#include "formats/import/dsview_rows.h"
#include "formats/import/text_lines.h"
#include "formats/import/trace_import.h"

enum {
    MOST_CELLS = 8,
};

struct row {
    double time;
    bool is_dsview; /* Its unit of time is in the header. The others count seconds. */
    uint8_t byte;
};

static bool read_two_digits(struct pp_slice cell, uint8_t *byte)
{
    uint32_t value = 0;
    bool is_byte = cell.size == 2 && pp_slice_take_hex(&cell, &value) == 2;
    *byte = (uint8_t)value;
    return is_byte;
}

/* In ASCII mode the cell is the character itself, even a comma or a blank, or its code in brackets. */
static bool read_dsview_row(struct pp_slice line, char separator, struct row *row)
{
    if (!pp_dsview_row_begin(&line, separator, &row->time))
        return false;
    row->is_dsview = true;
    if (line.size == 1) {
        row->byte = (uint8_t)line.at[0];
        return true;
    }
    struct pp_slice cell = pp_cell_next(&line, separator);
    if (cell.size == 4 && cell.at[0] == '[' && cell.at[3] == ']')
        cell = (struct pp_slice){cell.at + 1, 2};
    pp_slice_take(&cell, "0x");
    return read_two_digits(cell, &row->byte);
}

/* The time is the first cell that is one, and the byte the first after it like 0xD4. */
static bool read_row(struct pp_slice line, char separator, int64_t *origin_s, struct row *row)
{
    if (read_dsview_row(line, separator, row))
        return true;
    row->is_dsview = false;
    bool has_time = false;
    for (size_t i = 0; i < MOST_CELLS && line.at; i++) {
        struct pp_slice cell = pp_cell_next(&line, separator);
        if (!has_time)
            has_time = pp_slice_seconds(cell, origin_s, &row->time);
        else if (pp_slice_take(&cell, "0x"))
            return read_two_digits(cell, &row->byte);
    }
    return false;
}

static bool feed_rows(struct pp_trace_import *import, struct pp_text_lines *lines, pp_error *err)
{
    struct pp_slice head = pp_text_head(lines->stream->bytes, lines->stream->size);
    char separator = pp_cell_separator(head);
    struct pp_dsview_clock clock = pp_dsview_clock(head);
    int64_t origin_s = 0;
    uint64_t time_ns = 0;
    for (struct pp_slice line; pp_text_lines_next(lines, &line, err);) {
        struct row row;
        if (!read_row(line, separator, &origin_s, &row)) {
            pp_text_lines_skip(lines, line);
            continue;
        }
        if (!row.is_dsview && !clock.has_begun)
            clock =
                (struct pp_dsview_clock){1e9, origin_s ? row.time * 1e9 : PP_MIN(row.time * 1e9, 0), true};
        uint64_t stated_ns = pp_dsview_time_ns(&clock, row.time);
        time_ns = PP_MAX(time_ns, stated_ns);
        if (!pp_trace_import_feed(import, 0, (struct pp_trace_bytes){&row.byte, &time_ns, 1}, err))
            return false;
    }
    if (lines->failed)
        return false;
    if (lines->skipped > import->bytes || import->bytes == 0)
        return pp_text_lines_refuse(lines, "bytes in hexadecimal, such as 0xD4: export them in that radix",
                                    err);
    import->capture.end_ns = time_ns;
    pp_text_lines_warn(lines, time_ns, &import->capture.events);
    return pp_trace_import_finish(import, err);
}

static bool read_table(struct pp_input *input, pp_error *err)
{
    struct pp_trace_import import = {.capture = {.input = input, .timing = PP_TIMES_EXACT}};
    bool ok = feed_rows(&import, &(struct pp_text_lines){.stream = &input->stream}, err);
    pp_trace_import_free(&import);
    return ok;
}

static bool is_row(struct pp_slice line, char separator)
{
    int64_t origin_s = 0;
    struct row row;
    return read_row(line, separator, &origin_s, &row);
}

static bool is_table(const uint8_t *head, size_t size)
{
    struct pp_slice start = pp_text_head(head, PP_MIN(size, 256));
    return pp_text_head_has_rows(pp_text_head(head, size), is_row) ||
           pp_slice_after(start, "Framing Error").at || pp_slice_after(start, "start_time").at;
}

const struct pp_input_reader pp_uart_csv_reader = {
    .format = {"uart-csv", "UART decoder's CSV", "bytes from the UART decoder of Saleae Logic or DSView"},
    .is_text = true,
    .recognises = is_table,
    .read = read_table,
};
