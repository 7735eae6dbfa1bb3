/* report.c: the profile of a recording or a capture, as text or JSON. */
#include <string.h>
#include <strings.h>

#include "api/open.h"
#include "base/os/path.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/output.h"

static bool check_output(const struct pp_arguments *arguments, pp_error *err)
{
    const char *output = arguments->output;
    if (!output)
        return true;
    bool is_input = pp_path_same(output, arguments->operands.items[0]);
    for (size_t i = 0; i < arguments->elfs.count; i++)
        is_input |= pp_path_same(output, arguments->elfs.items[i]);
    const char *extension = strrchr(output, '.');
    if (!is_input && !(extension && strcasecmp(extension, ".ppr") == 0))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the report cannot go to %s, which %s", output,
            is_input ? "is one of its inputs" : "is named like a recording");
    return pp_hint(err, "choose another name, such as report.txt or report.json");
}

bool pp_command_report(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count != 1) {
        pp_fail(err, PP_E_ARGUMENT, "`report` takes one recording or capture, not %zu",
                arguments->operands.count);
        return pp_hint(err,
                       "as in `probeprof report run.ppr`, or `probeprof report trace.swo --elf app.elf`");
    }
    /* No report shows source text, but a mistaken rule is still an error. */
    struct pp_sources *sources = check_output(arguments, err) ? pp_follow_sources(arguments, err) : NULL;
    struct pp_session *session =
        sources ? pp_session_open_file(arguments->operands.items[0], &arguments->options, err) : NULL;
    bool ok = session && pp_output_report(session, arguments, err);
    pp_session_close(session);
    pp_sources_free(sources);
    return ok;
}
