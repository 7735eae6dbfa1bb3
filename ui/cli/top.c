/* top.c: the live view, of a board or of a file. */
#include "api/firmware.h"
#include "api/open.h"
#include "base/os/console.h"
#include "base/os/path.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/guard.h"
#include "ui/cli/output.h"
#include "ui/cli/progress.h"

/* With --elf, a lone operand that is no ELF is a capture of that firmware. */
static bool names_a_file_to_browse(const struct pp_arguments *arguments)
{
    if (arguments->operands.count != 1)
        return false;
    const char *path = arguments->operands.items[0];
    return pp_input_is_recording(path) || pp_input_has_spans(path) ||
           (arguments->elfs.count && !pp_firmware_is_elf(path));
}

bool pp_command_top(struct pp_arguments *arguments, pp_error *err)
{
    bool browsing = names_a_file_to_browse(arguments);
    if (browsing && arguments->options.record_path) {
        pp_fail(err, PP_E_ARGUMENT, "-o records a live run, but %s is a file to browse",
                arguments->operands.items[0]);
        return pp_hint(err, "`probeprof report` writes a report of it");
    }
    if (!browsing && !pp_follow_take_elfs(arguments, true, err))
        return false;
    struct pp_sources *sources = pp_output_sources(arguments, err);
    if (!sources)
        return false;
    bool in_view = pp_follow_prepare_view(arguments);
    arguments->options.wants_code |= in_view;
    const char *firmware = arguments->elfs.count ? arguments->elfs.items[0] : arguments->options.target;
    const char *path = browsing ? arguments->operands.items[0] : firmware;

    /* Reading a long file can be interrupted outright; attaching cannot. */
    struct pp_progress_line progress;
    arguments->options.input.progress = pp_progress_begin(&progress);
    struct pp_session *session = browsing ? pp_session_open_file(path, &arguments->options, err) : NULL;
    pp_progress_end(&progress);
    pp_console_catch_interrupts();
    struct pp_guardian *guardian = browsing ? NULL : pp_guard_halts(&arguments->options);
    if (!browsing)
        session = pp_session_start(&arguments->options, err);
    bool ok =
        session && pp_follow_show(session, arguments, sources, in_view ? pp_path_name(path) : NULL, err);
    pp_session_close(session);
    pp_guardian_dismiss(guardian);
    pp_sources_free(sources);
    return ok;
}
