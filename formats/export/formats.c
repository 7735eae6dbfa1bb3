#include "base/array.h"
#include "formats/export/writers.h"

const struct pp_export_format *pp_export_format(size_t index)
{
    static const struct pp_export_format formats[] = {
        {"text", "txt", "a table to read", pp_export_text},
        {"json", "json", "every figure, for scripts", pp_export_json},
        {"csv", "csv", "counts, for spreadsheets", pp_export_csv},
    };
    return index < PP_COUNT(formats) ? &formats[index] : NULL;
}
