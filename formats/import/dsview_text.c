/* dsview_text.c: DSView's export of what its ITM decoder found: an ID, a time, and a cell for each row. */
#include "base/array.h"
#include "formats/import/annotations.h"
#include "formats/import/dsview_rows.h"

static bool is_row(struct pp_slice line, char separator)
{
    double time = 0;
    if (!pp_dsview_row_begin(&line, separator, &time))
        return false;
    while (line.at) {
        if (pp_annotation_is_known(pp_cell_next(&line, separator)))
            return true;
    }
    return false;
}

/* Cells are not quoted, so a text with the separator in it reaches to its closing quote. */
static struct pp_slice next_annotation(struct pp_slice *rest, char separator)
{
    struct pp_slice whole = *rest, cell = pp_cell_next(rest, separator);
    if (cell.size == 0 || cell.at[0] < '0' || cell.at[0] > '9' || !pp_slice_after(cell, ": \"").at ||
        pp_slice_trim(whole).at != cell.at)
        return cell;
    size_t opening = (size_t)(pp_slice_after(cell, "\"").at - whole.at), end = whole.size;
    while (end > opening && whole.at[end - 1] != '"')
        end--;
    end = end > opening ? end : whole.size;
    *rest = end < whole.size ? pp_slice_from(whole, end + 1) : (struct pp_slice){NULL, 0};
    return (struct pp_slice){cell.at, end - (size_t)(cell.at - whole.at)};
}

/* Cells of other kinds, such as the current function, are passed over if they are all that is wrong. */
static bool add_cells(struct pp_annotations *annotations, struct pp_slice rest, char separator,
                      uint64_t time_ns)
{
    size_t cells = 0, added = 0;
    for (; rest.at; cells++) {
        struct pp_slice cell = next_annotation(&rest, separator);
        if (cell.size > 0 && pp_annotations_add(annotations, cell, time_ns))
            added++;
        else if (pp_annotation_is_known(cell))
            return false;
    }
    return added > 0 || (cells > 1 && !annotations->lines.is_unended);
}

static bool read_rows(struct pp_annotations *annotations, pp_error *err)
{
    struct pp_input_stream *stream = annotations->lines.stream;
    struct pp_slice head = pp_text_head(stream->bytes, stream->size);
    char separator = pp_cell_separator(head);
    struct pp_dsview_clock clock = pp_dsview_clock(head);
    /* The oldest version writes six digits of a time in seconds. */
    annotations->capture.timing = clock.unit_ns > 1 ? PP_TIMES_ESTIMATED : PP_TIMES_EXACT;
    for (struct pp_slice line; pp_text_lines_next(&annotations->lines, &line, err);) {
        struct pp_slice rest = line;
        double time = 0;
        if (!pp_dsview_row_begin(&rest, separator, &time))
            pp_annotations_add_other(annotations, line);
        else if (!add_cells(annotations, rest, separator, pp_dsview_time_ns(&clock, time)))
            pp_text_lines_skip(&annotations->lines, line);
        if (!pp_annotations_send(annotations, err))
            return false;
    }
    return !annotations->lines.failed && pp_annotations_finish(annotations, err);
}

static bool read_export(struct pp_input *input, pp_error *err)
{
    struct pp_annotations annotations = {.capture = {.input = input}, .lines = {.stream = &input->stream}};
    bool ok = read_rows(&annotations, err);
    pp_imported_free(&annotations.capture);
    return ok;
}

static bool has_rows(const uint8_t *head, size_t size)
{
    return pp_text_head_has_rows(pp_text_head(head, size), is_row);
}

const struct pp_input_reader pp_dsview_text_reader = {
    .format = {"dsview-text", "DSView decode export", "DSView's export of its ARM ITM decoder (.txt, .csv)"},
    .is_text = true,
    .recognises = has_rows,
    .read = read_export,
};
