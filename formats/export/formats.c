#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"
#include "formats/export/writers.h"

static const struct pp_export_format FORMATS[] = {
    {"text", "txt", "a table to read", .write = pp_export_text},
    {"json", "json", "every figure, for scripts", .write = pp_export_json},
    {"csv", "csv", "counts, for spreadsheets", .write = pp_export_csv},
    {"html", "html", "one page with a timeline, for any browser", .stream = pp_export_html,
     .needs = PP_EXPORT_REPLAYS | PP_EXPORT_CODE},
};

const struct pp_export_format *pp_export_format(size_t index)
{
    return index < PP_COUNT(FORMATS) ? &FORMATS[index] : NULL;
}

/* An extension with a dot of its own may be the whole name, as in "perf.data". */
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
        if (has_extension(path, format->extension) &&
            (!best || strlen(format->extension) > strlen(best->extension)))
            best = format;
    return best ? best : FORMATS;
}
