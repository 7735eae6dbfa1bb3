#include "ui/cli/stored_run.h"

#include <stdio.h>

#include "api/open.h"
#include "base/os/path.h"
#include "base/text.h"
#include "base/warning.h"

static void print_warning(void *name, const struct pp_summary *core, const struct pp_summary_warning *warning)
{
    (void)core;
    if (!pp_warning_is_note(warning->code) || warning->code == PP_WARN_ALIASING_UNCHECKED)
        fprintf(stderr, "probeprof: warning (%s) in %s: %s\n", pp_warning_name(warning->code), (char *)name,
                warning->message);
}

bool pp_stored_run_open(struct pp_stored_run *run, const char *path, const struct pp_options *options,
                        pp_error *err)
{
    run->session = pp_session_open_file(path, options, err);
    run->summary =
        run->session ? pp_session_summarise(run->session, &(struct pp_summary_options){0}, err) : NULL;
    char name[PP_PATH_SIZE];
    pp_text_printable(name, sizeof name, path);
    if (run->summary)
        pp_summary_each_warning(run->summary, print_warning, name);
    return run->summary;
}

void pp_stored_run_close(struct pp_stored_run *run)
{
    pp_summary_free(run->summary);
    pp_session_close(run->session);
}

static bool is_among(const char *path, const struct pp_word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (pp_path_same(path, list->items[i]))
            return true;
    return false;
}

bool pp_check_spares_inputs(const char *output, const struct pp_arguments *arguments, pp_error *err)
{
    if (!output || !(is_among(output, &arguments->operands) || is_among(output, &arguments->elfs) ||
                     (arguments->budget && pp_path_same(output, arguments->budget)) ||
                     (arguments->baseline && pp_path_same(output, arguments->baseline))))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the result cannot go to %s, which is one of its inputs", output);
    return pp_hint(err, "choose another name");
}
