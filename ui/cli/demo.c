/* demo.c: the live view on the virtual board. */
#include "api/demo.h"
#include "api/open.h"
#include "base/os/console.h"
#include "base/os/path.h"
#include "ui/cli/commands.h"
#include "ui/cli/follow.h"
#include "ui/cli/output.h"

bool pp_command_demo(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count) {
        pp_fail(err, PP_E_ARGUMENT, "`demo` runs its own firmware, and takes no '%s'",
                arguments->operands.items[0]);
        return pp_hint(err, "to profile a board, run `probeprof app.elf`");
    }
    struct pp_sources *sources = pp_output_sources(arguments, err);
    if (!sources)
        return false;
    bool in_view = pp_follow_prepare_view(arguments);
    pp_console_catch_interrupts();
    struct pp_demo *demo = pp_demo_start(&arguments->options, err);
    struct pp_session *session = demo ? pp_session_start(&arguments->options, err) : NULL;
    if (session) {
        pp_demo_attached(demo);
        pp_demo_map_sources(demo, sources);
    }
    const char *title = session && in_view ? pp_path_name(arguments->options.elf_paths[0]) : NULL;
    bool ok = session && pp_follow_show(session, arguments, sources, title, err);
    pp_session_close(session);
    pp_demo_end(demo);
    pp_sources_free(sources);
    return ok;
}
