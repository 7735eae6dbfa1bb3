/* record.c: sampling into a .ppr file. */
#include <inttypes.h>

#include "api/open.h"
#include "api/shared_openocd.h"
#include "base/os/clock.h"
#include "base/os/console.h"
#include "base/os/path.h"
#include "base/text.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/guard.h"
#include "ui/cli/output.h"
#include "ui/cli/unattended.h"

static void tell_outcome(struct pp_session *session, const char *path, bool complete)
{
    struct pp_summary *summary = pp_session_summarise(session, &(struct pp_summary_options){0}, NULL);
    if (!summary)
        return;
    char name[PP_PATH_SIZE];
    pp_text_printable(name, sizeof name, path);
    if (complete) {
        uint64_t samples = 0;
        for (const struct pp_summary *core = summary; core; core = core->next_core)
            samples += core->samples.total;
        pp_output_warnings(summary);
        if (pp_summary_is_counts_only(summary))
            fprintf(stderr, "Recorded counts for %.1f s. See them with: probeprof report %s\n",
                    summary->duration_s, name);
        else
            fprintf(stderr,
                    "Recorded %" PRIu64 " samples by %s in %.1f s. See them with: probeprof report %s\n",
                    samples, summary->method, summary->duration_s, name);
    } else {
        fprintf(stderr, "What was recorded before the error is kept in %s.\n", name);
    }
    pp_summary_free(summary);
}

static bool finish(struct pp_session *session, const char *path, pp_error *err)
{
    bool sampled;
    bool ok = pp_follow_stop(session, &sampled, err);
    if (sampled && (ok || err->code != PP_E_UNSUPPORTED))
        tell_outcome(session, path, ok);
    pp_session_close(session);
    return ok;
}

static bool record(const struct pp_options *options, pp_error *err)
{
    struct pp_session *session = pp_session_start(options, err);
    if (!session)
        return false;
    pp_follow_wait(session, options->duration_ns);
    return finish(session, options->record_path, err);
}

static bool record_unattended(struct pp_arguments *arguments, pp_error *err)
{
    struct pp_options *options = &arguments->options;
    uint64_t deadline_ns = arguments->timeout_ns ? pp_now_ns() + arguments->timeout_ns : 0;
    struct pp_cue_sheet sheet = {.wait_reset = arguments->wait_reset,
                                 .may_be_flashed = arguments->command,
                                 .until_text = arguments->until_text,
                                 .until = arguments->until};
    if (sheet.until_text && !options->features.itm_ports)
        options->features.itm_ports = 1;
    struct pp_shared_openocd openocd = {0};
    if (arguments->command && !pp_shared_openocd_open(&openocd, &options->probe, err))
        return false;
    struct pp_session *session = pp_session_start_cued(options, &sheet, err);
    if (session)
        pp_unattended_wait(session, arguments, openocd.environment, deadline_ns, &sheet);
    bool ok = session && finish(session, options->record_path, err);
    pp_shared_openocd_close(&openocd);
    return ok;
}

bool pp_command_record(struct pp_arguments *arguments, pp_error *err)
{
    struct pp_options *options = &arguments->options;
    if (!pp_follow_take_elfs(arguments, true, err))
        return false;
    if (!options->record_path)
        options->record_path = "run.ppr";
    pp_console_catch_interrupts();
    struct pp_guardian *guardian = pp_guard_halts(options);
    bool ok = pp_unattended_is_wanted(arguments) ? record_unattended(arguments, err) : record(options, err);
    pp_guardian_dismiss(guardian);
    return ok;
}
