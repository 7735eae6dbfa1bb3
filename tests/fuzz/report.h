/* report.h: an input's way through a profile to its reports. */
#pragma once
#include "formats/export.h"
#include "formats/input.h"
#include "tests/fuzz/fuzz.h"

/* Writes the text report, and the `other` one unless that is NULL. Returns whether the input was read. */
bool report_on(struct bytes contents, struct pp_input_options options, const struct pp_export_format *other);
