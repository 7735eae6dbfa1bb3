/* level_csv.c: levels as CSV. Saleae and DSView begin each row with its time; sigrok-cli has a row a sample.
 */
#include <string.h>

#include "base/array.h"
#include "formats/import/channels.h"
#include "formats/import/text_lines.h"
#include "formats/input_reader.h"

struct row {
    bool has_time; /* Certainly: a first cell of 0 or 1 could be either. */
    double first;
    size_t count;
    char levels[PP_MOST_CHANNELS + 1]; /* '0', '1' or 'x', for every cell. */
};

struct layout {
    char separator;
    bool has_time;
    size_t cells;
    uint32_t sample_hz;
    struct pp_slice header, listed_names;
};

static char level_of(struct pp_slice cell)
{
    char level = (char)(cell.size == 1 ? cell.at[0] | 0x20 : 0);
    return (char)(level == '0' || level == '1' || level == 'x' ? level : 0);
}

static bool read_row(struct pp_slice line, char separator, int64_t *origin_s, struct row *row)
{
    struct pp_slice cell = pp_cell_next(&line, separator);
    row->levels[0] = level_of(cell);
    row->has_time = !row->levels[0];
    if (!pp_slice_seconds(cell, origin_s, &row->first))
        return false;
    for (row->count = 1; line.at; row->count++) {
        cell = pp_cell_next(&line, separator);
        if (cell.size == 0 && !line.at)
            break;
        if (row->count == PP_COUNT(row->levels) || !level_of(cell))
            return false;
        row->levels[row->count] = level_of(cell);
    }
    return row->count > row->has_time;
}

static void read_comment(struct pp_slice line, struct layout *layout)
{
    struct pp_slice rate = pp_slice_after(line, "rate:"), names = pp_slice_after(line, "Channels (");
    if (rate.at)
        pp_slice_hz(rate, &layout->sample_hz);
    if (names.at)
        layout->listed_names = pp_slice_after(names, "):");
}

static struct layout find_layout(struct pp_slice head)
{
    struct layout layout = {.separator = pp_cell_separator(head)};
    int64_t origin_s = 0;
    for (struct pp_slice line; pp_text_head_next(&head, &line);) {
        struct row row;
        if (read_row(line, layout.separator, &origin_s, &row)) {
            layout.cells = layout.cells ? layout.cells : row.count;
            layout.has_time |= row.has_time && row.count == layout.cells;
        } else if (pp_text_is_comment(line)) {
            read_comment(line, &layout);
        } else if (layout.cells == 0) {
            layout.header = line;
        }
    }
    return layout;
}

static bool declare(const struct pp_input *input, const struct layout *layout, struct pp_channels *channels,
                    pp_error *err)
{
    struct pp_slice names = layout->listed_names.size ? layout->listed_names : layout->header;
    char separator =
        (char)(names.size && memchr(names.at, layout->separator, names.size) ? layout->separator : ',');
    if (layout->has_time && names.at && !layout->listed_names.size)
        pp_cell_next(&names, separator);
    for (unsigned i = 0; i + layout->has_time < layout->cells; i++)
        pp_channels_declare(channels, names.at ? pp_cell_next(&names, separator) : PP_SLICE(""), i);
    uint32_t sample_hz = input->options->sample_hz ? input->options->sample_hz : layout->sample_hz;
    return pp_channels_begin(channels, err) &&
           ((layout->has_time && !sample_hz) || pp_channels_set_rate(channels, sample_hz, err));
}

static bool scan_table(struct pp_input *input, struct pp_channels *channels, pp_error *err)
{
    struct pp_text_lines lines = {.stream = &input->stream};
    struct layout layout = find_layout(pp_text_head(lines.stream->bytes, lines.stream->size));
    if (!declare(input, &layout, channels, err))
        return false;
    int64_t origin_s = 0;
    double first_s = 0;
    uint64_t rows = 0;
    for (struct pp_slice line; pp_text_lines_next(&lines, &line, err);) {
        struct row row;
        bool is_row = read_row(line, layout.separator, &origin_s, &row) && row.count == layout.cells &&
                      (layout.has_time || !row.has_time);
        first_s = is_row && rows == 0 ? row.first : first_s;
        int64_t time_ps = !is_row ? -1
                                  : pp_picoseconds(layout.has_time ? (row.first - first_s) * 1e12
                                                                   : (double)rows * channels->sample_ps);
        if (time_ps < channels->end_ps) {
            pp_text_lines_skip(&lines, line);
            continue;
        }
        channels->end_ps = time_ps;
        rows++;
        for (size_t i = 0; i < channels->count; i++) {
            char level = row.levels[channels->items[i].number + layout.has_time];
            if (channels->items[i].is_wanted && level != 'x' &&
                !pp_channels_level(channels, &channels->items[i], time_ps, level == '1', err))
                return false;
        }
    }
    pp_text_lines_warn(&lines, 0, channels->warnings);
    return !lines.failed;
}

static bool is_row(struct pp_slice line, char separator)
{
    int64_t origin_s = 0;
    struct row row;
    return read_row(line, separator, &origin_s, &row);
}

static bool has_rows(const uint8_t *head, size_t size)
{
    return pp_text_head_has_rows(pp_text_head(head, size), is_row);
}

const struct pp_input_reader pp_level_csv_reader = {
    .format = {"level-csv", "CSV waveform", "a waveform as CSV, from Saleae Logic, DSView or sigrok-cli"},
    .is_text = true,
    .recognises = has_rows,
    .scan = scan_table,
};
