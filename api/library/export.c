/* export.c: a recording or a capture, written as a report. */
#include "formats/export.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "api/library/internal.h"
#include "api/open.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"
#include "symbols/listing.h"

static const struct pp_export_format *find_format(const char *name, const char *path, pp_error *err)
{
    if (!name)
        return pp_export_format_for(path);
    for (size_t i = 0; pp_export_format(i); i++)
        if (strcasecmp(pp_export_format(i)->name, name) == 0)
            return pp_export_format(i);
    pp_fail(err, PP_E_ARGUMENT, "there is no format called '%s'", name);
    pp_hint(err, "`probeprof list formats` shows them");
    return NULL;
}

static bool put_piece(void *file, const struct pp_buffer *piece, pp_error *err)
{
    return pp_file_write(file, piece->data, piece->size, err);
}

static bool replay(void *session, const struct pp_summary *summary, struct pp_replay_sink sink, pp_error *err)
{
    return pp_session_replay(session, summary, sink, err);
}

/* `export` comes with its title and options. */
static bool write_file(struct pp_session *session, struct pp_export *export,
                       const struct pp_export_format *format, const char *path, pp_error *err)
{
    struct pp_summary *summary = pp_session_summarise(session, &(struct pp_summary_options){0}, err);
    struct pp_file *file = summary ? pp_file_create(path, err) : NULL;
    export->summary = summary;
    export->symbols = pp_session_symbols(session);
    export->sources = pp_sources_new();
    export->input = (struct pp_export_input){replay, session};
    export->output = (struct pp_export_output){put_piece, file};
    bool ok = file && (export->sources || pp_fail_memory(err)) && pp_export_run(export, format, err) &&
              pp_file_commit(file, err);
    pp_sources_free(export->sources);
    pp_file_close(file);
    pp_summary_free(summary);
    return ok;
}

static bool convert(const char *input, const char *output, const pp_export_options *given, pp_error *err)
{
    if (pp_path_same(output, input) || (given->elf && pp_path_same(output, given->elf)))
        return pp_fail(err, PP_E_ARGUMENT, "the report cannot go to %s, which is one of its inputs", output);
    const char *extension = strrchr(output, '.');
    if (extension && strcasecmp(extension, ".ppr") == 0)
        return pp_fail(err, PP_E_ARGUMENT, "the report cannot go to %s, which is named like a recording",
                       output);
    if (given->to_ns && given->to_ns <= given->from_ns)
        return pp_fail(err, PP_E_ARGUMENT, "to_ns must be later than from_ns");
    if (given->flags & ~(uint64_t)PP_NO_SOURCE)
        return pp_fail(err, PP_E_UNSUPPORTED, "this library does not know the flags 0x%" PRIx64,
                       given->flags & ~(uint64_t)PP_NO_SOURCE);
    char title[256];
    pp_text_printable(title, sizeof title, pp_path_name(input));
    struct pp_export export = {.title = title,
                               .options = {.table = given->table, .no_source = given->flags & PP_NO_SOURCE}};
    const struct pp_export_format *format = find_format(given->format, output, err);
    if (!format || !pp_narrow_option(given->ram_budget, "ram_budget", &export.options.ram_budget, err) ||
        !pp_export_check_options(format, &export.options, err))
        return false;
    const char *elfs[] = {given->elf, NULL};
    const struct pp_options options = {.elf_paths = elfs,
                                       .range = {.from_ns = given->from_ns, .to_ns = given->to_ns},
                                       .replays = format->needs & PP_EXPORT_REPLAYS,
                                       .wants_code = format->needs & PP_EXPORT_CODE};
    struct pp_session *session = pp_session_open_file(input, &options, err);
    bool ok = session && write_file(session, &export, format, output, err);
    pp_session_close(session);
    return ok;
}

int pp_export(const char *input_path, const char *output_path, const pp_export_options *options,
              pp_error *error)
{
    struct pp_call call;
    pp_call_begin(&call);
    pp_export_options given;
    bool ok = pp_check_given(input_path, "input's path", &call.error) &&
              pp_check_given(output_path, "output's path", &call.error) &&
              pp_sized_take(&given, sizeof given, options, "pp_export_options", &call.error) &&
              convert(input_path, output_path, &given, &call.error);
    return pp_call_end(&call, ok, PP_OK, error);
}
