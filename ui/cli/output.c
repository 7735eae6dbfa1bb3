#include "ui/cli/output.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/os/console.h"
#include "base/os/file.h"
#include "base/warning.h"
#include "profile/counts/budget.h"

enum {
    LINE_WIDTH = 80
};

bool pp_output_write(const struct pp_buffer *text, const char *path, pp_error *err)
{
    if (text->out_of_memory)
        return pp_fail_memory(err);
    if (path && strcmp(path, "-") != 0)
        return pp_file_save(path, text->data, text->size, err);
    bool written = fwrite(pp_buffer_text(text), 1, text->size, stdout) == text->size && fflush(stdout) == 0;
    /* A reader such as `head` has had all that it wanted. */
    return written || errno == EPIPE || pp_fail(err, PP_E_IO, "cannot write the output: %s", strerror(errno));
}

static const struct pp_export_format *choose_format(const struct pp_arguments *arguments)
{
    if (arguments->format)
        return arguments->format;
    const char *extension = arguments->output ? strrchr(arguments->output, '.') : NULL;
    for (size_t i = 0; extension && pp_export_format(i); i++)
        if (strcasecmp(extension + 1, pp_export_format(i)->extension) == 0)
            return pp_export_format(i);
    return pp_export_format(0);
}

bool pp_output_report(struct pp_session *session, const struct pp_arguments *arguments, pp_error *err)
{
    const struct pp_export_format *format = choose_format(arguments);
    struct pp_summary *summary = pp_session_summarise(session, &arguments->summary, err);
    struct pp_buffer text = {0};
    bool ok = summary && format->write(summary, &text, err) && pp_output_write(&text, arguments->output, err);
    /* The text report holds the warnings, so a terminal would show them twice. */
    bool shown = format == pp_export_format(0) && !arguments->output && pp_console_is_terminal(stdout);
    if (ok && !shown)
        pp_output_warnings(summary);
    if (ok && arguments->alarms.count && !summary->counts.counter_count)
        ok = pp_fail(err, PP_E_UNSUPPORTED,
                     "--alarm needs counts, and this run has none; record with -e EVENT");
    ok = ok && pp_alarms_verdict(&summary->counts, err);
    pp_buffer_free(&text);
    pp_summary_free(summary);
    return ok;
}

static void print_warning(void *context, const struct pp_summary *core,
                          const struct pp_summary_warning *warning)
{
    (void)context;
    char which[24] = "";
    if (core)
        snprintf(which, sizeof which, " on core %u", core->core_index);
    fprintf(stderr, "probeprof: %s (%s)%s: %s\n", pp_warning_is_note(warning->code) ? "note" : "warning",
            pp_warning_name(warning->code), which, warning->message);
}

void pp_output_warnings(const struct pp_summary *summary)
{
    pp_summary_each_warning(summary, print_warning, NULL);
}

void pp_output_error(const pp_error *error)
{
    fprintf(stderr, "probeprof: %s\n", error->message);
    if (error->hint[0])
        fprintf(stderr, "  hint: %s\n", error->hint);
}

void pp_output_paragraph(FILE *stream, const char *lead, const char *text)
{
    size_t indent = strlen(lead);
    size_t room = pp_console_is_terminal(stream) ? LINE_WIDTH - 1 - indent : strlen(text);
    fputs(lead, stream);
    while (strlen(text) > room) {
        size_t cut = room;
        while (cut > 0 && text[cut] != ' ')
            cut--;
        if (cut == 0)
            break;
        fprintf(stream, "%.*s\n%*s", (int)cut, text, (int)indent, "");
        text += cut + 1;
    }
    fprintf(stream, "%s\n", text);
    fflush(stream);
}
