/* libraries.h: the libraries that the drivers run with. */
#pragma once
#include "base/buffer.h"

/* Appends their names and versions. */
void pp_probe_name_libraries(struct pp_buffer *text);
