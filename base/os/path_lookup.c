#include "base/os/path_lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

bool pp_path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

void pp_path_absolute(char absolute[PP_PATH_SIZE], const char *path)
{
    char *resolved = realpath(path, NULL);
    snprintf(absolute, PP_PATH_SIZE, "%s", resolved ? resolved : path);
    free(resolved);
}
