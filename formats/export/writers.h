/* writers.h: one function for each file of this folder, for the table in formats.c. */
#pragma once
#include "formats/export.h"

bool pp_export_text(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
bool pp_export_csv(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
bool pp_export_json(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
bool pp_export_html(struct pp_export *export, pp_error *err);
