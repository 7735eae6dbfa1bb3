#include "symbols/source_path.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SLASHES "/\\"

static bool is_slash(char character)
{
    return character == '/' || character == '\\';
}

static bool has_drive(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':';
}

void pp_source_path_append(char path[PP_PATH_SIZE], const char *part)
{
    if (!part[0])
        return;
    size_t length = is_slash(part[0]) || has_drive(part) ? 0 : strlen(path);
    const char *separator = "";
    if (length > 0 && !is_slash(path[length - 1]))
        separator = strchr(path, '\\') ? "\\" : "/";
    snprintf(path + length, PP_PATH_SIZE - length, "%s%s", separator, part);
}

void pp_source_path_tidy(char tidy[PP_PATH_SIZE], const char *path)
{
    size_t length = 0;
    if (has_drive(path)) {
        tidy[length++] = *path++;
        tidy[length++] = *path++;
    }
    bool absolute = length > 0 || is_slash(*path);
    if (absolute)
        tidy[length++] = '/';

    const size_t root = length;
    size_t removable = 0; /* Parts that a ".." can undo. */
    for (size_t size = 0; *(path += strspn(path, SLASHES)); path += size) {
        size = strcspn(path, SLASHES);
        bool up = size == 2 && strncmp(path, "..", 2) == 0;
        if (up && removable > 0) {
            removable--;
            while (length > root && tidy[--length] != '/')
                continue;
        } else if (!(size == 1 && *path == '.') && !(up && absolute) && length + size + 2 <= PP_PATH_SIZE) {
            removable += !up;
            if (length > root)
                tidy[length++] = '/';
            memcpy(tidy + length, path, size);
            length += size;
        }
    }
    tidy[length] = '\0';
}

const char *pp_source_path_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (length == 0) /* "." holds every relative path. */
        return is_slash(path[0]) || has_drive(path) ? NULL : path;
    if (strncasecmp(path, folder, length) != 0)
        return NULL;
    if (path[length] == '/')
        return path + length + 1;
    return path[length] == '\0' || folder[length - 1] == '/' ? path + length : NULL;
}

static bool take_case(void *context, const char *entry)
{
    char *name = context;
    const char *found = pp_path_name(entry);
    if (strcasecmp(found, name) != 0)
        return true;
    memcpy(name, found, strlen(found) + 1);
    return false;
}

/* Corrects `name`, the last part of `path`, whose folder exists. */
static bool find_last_part(char *path, char *name)
{
    if (pp_path_exists(path))
        return true;
    char folder[PP_PATH_SIZE] = ".";
    if (name > path)
        snprintf(folder, sizeof folder, "%.*s", (int)(name - path), path);
    pp_path_list(folder, "", take_case, name);
    return pp_path_exists(path);
}

bool pp_source_path_find(char path[PP_PATH_SIZE])
{
    for (char *name = path + (path[0] == '/');;) {
        char *slash = strchr(name, '/');
        if (!slash)
            return find_last_part(path, name);
        *slash = '\0';
        bool found = find_last_part(path, name);
        *slash = '/';
        if (!found)
            return false;
        name = slash + 1;
    }
}
