#include "ui/cli/output.h"

#include <errno.h>
#include <string.h>

#include "base/os/console.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "profile/counts/budget.h"

enum {
    LINE_WIDTH = 80
};

static bool is_a_file(const char *path)
{
    return path && strcmp(path, "-") != 0;
}

bool pp_output_write(const struct pp_buffer *text, const char *path, pp_error *err)
{
    if (text->out_of_memory)
        return pp_fail_memory(err);
    if (is_a_file(path))
        return pp_file_save(path, text->data, text->size, err);
    bool written = fwrite(pp_buffer_text(text), 1, text->size, stdout) == text->size && fflush(stdout) == 0;
    /* A reader such as `head` has had all that it wanted. */
    return written || errno == EPIPE || pp_fail(err, PP_E_IO, "cannot write the output: %s", strerror(errno));
}

static const struct pp_export_format *choose_format(const struct pp_arguments *arguments)
{
    return arguments->format ? arguments->format : pp_export_format_for(arguments->output);
}

bool pp_output_prepare(struct pp_arguments *arguments, pp_error *err)
{
    const struct pp_export_format *format = choose_format(arguments);
    if (!pp_export_check_options(format, &arguments->export, err))
        return false;
    arguments->options.replays = format->needs & PP_EXPORT_REPLAYS;
    arguments->options.wants_code = format->needs & PP_EXPORT_CODE;
    if (!(format->needs & PP_EXPORT_BINARY) || is_a_file(arguments->output) ||
        !pp_console_is_terminal(stdout))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the %s format is binary, and would garble this terminal", format->name);
    return pp_hint(err, "send it to a file, such as run.%s", format->extension);
}

struct pp_sources *pp_output_sources(const struct pp_arguments *arguments, pp_error *err)
{
    struct pp_sources *sources = pp_sources_new();
    bool ok = sources || pp_fail_memory(err);
    for (size_t i = 0; ok && i < arguments->source_maps.count; i++)
        ok = pp_sources_map(sources, arguments->source_maps.items[i], err);
    if (ok)
        return sources;
    pp_sources_free(sources);
    return NULL;
}

struct destination {
    struct pp_file *file; /* NULL for standard output. */
    bool was_interrupted; /* As a live run is, to end it. */
};

static bool put_piece(void *context, const struct pp_buffer *piece, pp_error *err)
{
    const struct destination *destination = context;
    if (!destination->file)
        return pp_output_write(piece, NULL, err);
    if (pp_console_interrupted() && !destination->was_interrupted)
        return pp_fail(err, PP_E_IO, "interrupted, so %s was not written", pp_file_path(destination->file));
    return pp_file_write(destination->file, piece->data, piece->size, err);
}

static bool replay(void *session, const struct pp_summary *summary, struct pp_replay_sink sink, pp_error *err)
{
    return pp_session_replay(session, summary, sink, err);
}

static bool write_report(struct pp_session *session, const struct pp_summary *summary,
                         const struct pp_arguments *arguments, pp_error *err)
{
    struct destination destination = {.was_interrupted = pp_console_interrupted()};
    const char *input = arguments->operands.count ? arguments->operands.items[0] : summary->target;
    char title[256];
    pp_text_printable(title, sizeof title, strcmp(input, "-") == 0 ? "standard input" : pp_path_name(input));
    struct pp_export export = {.summary = summary,
                               .symbols = pp_session_symbols(session),
                               .sources = pp_output_sources(arguments, err),
                               .title = title,
                               .options = arguments->export,
                               .input = {replay, session},
                               .output = {put_piece, &destination}};
    bool ok = export.sources;
    if (ok && is_a_file(arguments->output)) {
        /* So that Ctrl-C leaves no part of a file behind. A pipe could block, and has no such part. */
        if (!pp_path_exists(arguments->output) || pp_path_is_regular(arguments->output))
            pp_console_catch_interrupts();
        destination.file = pp_file_create(arguments->output, err);
        ok = destination.file;
    }
    ok = ok && pp_export_run(&export, choose_format(arguments), err) &&
         (!destination.file || pp_file_commit(destination.file, err));
    pp_file_close(destination.file);
    pp_sources_free(export.sources);
    return ok;
}

bool pp_output_report(struct pp_session *session, const struct pp_arguments *arguments, pp_error *err)
{
    const struct pp_export_format *format = choose_format(arguments);
    struct pp_summary_options options = arguments->summary;
    options.without_pcs = format == pp_export_format(0);
    struct pp_summary *summary = pp_session_summarise(session, &options, err);
    bool ok = summary && write_report(session, summary, arguments, err);
    /* The text report holds the warnings, so a terminal would show them twice. */
    bool shown = format == pp_export_format(0) && !arguments->output && pp_console_is_terminal(stdout);
    if (summary && !shown && (ok || err->code != PP_E_IO))
        pp_output_warnings(summary);
    if (ok && arguments->alarms.count && !summary->counts.counter_count)
        ok = pp_fail(err, PP_E_UNSUPPORTED,
                     "--alarm needs counts, and this run has none; record with -e EVENT");
    ok = ok && pp_alarms_verdict(&summary->counts, err);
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
