/* check.c: holds a recording to a budget. */
#include <string.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"
#include "formats/export/gate.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/stored_run.h"

static bool load_budget(struct pp_budget *budget, const char *path, pp_error *err)
{
    struct pp_buffer text = {0};
    bool ok = pp_file_load(path, PP_LARGEST_BUDGET, &text, err) &&
              pp_budget_parse(budget, pp_buffer_text(&text), text.size, path, err);
    pp_buffer_free(&text);
    return ok;
}

static bool make_check(struct pp_check *check, const struct pp_arguments *arguments, pp_error *err)
{
    /* Only the ELF can tell a function that never ran from a misspelt one. The baseline is of another build.
     */
    struct pp_options options = arguments->options, baseline_options = arguments->options;
    options.wants_code = true;
    baseline_options.elf_paths = NULL;

    struct pp_budget budget = {0};
    struct pp_stored_run run = {0}, baseline = {0};
    bool ok = load_budget(&budget, arguments->budget, err) &&
              pp_stored_run_open(&run, arguments->operands.items[0], &options, err) &&
              (!arguments->baseline ||
               pp_stored_run_open(&baseline, arguments->baseline, &baseline_options, err)) &&
              pp_check_make(check,
                            &(struct pp_check_inputs){&budget, run.summary, pp_session_symbols(run.session),
                                                      baseline.summary},
                            err);
    pp_stored_run_close(&baseline);
    pp_stored_run_close(&run);
    pp_budget_free(&budget);
    return ok;
}

static bool write_junit(const struct pp_check *check, const struct pp_arguments *arguments, pp_error *err)
{
    if (!arguments->junit)
        return true;
    char name[PP_PATH_SIZE];
    pp_text_printable(name, sizeof name, arguments->budget);
    struct pp_buffer xml = {0};
    pp_export_check_junit(check, name, &xml);
    bool ok = pp_output_write(&xml, arguments->junit, err);
    pp_buffer_free(&xml);
    return ok;
}

static bool write_text(const struct pp_check *check, const struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->junit && strcmp(arguments->junit, "-") == 0)
        return true;
    struct pp_buffer text = {0};
    pp_export_check_text(check, &text);
    bool ok = pp_output_write(&text, NULL, err);
    pp_buffer_free(&text);
    return ok;
}

bool pp_command_check(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count != 1 || !arguments->budget) {
        pp_fail(err, PP_E_ARGUMENT, "`check` takes one recording, and --budget");
        return pp_hint(err, "as in `probeprof check run.ppr --budget budget.ini --baseline old.ppr`");
    }
    if (!pp_check_spares_inputs(arguments->junit, arguments, err))
        return false;
    struct pp_check check = {0};
    bool ok = make_check(&check, arguments, err);
    if (ok) {
        ok = write_text(&check, arguments, err) && write_junit(&check, arguments, err) &&
             pp_check_verdict(&check, err);
    } else if (pp_check_add_failure(&check, err)) {
        /* Or else an earlier job's file would stand for this one. */
        write_junit(&check, arguments, NULL);
        /* The command line was right, and a file did not suit it. */
        err->code = err->code == PP_E_ARGUMENT ? PP_E_FORMAT : err->code;
    }
    pp_check_free(&check);
    return ok;
}
