/* progress.h: a line on the terminal that shows how much of a long input has been read. */
#pragma once
#include "formats/input.h"

struct pp_progress_line {
    uint64_t due_ns;
    bool is_shown;
};

/* Shows nothing in the first half second, nor without a terminal. */
struct pp_progress pp_progress_begin(struct pp_progress_line *line);
void pp_progress_end(struct pp_progress_line *line);
