/* text_lines.h: reading a text line by line, with any line ending, and keeping count of what was skipped. */
#pragma once
#include "base/event_list.h"
#include "formats/import/cells.h"
#include "formats/input_stream.h"

enum {
    PP_LONGEST_LINE = 1024 * 1024,
    PP_TITLE_LINES = 4, /* So many lines before the first good one are a title or a header, not a fault. */
};

/* Start with one that is all zeros but for `stream`. */
struct pp_text_lines {
    struct pp_input_stream *stream;
    uint64_t number; /* Of the latest line, from 1. */
    bool is_unended; /* The file ends inside the latest line, which may have been cut. */
    bool failed;

    uint64_t given, skipped, titles;
    uint64_t first_skipped_number;
    char first_skipped[64];
    bool is_cut;
};

/* Gives the next line that is not blank, valid until the next call. False at the end, and on failure. */
bool pp_text_lines_next(struct pp_text_lines *lines, struct pp_slice *line, pp_error *err);

/* The latest line could not be read. The second does not count a comment or a title. */
void pp_text_lines_count_skipped(struct pp_text_lines *lines, struct pp_slice line);
void pp_text_lines_skip(struct pp_text_lines *lines, struct pp_slice line);

/* Adds warnings of skipped lines and of a cut. */
void pp_text_lines_warn(const struct pp_text_lines *lines, uint64_t time_ns, struct pp_event_list *out);

/* Fails, saying that the file has no `what`. */
bool pp_text_lines_refuse(const struct pp_text_lines *lines, const char *what, pp_error *err);

/* Removes the next line that is not blank from the first bytes of a file, to recognise it by. */
bool pp_text_head_next(struct pp_slice *head, struct pp_slice *line);

/* Whether most of the first lines, comments and a title aside, are such rows. */
bool pp_text_head_has_rows(struct pp_slice head, bool (*is_row)(struct pp_slice line, char separator));

bool pp_text_is_comment(struct pp_slice line);

static inline struct pp_slice pp_text_head(const uint8_t *bytes, size_t size)
{
    return (struct pp_slice){(const char *)bytes, size};
}
