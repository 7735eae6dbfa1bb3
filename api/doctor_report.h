/* doctor_report.h: the doctor's findings with the probe's traffic, as a text file for a bug report. */
#pragma once
#include "api/doctor.h"

/* As pp_doctor_examine, but only a GDB server may halt the core. `path` is written line by line, so it also
 * holds what led to a hang or a crash. Also fails if it could not be written whole. */
bool pp_doctor_report(const char *path, const char *version, const struct pp_options *options,
                      const struct pp_doctor_listener *listener, struct pp_diagnosis *diagnosis,
                      pp_error *err);
