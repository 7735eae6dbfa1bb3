#include "sim/program/whole_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_whole_file(const char *path, bool (*write)(FILE *file, const void *contents), const void *contents,
                      struct sim_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return sim_fail(err, "cannot write %s: it is not a regular file", path);
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.part", path, (long)getpid());
    FILE *file = fopen(draft, "wbe");
    if (!file)
        return sim_fail(err, "cannot write %s: %s", path, strerror(errno));
    bool ok = write(file, contents);
    if (fclose(file) == 0 && ok && rename(draft, path) == 0)
        return true;
    sim_fail(err, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    return false;
}
