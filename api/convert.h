/* convert.h: making a recording of a capture. */
#pragma once
#include "api/options.h"

/* The recording is written whole or not at all. */
bool pp_convert(const char *capture_path, const char *recording_path, const struct pp_options *options,
                pp_error *err);
