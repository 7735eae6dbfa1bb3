#include "ui/cli/follow.h"

#include <inttypes.h>

#include "api/firmware.h"
#include "base/os/clock.h"
#include "base/os/console.h"
#include "base/text.h"
#include "ui/cli/output.h"
#include "ui/tui/tui.h"

#define USUAL_DURATION (5 * PP_SECOND)
#define PROGRESS_INTERVAL (250 * PP_MS)

bool pp_follow_take_elfs(struct pp_arguments *arguments, bool required, pp_error *err)
{
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!pp_word_list_add(&arguments->elfs, arguments->operands.items[i], err))
            return false;
    if (arguments->elfs.count || !required || !pp_firmware_is_needed(&arguments->options))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the firmware's ELF file is missing");
    return pp_hint(err, "name it, as in `probeprof app.elf`; without a board, try `probeprof demo`");
}

bool pp_follow_prepare_view(struct pp_arguments *arguments)
{
    bool in_view = !arguments->format && pp_console_is_terminal(stdin) && pp_console_is_terminal(stdout);
    if (!in_view && !arguments->options.duration_ns)
        arguments->options.duration_ns = USUAL_DURATION;
    arguments->options.counting.watched = in_view;
    if (in_view && !arguments->options.counting.interval_ns)
        arguments->summary.intervals_written = SIZE_MAX;
    return in_view;
}

static void show_progress(struct pp_session *session, uint64_t duration_ns)
{
    struct pp_summary *summary = pp_session_summarise(session, &(struct pp_summary_options){0}, NULL);
    if (!summary)
        return;
    char limit[32] = " (Ctrl-C ends)";
    char samples[24];
    char line[80];
    if (duration_ns)
        snprintf(limit, sizeof limit, " of %g s", (double)duration_ns / 1e9);
    pp_format_si(samples, sizeof samples, (double)summary->samples.total, "");
    if (pp_summary_is_counts_only(summary))
        snprintf(line, sizeof line, "%.1f s%s: counting", summary->duration_s, limit);
    else if (summary->open_gap || !summary->samples.total)
        snprintf(line, sizeof line, "%.1f s%s: waiting for the target%s", summary->duration_s, limit,
                 summary->open_gap == PP_GAP_HALTED ? ", which is halted" : "");
    else if (summary->load_unknown)
        snprintf(line, sizeof line, "%.1f s%s: %s samples by %s", summary->duration_s, limit, samples,
                 summary->method);
    else
        snprintf(line, sizeof line, "%.1f s%s: %s samples by %s, load %.0f%%, %" PRIu64 " lost",
                 summary->duration_s, limit, samples, summary->method, 100 * (1 - summary->sleep.value),
                 summary->samples.lost);
    fprintf(stderr, "\r%-78.78s\r", line);
    pp_summary_free(summary);
}

void pp_follow_wait(struct pp_session *session, uint64_t duration_ns)
{
    bool visible = pp_console_is_terminal(stderr);
    uint64_t next_ns = 0;
    while (pp_session_state(session) == PP_SESSION_RUNNING && !pp_console_interrupted()) {
        if (visible && pp_now_ns() >= next_ns && pp_console_is_ready(stderr)) {
            show_progress(session, duration_ns);
            next_ns = pp_now_ns() + PROGRESS_INTERVAL;
        }
        pp_sleep_ns(20 * PP_MS);
    }
    if (visible && pp_console_is_ready(stderr))
        fprintf(stderr, "\r%78s\r", "");
}

bool pp_follow_stop(struct pp_session *session, bool *sampled, pp_error *err)
{
    bool ok = pp_session_stop(session, err);
    struct pp_summary *summary =
        pp_session_summarise(session, &(struct pp_summary_options){0}, ok ? err : NULL);
    *sampled = summary && pp_count_summary_has_counts(&summary->counts);
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        *sampled |= core->samples.total > 0;
    if (ok && summary && !*sampled) {
        pp_output_warnings(summary);
        pp_fail(err, PP_E_TARGET, "%s%s",
                summary->counts.counter_count ? "nothing was counted" : "no samples were taken",
                summary->open_gap == PP_GAP_HALTED ? ": the core is halted" : "");
        pp_hint(err, "%s",
                summary->open_gap == PP_GAP_HALTED ? "resume it first (in OpenOCD: resume; in GDB: continue)"
                                                   : "`probeprof doctor` finds out why");
    }
    pp_summary_free(summary);
    return ok && *sampled;
}

bool pp_follow_show(struct pp_session *session, const struct pp_arguments *arguments,
                    struct pp_sources *sources, const char *title, pp_error *err)
{
    const struct pp_tui_options view = {title, arguments->summary, sources, pp_console_interrupted};
    if (!title)
        pp_follow_wait(session, arguments->options.duration_ns);
    else if (!pp_tui_run(session, &view, err))
        return false;
    enum pp_session_state state = pp_session_state(session);
    if (title && (state == PP_SESSION_RUNNING || state == PP_SESSION_STORED))
        return pp_session_stop(session, err);

    /* The run has ended by itself, so this table is all that the user will see of it. */
    bool sampled = true;
    bool ok = state == PP_SESSION_STORED || pp_follow_stop(session, &sampled, err);
    bool wrong_method = !ok && err->code == PP_E_UNSUPPORTED;
    return (!sampled || wrong_method || pp_output_report(session, arguments, ok ? err : NULL)) && ok;
}
