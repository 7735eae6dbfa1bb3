/* source_path.h: paths as compilers write them, on Windows too. Either slash separates their parts. */
#pragma once
#include "base/os/path.h"

/* Adds `part` to `path`, or replaces `path` if `part` is absolute. */
void pp_source_path_append(char path[PP_PATH_SIZE], const char *part);

/* Writes `path` with forward slashes only, and without empty parts, "." and any ".." that can be resolved. */
void pp_source_path_tidy(char tidy[PP_PATH_SIZE], const char *path);

/* The rest of `path` if it lies under `folder` in any letter case, else NULL. Both must be tidy. */
const char *pp_source_path_under(const char *path, const char *folder);

/* Finds the file on this computer whose path differs from the tidy `path` at most in letter case, and
 * corrects `path` to it. */
bool pp_source_path_find(char path[PP_PATH_SIZE]);
