/* stat.c: counting hardware events. */
#include <string.h>

#include "api/open.h"
#include "base/os/clock.h"
#include "base/os/console.h"
#include "formats/export/counts.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/guard.h"
#include "ui/cli/output.h"

typedef void interval_writer(const struct pp_count_summary *counts, size_t first, struct pp_buffer *out);

/* NULL for a format that can only be written whole. */
static interval_writer *choose_writer(const struct pp_export_format *format)
{
    if (strcmp(format->name, "csv") == 0)
        return pp_counts_write_csv_intervals;
    return format == pp_export_format(0) ? pp_counts_write_intervals : NULL;
}

/* Prints each interval as it ends. The last is left to the report, which knows that it is the last. */
static bool follow_intervals(struct pp_session *session, struct pp_summary_options *options,
                             interval_writer *write, pp_error *err)
{
    bool ok = true;
    while (ok && !pp_console_interrupted()) {
        struct pp_summary_options news = *options;
        news.counts.first_interval = options->intervals_written;
        struct pp_summary *summary = pp_session_summarise(session, &news, err);
        bool running = pp_session_state(session) == PP_SESSION_RUNNING;
        struct pp_buffer text = {0};
        if (summary && running && summary->counts.interval_count) {
            write(&summary->counts, options->intervals_written, &text);
            options->intervals_written = summary->counts.first_interval + summary->counts.interval_count;
        }
        ok = summary && pp_output_write(&text, NULL, err);
        pp_buffer_free(&text);
        pp_summary_free(summary);
        if (!running)
            break;
        pp_sleep_ns(50 * PP_MS);
    }
    return ok;
}

bool pp_command_stat(struct pp_arguments *arguments, pp_error *err)
{
    struct pp_options *options = &arguments->options;
    options->counting.counts_only = true;
    if (!arguments->format)
        arguments->format = pp_export_format(0);
    if (!pp_follow_take_elfs(arguments, false, err))
        return false;
    pp_follow_prepare_view(arguments);
    pp_console_catch_interrupts();
    struct pp_guardian *guardian = pp_guard_halts(options);
    struct pp_session *session = pp_session_start(options, err);
    interval_writer *write = options->counting.interval_ns ? choose_writer(arguments->format) : NULL;
    bool ok = session && (!write || follow_intervals(session, &arguments->summary, write, err)) &&
              pp_follow_show(session, arguments, NULL, NULL, err);
    pp_session_close(session);
    pp_guardian_dismiss(guardian);
    return ok;
}
