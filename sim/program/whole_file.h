/* whole_file.h: writes a file so that readers see all of it or none of it. */
#pragma once
#include <stdio.h>

#include "sim/support.h"

bool write_whole_file(const char *path, bool (*write)(FILE *file, const void *contents), const void *contents,
                      struct sim_error *err);
