#include "formats/import/text_lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/warning.h"

enum {
    SEARCH_BYTES =
        256, /* At a time, so that a file with one kind of ending is not searched through for the other. */
    JUDGED_LINES = 200,
};

static size_t line_size(struct pp_slice text)
{
    for (size_t at = 0; at < text.size; at += SEARCH_BYTES) {
        size_t size = PP_MIN(text.size - at, SEARCH_BYTES);
        const char *feed = memchr(text.at + at, '\n', size);
        const char *back = memchr(text.at + at, '\r', feed ? (size_t)(feed - text.at) - at : size);
        if (back || feed)
            return (size_t)((back ? back : feed) - text.at);
    }
    return text.size;
}

/* A spreadsheet saves an empty row as its separators. */
static bool is_blank(struct pp_slice line)
{
    for (size_t i = 0; i < line.size; i++) {
        if ((unsigned char)line.at[i] > ' ' && line.at[i] != ',' && line.at[i] != ';' && line.at[i] != '"')
            return false;
    }
    return true;
}

bool pp_text_lines_next(struct pp_text_lines *lines, struct pp_slice *line, pp_error *err)
{
    struct pp_input_stream *stream = lines->stream;
    while (!lines->failed && (stream->size > 0 || !stream->ended)) {
        struct pp_slice window = pp_text_head(stream->bytes, stream->size);
        size_t size = line_size(window);
        if (size > PP_LONGEST_LINE) {
            pp_fail(err, PP_E_FORMAT, "%s, line %" PRIu64 ": longer than the limit of 1 MiB", stream->path,
                    lines->number + 1);
            lines->failed = true;
        } else if (size + 2 > window.size && !stream->ended) {
            lines->failed = !pp_input_stream_fill(stream, size + 2, err);
        } else {
            bool is_crlf = size + 2 <= window.size && memcmp(window.at + size, "\r\n", 2) == 0;
            lines->is_unended = size == window.size;
            lines->number++;
            pp_input_stream_skip(stream, size + !lines->is_unended + is_crlf);
            *line = (struct pp_slice){window.at, size};
            if (!is_blank(*line)) {
                lines->given++;
                return true;
            }
        }
    }
    return false;
}

bool pp_text_is_comment(struct pp_slice line)
{
    line = pp_slice_trim(line);
    pp_slice_take(&line, "\"");
    return pp_slice_take(&line, ";") || pp_slice_take(&line, "#") || pp_slice_take(&line, "META ");
}

void pp_text_lines_count_skipped(struct pp_text_lines *lines, struct pp_slice line)
{
    if (lines->is_unended) {
        lines->is_cut = true;
    } else if (lines->skipped++ == 0) {
        lines->first_skipped_number = lines->number;
        snprintf(lines->first_skipped, sizeof lines->first_skipped, "%.*s", (int)line.size, line.at);
    }
}

/* Rather than a first row that is damaged. */
static bool could_be_title(struct pp_slice line)
{
    uint64_t number = 0;
    return !pp_slice_after(line, "0x").at && !pp_slice_take_decimal(&line, &number);
}

void pp_text_lines_skip(struct pp_text_lines *lines, struct pp_slice line)
{
    if (pp_text_is_comment(line))
        lines->given--;
    else if (lines->given == lines->titles + 1 && lines->titles < PP_TITLE_LINES && could_be_title(line))
        lines->titles++;
    else
        pp_text_lines_count_skipped(lines, line);
}

void pp_text_lines_warn(const struct pp_text_lines *lines, uint64_t time_ns, struct pp_event_list *out)
{
    if (lines->skipped)
        pp_event_list_add_text(out, PP_EVENT_WARNING, time_ns, PP_WARN_LINES_SKIPPED,
                               "%" PRIu64 " %s could not be read; the first is line %" PRIu64 ": '%s'",
                               lines->skipped, lines->skipped == 1 ? "line" : "lines",
                               lines->first_skipped_number, lines->first_skipped);
    if (lines->is_cut)
        pp_event_list_add_text(out, PP_EVENT_WARNING, time_ns, PP_WARN_TRUNCATED,
                               "the file ends in the middle of line %" PRIu64, lines->number);
}

bool pp_text_lines_refuse(const struct pp_text_lines *lines, const char *what, pp_error *err)
{
    pp_fail(err, PP_E_FORMAT, "%s has no %s", lines->stream->path, what);
    if (lines->skipped)
        return pp_hint(err, "line %" PRIu64 " reads '%s'", lines->first_skipped_number, lines->first_skipped);
    return pp_hint(err, "`probeprof list formats` shows what can be read");
}

bool pp_text_head_next(struct pp_slice *head, struct pp_slice *line)
{
    while (head->size > 0) {
        *line = (struct pp_slice){head->at, line_size(*head)};
        *head = pp_slice_from(*head, PP_MIN(line->size + 1, head->size));
        if (!is_blank(*line))
            return true;
    }
    return false;
}

bool pp_text_head_has_rows(struct pp_slice head, bool (*is_row)(struct pp_slice line, char separator))
{
    char separator = pp_cell_separator(head);
    size_t rows = 0, others = 0, titles = 0;
    for (struct pp_slice line; rows + others < JUDGED_LINES && pp_text_head_next(&head, &line);) {
        if (is_row(line, separator))
            rows++;
        else if (!pp_text_is_comment(line))
            ++*(rows == 0 && titles < PP_TITLE_LINES ? &titles : &others);
    }
    return rows > others;
}
