/* diff.c: what changed between two recordings. */
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"
#include "base/text.h"
#include "formats/export/gate.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"
#include "ui/cli/stored_run.h"

static const struct form {
    const char *name, *extension;
    void (*write)(const struct pp_diff_report *report, struct pp_buffer *out);
} FORMS[] = {
    {"text", "txt", pp_export_diff_text},
    {"json", "json", pp_export_diff_json},
    {"markdown", "md", pp_export_diff_markdown},
};

static const struct form *choose_form(const struct pp_arguments *arguments, pp_error *err)
{
    const char *point = arguments->output ? strrchr(arguments->output, '.') : NULL;
    const char *word = arguments->diff_format ? arguments->diff_format : point ? point + 1 : "";
    for (const struct form *form = FORMS; form < FORMS + PP_COUNT(FORMS); form++)
        if (strcasecmp(word, form->name) == 0 || strcasecmp(word, form->extension) == 0)
            return form;
    if (!arguments->diff_format)
        return FORMS;
    pp_fail(err, PP_E_ARGUMENT, "--format takes text, json or markdown, not '%s'", word);
    return NULL;
}

static bool write_diff(const struct pp_diff *diff, const struct form *form,
                       const struct pp_arguments *arguments, pp_error *err)
{
    char old_name[PP_PATH_SIZE], new_name[PP_PATH_SIZE];
    pp_text_printable(old_name, sizeof old_name, arguments->operands.items[0]);
    pp_text_printable(new_name, sizeof new_name, arguments->operands.items[1]);
    struct pp_buffer text = {0};
    form->write(&(struct pp_diff_report){diff, old_name, new_name, arguments->shows_noise}, &text);
    bool ok = pp_output_write(&text, arguments->output, err);
    pp_buffer_free(&text);
    return ok;
}

bool pp_command_diff(struct pp_arguments *arguments, pp_error *err)
{
    if (arguments->operands.count != 2) {
        pp_fail(err, PP_E_ARGUMENT, "`diff` takes two recordings, not %zu", arguments->operands.count);
        return pp_hint(err, "as in `probeprof diff old.ppr new.ppr`");
    }
    const struct form *form = choose_form(arguments, err);
    struct pp_stored_run old_run = {0}, new_run = {0};
    struct pp_diff diff = {0};
    bool ok = form && pp_check_spares_inputs(arguments->output, arguments, err) &&
              pp_stored_run_open(&old_run, arguments->operands.items[0], &arguments->options, err) &&
              pp_stored_run_open(&new_run, arguments->operands.items[1], &arguments->options, err) &&
              pp_diff_make(&diff, old_run.summary, new_run.summary, err) &&
              write_diff(&diff, form, arguments, err);
    pp_diff_free(&diff);
    pp_stored_run_close(&new_run);
    pp_stored_run_close(&old_run);
    return ok;
}
