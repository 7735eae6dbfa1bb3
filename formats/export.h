/* export.h: the forms that a report can take. */
#pragma once
#include "base/buffer.h"
#include "profile/summary.h"

struct pp_export_format {
    const char *name, *extension, *description;
    /* Appends the report to `out`. */
    bool (*write)(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
};

/* NULL past the last. The first is "text". */
const struct pp_export_format *pp_export_format(size_t index);
