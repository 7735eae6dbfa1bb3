#include "base/os/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool pp_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool pp_path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool pp_path_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool pp_path_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *pp_path_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

void pp_path_absolute(char absolute[PP_PATH_SIZE], const char *path)
{
    if (!realpath(path, absolute))
        snprintf(absolute, PP_PATH_SIZE, "%s", path);
}

void pp_path_remove(const char *path)
{
    remove(path);
}

void pp_path_list(const char *folder, const char *suffix, bool (*visit)(void *context, const char *path),
                  void *context)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return;
    bool going = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        size_t length = strlen(name);
        char path[PP_PATH_SIZE];
        if (going && length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0 &&
            snprintf(path, sizeof path, "%s/%s", folder, name) < PP_PATH_SIZE)
            going = visit(context, path);
        free(entries[i]);
    }
    free(entries);
}

const char *pp_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *pp_path_temporary(void)
{
    const char *folder = pp_environment("TMPDIR");
    return folder ? folder : "/tmp";
}

bool pp_path_make_private(char path[PP_PATH_SIZE], pp_error *err)
{
    snprintf(path, PP_PATH_SIZE, "%s/probeprof-XXXXXX", pp_path_temporary());
    if (mkdtemp(path))
        return true;
    pp_fail(err, PP_E_IO, "cannot make a folder in %s: %s", pp_path_temporary(), strerror(errno));
    return pp_hint(err, "set TMPDIR to a folder that you may write to");
}

bool pp_path_state(char path[PP_PATH_SIZE], pp_error *err)
{
    const char *state = pp_environment("XDG_STATE_HOME");
    const char *home = pp_environment("HOME");
    if (!state && !home)
        return pp_fail(err, PP_E_IO, "neither XDG_STATE_HOME nor HOME is set");
    snprintf(path, PP_PATH_SIZE, "%s%s/probeprof", state ? state : home, state ? "" : "/.local/state");
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return pp_fail(err, PP_E_IO, "cannot make the folder %s: %s", path, strerror(errno));
    return true;
}

bool pp_path_of_program(char path[PP_PATH_SIZE], pp_error *err)
{
    if (!realpath("/proc/self/exe", path))
        return pp_fail(err, PP_E_IO, "cannot find the program's own folder: %s", strerror(errno));
    path[pp_path_name(path) - path - 1] = '\0';
    return true;
}
