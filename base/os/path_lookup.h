/* path_lookup.h: what a path leads to, found without opening it. */
#pragma once
#include "base/os/path.h"

/* Whether it leads to an ordinary file, which unlike a pipe or device can be read twice. */
bool pp_path_is_file(const char *path);

/* The same file's path from the root; `path` itself if it leads nowhere. */
void pp_path_absolute(char absolute[PP_PATH_SIZE], const char *path);
