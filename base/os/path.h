/* path.h: names of files and folders, and the places where the program keeps things. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum {
    PP_PATH_SIZE = 4096
};

bool pp_path_exists(const char *path);
bool pp_path_is_folder(const char *path);

/* A stored file, and not a pipe or device, which may block when it is opened. */
bool pp_path_is_regular(const char *path);

/* Whether both paths lead to one existing file. */
bool pp_path_same(const char *a, const char *b);

/* The part after the last slash or backslash. */
const char *pp_path_name(const char *path);

/* The same file's path from the root; `path` itself if it leads nowhere. */
void pp_path_absolute(char absolute[PP_PATH_SIZE], const char *path);

/* Removes a file or an empty folder, if it is there. */
void pp_path_remove(const char *path);

/* Calls `visit` with the path of each entry that ends in `suffix`, in name order, until it returns false. */
void pp_path_list(const char *folder, const char *suffix, bool (*visit)(void *context, const char *path),
                  void *context);

const char *pp_path_temporary(void);

/* Makes a new folder, for this user alone, in the temporary one. */
bool pp_path_make_private(char path[PP_PATH_SIZE], pp_error *err);

/* The folder for state that outlives a run, under XDG_STATE_HOME; made if need be. */
bool pp_path_state(char path[PP_PATH_SIZE], pp_error *err);

/* The folder that holds the running program. */
bool pp_path_of_program(char path[PP_PATH_SIZE], pp_error *err);

/* NULL if the variable is unset or empty. */
const char *pp_environment(const char *name);
