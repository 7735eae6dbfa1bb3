#include "ui/cli/guard.h"

#include <strings.h>

#include "api/rescue.h"
#include "ui/cli/output.h"

static void put_target_back(const void *options)
{
    pp_error error;
    bool found_notes;
    if (!pp_rescue(options, NULL, &found_notes, &error)) {
        pp_rescue_tell(&error, false);
        pp_output_error(&error);
    } else if (found_notes) {
        fputs("probeprof: the run died; its stops and settings have been undone\n", stderr);
    }
}

struct pp_guardian *pp_guard_halts(const struct pp_options *options)
{
    /* A GDB server stops the core only when a client connects, which a guardian would do once more. */
    bool by_gdb = options->probe.spec && strncasecmp(options->probe.spec, "gdb", 3) == 0;
    return options->allow_halt && !by_gdb ? pp_guardian_start(put_target_back, options) : NULL;
}
