/* embedded.h: a file that the build turned into data (pp_embed in cmake/Targets.cmake). */
#pragma once
#include <stddef.h>

struct pp_embedded_file {
    const char *name; /* Without folder and extension. NULL ends a table. */
    const char *text;
    size_t size;
};
