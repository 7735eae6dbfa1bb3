#include "base/os/regular_file.h"

#include <sys/stat.h>

bool pp_path_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
