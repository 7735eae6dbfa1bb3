/* gate.h: the forms of a diff and of a check. docs/ci.md describes them. */
#pragma once
#include "base/buffer.h"
#include "profile/gate/check.h"
#include "profile/gate/diff.h"

struct pp_diff_report {
    const struct pp_diff *diff;
    const char *old_name, *new_name; /* Printable. */
    bool shows_noise;                /* Row by row. JSON always does. */
};

void pp_export_diff_text(const struct pp_diff_report *report, struct pp_buffer *out);
void pp_export_diff_markdown(const struct pp_diff_report *report, struct pp_buffer *out);
void pp_export_diff_json(const struct pp_diff_report *report, struct pp_buffer *out);

void pp_export_check_text(const struct pp_check *check, struct pp_buffer *out);

/* A limit that is exceeded is a failure, and one that cannot be judged an error. The name is printable. */
void pp_export_check_junit(const struct pp_check *check, const char *budget_name, struct pp_buffer *out);
