/* report.c: the profile of a recording or a capture, in any format. */
#include <string.h>
#include <strings.h>

#include "api/convert.h"
#include "api/open.h"
#include "base/os/path.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/progress.h"

static bool check_output(const struct pp_arguments *arguments, pp_error *err)
{
    const char *output = arguments->output;
    bool is_input = output && pp_path_same(output, arguments->operands.items[0]);
    for (size_t i = 0; output && i < arguments->elfs.count; i++)
        is_input |= pp_path_same(output, arguments->elfs.items[i]);
    if (!is_input)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the report cannot go to %s, which is one of its inputs", output);
    return pp_hint(err, "choose another name, such as report.txt or report.json");
}

static bool names_a_recording(const char *output)
{
    const char *extension = output ? strrchr(output, '.') : NULL;
    return extension && strcasecmp(extension, ".ppr") == 0;
}

/* What is shown is read back from the new recording, since a pipe cannot be read twice. */
static bool convert(struct pp_arguments *arguments, const char **input, pp_error *err)
{
    if (arguments->format || pp_input_is_recording(*input)) {
        pp_fail(err, PP_E_ARGUMENT, "the report cannot go to %s, which is named like a recording",
                arguments->output);
        return pp_hint(err, "choose another name, such as report.txt or report.json");
    }
    if (!pp_convert(*input, arguments->output, &arguments->options, err))
        return false;
    *input = arguments->output;
    arguments->output = NULL;
    arguments->options.input.format = NULL;
    return true;
}

bool pp_command_report(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count != 1) {
        pp_fail(err, PP_E_ARGUMENT, "`report` takes one recording or capture, not %zu",
                arguments->operands.count);
        return pp_hint(err,
                       "as in `probeprof report run.ppr`, or `probeprof report trace.swo --elf app.elf`");
    }
    /* A mistaken rule is refused before a long input is read. */
    struct pp_sources *sources = check_output(arguments, err) ? pp_output_sources(arguments, err) : NULL;
    const char *input = arguments->operands.items[0];
    struct pp_progress_line progress;
    arguments->options.input.progress = pp_progress_begin(&progress);
    bool is_ready = sources && (!names_a_recording(arguments->output) || convert(arguments, &input, err));
    struct pp_session *session = is_ready ? pp_session_open_file(input, &arguments->options, err) : NULL;
    pp_progress_end(&progress);
    bool ok = session && pp_output_report(session, arguments, err);
    pp_session_close(session);
    pp_sources_free(sources);
    return ok;
}
