#include "ui/cli/progress.h"

#include "base/os/clock.h"
#include "base/os/console.h"

static void show(void *context, uint64_t done, uint64_t total)
{
    struct pp_progress_line *line = context;
    if (pp_now_ns() < line->due_ns)
        return;
    line->due_ns = pp_now_ns() + 200 * PP_MS;
    line->is_shown = true;
    if (total)
        fprintf(stderr, "\rReading: %3.0f%%", 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\rReading: %.0f MB", (double)done / 1e6);
}

struct pp_progress pp_progress_begin(struct pp_progress_line *line)
{
    *line = (struct pp_progress_line){.due_ns = pp_now_ns() + 500 * PP_MS};
    return (struct pp_progress){pp_console_is_terminal(stderr) ? show : NULL, line};
}

void pp_progress_end(struct pp_progress_line *line)
{
    if (line->is_shown)
        fprintf(stderr, "\r%24s\r", "");
}
