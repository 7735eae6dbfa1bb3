#include "base/os/usb_names.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/path.h"
#include "base/text.h"

void pp_usb_name(const char *path, const char *attribute, char *text, size_t size)
{
    char name[160];
    char line[256] = "";
    snprintf(name, sizeof name, "/sys/bus/usb/devices/%s/%s", path, attribute);
    FILE *file = fopen(name, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    pp_text_printable(text, size, pp_text_trim(line));
}

void pp_usb_interface_name(const char *path, unsigned configuration, unsigned interface, char *text,
                           size_t size)
{
    char name[80];
    snprintf(name, sizeof name, "%s:%u.%u", path, configuration, interface);
    pp_usb_name(name, "interface", text, size);
}

bool pp_usb_may_own_hid(const char *path, const char *node)
{
    char link[160];
    char part[80];
    snprintf(link, sizeof link, "/sys/class/hidraw/%s", pp_path_name(node));
    snprintf(part, sizeof part, "/%s:", path);
    char *place = realpath(link, NULL);
    bool may = !place || strstr(place, part);
    free(place);
    return may;
}

bool pp_usb_node_is_open(const char *node)
{
    glob_t links = {0};
    bool found = false;
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc && !found; i++) {
        char target[PP_PATH_SIZE] = "";
        found = readlink(links.gl_pathv[i], target, sizeof target - 1) > 0 && strcmp(target, node) == 0;
    }
    globfree(&links);
    return found;
}

bool pp_usb_node_is_forbidden(const char *node)
{
    int file = open(node, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return errno == EACCES;
    close(file);
    return false;
}
