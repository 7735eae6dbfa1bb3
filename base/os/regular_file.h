/* regular_file.h: telling stored files from pipes and devices, which may block when they are opened. */
#pragma once
#include <stdbool.h>

bool pp_path_is_regular(const char *path);
