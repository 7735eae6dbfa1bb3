#include "ui/cli/unattended.h"

#include "base/os/clock.h"
#include "base/os/console.h"
#include "base/os/job.h"
#include "ui/cli/output.h"

#define LOOK_INTERVAL (10 * PP_MS)

struct vigil {
    struct pp_session *session;
    const struct pp_arguments *arguments;
    struct pp_cue_sheet *sheet;
    uint64_t deadline_ns;
    struct pp_job *command; /* NULL unless it is running. */
};

bool pp_unattended_is_wanted(const struct pp_arguments *arguments)
{
    return arguments->command || arguments->wait_reset || arguments->until_text || arguments->until ||
           arguments->timeout_ns;
}

static void describe_awaited(const struct vigil *vigil, char *out, size_t size)
{
    const struct pp_cue_sheet *sheet = vigil->sheet;
    bool running = pp_session_state(vigil->session) == PP_SESSION_RUNNING;
    if (vigil->command)
        snprintf(out, size, "%s to end", vigil->arguments->command[0]);
    else if (!atomic_load(&sheet->started))
        snprintf(out, size, "a reset");
    else if (running && sheet->until_text)
        snprintf(out, size, "the text '%s'", sheet->until_text);
    else if (running && sheet->until)
        snprintf(out, size, "%s", sheet->until);
    else
        snprintf(out, size, "the run to end");
}

static bool wait_a_moment(const struct vigil *vigil, pp_error *err)
{
    bool late = vigil->deadline_ns && pp_now_ns() >= vigil->deadline_ns;
    if (!late && !pp_console_interrupted()) {
        pp_sleep_ns(LOOK_INTERVAL);
        return true;
    }
    char awaited[160];
    describe_awaited(vigil, awaited, sizeof awaited);
    return late ? pp_fail(err, PP_E_TARGET, "timed out after %g s, waiting for %s",
                          (double)vigil->arguments->timeout_ns / 1e9, awaited)
                : pp_fail(err, PP_E_TARGET, "interrupted while waiting for %s", awaited);
}

static bool is_running(const struct vigil *vigil)
{
    return pp_session_state(vigil->session) == PP_SESSION_RUNNING;
}

/* A capture that ends early does not end the command, which may be writing the flash. */
static bool run_command(struct vigil *vigil, const char *const *environment, pp_error *err)
{
    vigil->command = pp_job_start(vigil->arguments->command, environment, err);
    bool ok = vigil->command;
    while (ok && pp_job_running(vigil->command))
        ok = wait_a_moment(vigil, err);
    ok = ok && pp_job_succeeded(vigil->command, err);
    pp_job_end(vigil->command);
    vigil->command = NULL;
    return ok;
}

static bool see_through(struct vigil *vigil, const char *const *environment, pp_error *err)
{
    const struct pp_arguments *arguments = vigil->arguments;
    const struct pp_cue_sheet *sheet = vigil->sheet;
    while (!atomic_load(&sheet->watching) && is_running(vigil))
        if (!wait_a_moment(vigil, err))
            return false;
    if (!atomic_load(&sheet->watching))
        return true;
    if (arguments->command && !run_command(vigil, environment, err))
        return false;
    if (!arguments->command && !atomic_load(&sheet->started))
        pp_output_paragraph(stderr, "note: ", "Waiting for the target to be reset.");

    bool has_cue = sheet->until_text || sheet->until;
    if (arguments->command && !has_cue && !arguments->options.duration_ns)
        return atomic_load(&sheet->started) ||
               pp_fail(err, PP_E_TARGET, "%s ended, and the target had not been reset",
                       arguments->command[0]);
    while (is_running(vigil)) {
        /* Ctrl-C is the usual end of a run that has no other. */
        if (pp_console_interrupted() && !has_cue && atomic_load(&sheet->started))
            return true;
        if (!wait_a_moment(vigil, err))
            return false;
    }
    return true;
}

void pp_unattended_wait(struct pp_session *session, const struct pp_arguments *arguments,
                        const char *const *environment, uint64_t deadline_ns, struct pp_cue_sheet *sheet)
{
    struct vigil vigil = {session, arguments, sheet, deadline_ns, NULL};
    if (!see_through(&vigil, environment, &sheet->failure))
        atomic_store(&sheet->failed, true);
}
