#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"
#include "formats/export/tables.h"
#include "formats/export/writers.h"

static const struct pp_export_format FORMATS[] = {
    {"text", "txt", "a table to read", .write = pp_export_text},
    {"json", "json", "every figure, for scripts", .write = pp_export_json},
    {"html", "html", "one page with a timeline, for any browser", .stream = pp_export_html,
     .needs = PP_EXPORT_REPLAYS | PP_EXPORT_CODE},
    {"csv", "csv", "one table, for spreadsheets", .stream = pp_export_csv},
    {"markdown", "md", "the tables, for a pull request", .stream = pp_export_markdown},
    {"events", "events", "a line for each event, for scripts", .stream = pp_export_events,
     .needs = PP_EXPORT_REPLAYS},
    {"chrome", "trace.json", "a timeline, for Perfetto and chrome://tracing", .stream = pp_export_chrome,
     .needs = PP_EXPORT_REPLAYS},
    {"vcd", "vcd", "signals, for GTKWave and PulseView", .stream = pp_export_vcd, .needs = PP_EXPORT_REPLAYS},
    {"perf", "data", "for perf report, script and annotate", .stream = pp_export_perf,
     .needs = PP_EXPORT_REPLAYS | PP_EXPORT_CODE | PP_EXPORT_BINARY},
    {"pprof", "pprof", "for pprof", .stream = pp_export_pprof, .needs = PP_EXPORT_REPLAYS | PP_EXPORT_BINARY,
     .other_extension = "pb"},
    {"folded", "folded", "stacks, for flame graphs and speedscope", .stream = pp_export_folded,
     .needs = PP_EXPORT_REPLAYS},
    {"callgrind", "callgrind", "for KCachegrind", .stream = pp_export_callgrind,
     .needs = PP_EXPORT_REPLAYS | PP_EXPORT_CODE, .other_extension = "callgrind.out"},
    {"gmon", "gmon", "for gprof", .stream = pp_export_gmon, .needs = PP_EXPORT_CODE | PP_EXPORT_BINARY,
     .other_extension = "gmon.out"},
    {"ld", "ld", "a linker fragment of the hottest functions", .stream = pp_export_ld,
     .needs = PP_EXPORT_CODE},
};

const struct pp_export_format *pp_export_format(size_t index)
{
    return index < PP_COUNT(FORMATS) ? &FORMATS[index] : NULL;
}

/* An extension with a dot of its own may be the whole name, as in "trace.json". */
static bool has_extension(const char *path, const char *extension)
{
    const char *name = pp_path_name(path);
    size_t length = strlen(name);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(name + length - tail, extension) == 0 &&
           (length == tail ? strchr(extension, '.') != NULL : name[length - tail - 1] == '.');
}

const struct pp_export_format *pp_export_format_for(const char *path)
{
    const struct pp_export_format *best = NULL;
    for (const struct pp_export_format *format = FORMATS; path && format < FORMATS + PP_COUNT(FORMATS);
         format++)
        if ((has_extension(path, format->extension) ||
             (format->other_extension && has_extension(path, format->other_extension))) &&
            (!best || strlen(format->extension) > strlen(best->extension)))
            best = format;
    return best ? best : FORMATS;
}

bool pp_export_check_options(const struct pp_export_format *format, const struct pp_export_options *options,
                             pp_error *err)
{
    if (options->ram_budget && format->stream != pp_export_ld) {
        pp_fail(err, PP_E_ARGUMENT, "--ram-budget is for the ld format, not %s", format->name);
        return pp_hint(err, "add --format ld");
    }
    if (options->table && format->stream != pp_export_csv && format->stream != pp_export_markdown) {
        pp_fail(err, PP_E_ARGUMENT, "--table is for the csv and markdown formats, not %s", format->name);
        return pp_hint(err, "add --format csv");
    }
    return !options->table || pp_table_wanted(options->table, NULL, err);
}
