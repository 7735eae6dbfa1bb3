#include "sim/usb/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/usb/descriptors.h"
#include "sim/usb/messages.h"

enum {
    NAME_BYTES = 200
};

/* A folder being filled. `error` keeps the first failure. */
struct tree {
    const char *root;
    char here[NAME_BYTES]; /* below the root */
    int error;
};

static void check(struct tree *tree, bool ok)
{
    if (!ok && !tree->error)
        tree->error = errno;
}

static const char *path_of(const struct tree *tree, const char *name, char *path)
{
    snprintf(path, PATH_MAX, "%s/%s/%s", tree->root, tree->here, name);
    return path;
}

static __attribute__((format(printf, 2, 3))) void descend(struct tree *tree, const char *format, ...)
{
    char path[PATH_MAX];
    size_t length = strlen(tree->here);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tree->here + length, sizeof tree->here - length, format, arguments);
    va_end(arguments);
    check(tree, mkdir(path_of(tree, "", path), 0777) == 0);
}

static void put_bytes(struct tree *tree, const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    int file = open(path_of(tree, name, path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    check(tree, file >= 0 && write(file, bytes, size) == (ssize_t)size);
    if (file >= 0)
        close(file);
}

static __attribute__((format(printf, 3, 4))) void put(struct tree *tree, const char *name, const char *format,
                                                      ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_bytes(tree, name, text, strlen(text));
}

/* A relative link from `folder`/`name` to `target`. Both are below the root. */
static void link_between(struct tree *tree, const char *folder, const char *name, const char *target)
{
    char path[PATH_MAX], relative[PATH_MAX];
    size_t length = 0;
    for (const char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/'))
        length += (size_t)snprintf(relative + length, sizeof relative - length, "../");
    snprintf(relative + length, sizeof relative - length, "%s", target + strlen("sys/"));
    snprintf(path, sizeof path, "%s/%s/%s", tree->root, folder, name);
    check(tree, symlink(relative, path) == 0);
}

/* The links by which a probe is found. */
static const char *const link_folders[] = {"sys/bus/usb/devices", "sys/class/hidraw", "sys/dev/char"};

static void name_links(const struct usb_plug *plug, char names[][NAME_BYTES])
{
    snprintf(names[0], NAME_BYTES, "1-%u", plug->port);
    snprintf(names[1], NAME_BYTES, "hidraw%u", usb_address(plug));
    snprintf(names[2], NAME_BYTES, "%d:%u", HIDRAW_MAJOR, usb_address(plug));
}

static void describe_device(struct tree *tree, const struct usb_plug *plug)
{
    const struct probe_kind *kind = plug->kind;
    uint8_t descriptors[MOST_DESCRIPTOR_BYTES];
    unsigned address = usb_address(plug);
    put(tree, "uevent",
        "MAJOR=189\nMINOR=%u\nDEVNAME=bus/usb/001/%03u\nDEVTYPE=usb_device\nBUSNUM=001\nDEVNUM=%03u\n",
        address - 1, address, address);
    put(tree, "busnum", "1\n");
    put(tree, "devnum", "%u\n", address);
    put(tree, "speed", "%d\n", kind->high_speed ? 480 : 12);
    put(tree, "bConfigurationValue", "1\n");
    put(tree, "bcdDevice", "0100\n");
    put(tree, "idVendor", "%04x\n", kind->vendor_id);
    put(tree, "idProduct", "%04x\n", kind->product_id);
    put(tree, "manufacturer", "%s\n", kind->manufacturer);
    put(tree, "product", "%s\n", kind->product);
    put(tree, "serial", "%s\n", plug->serial);
    put_bytes(tree, "descriptors", descriptors, descriptors_for_sysfs(kind, descriptors));
    link_between(tree, tree->here, "subsystem", "sys/bus/usb");
}

static void describe_interface(struct tree *tree, const struct usb_plug *plug)
{
    descend(tree, "/1-%u:1.0", plug->port);
    put(tree, "uevent", "DEVTYPE=usb_interface\n");
    put(tree, "bInterfaceNumber", "00\n");
    put(tree, "interface", "%s\n", plug->kind->interface);
    link_between(tree, tree->here, "subsystem", "sys/bus/usb");
}

static void describe_hidraw(struct tree *tree, const struct usb_plug *plug)
{
    const struct probe_kind *kind = plug->kind;
    unsigned address = usb_address(plug);
    descend(tree, "/0003:%04X:%04X.%04X", kind->vendor_id, kind->product_id, address);
    put(tree, "uevent", "HID_ID=0003:%08X:%08X\nHID_NAME=%s %s\nHID_UNIQ=%s\n", kind->vendor_id,
        kind->product_id, kind->manufacturer, kind->product, plug->serial);
    put_bytes(tree, "report_descriptor", hid_report_descriptor, sizeof hid_report_descriptor);
    link_between(tree, tree->here, "subsystem", "sys/bus/hid");
    struct tree hid = *tree;
    descend(tree, "/hidraw");
    descend(tree, "/hidraw%u", address);
    put(tree, "uevent", "MAJOR=%d\nMINOR=%u\nDEVNAME=hidraw%u\n", HIDRAW_MAJOR, address, address);
    link_between(tree, tree->here, "subsystem", "sys/class/hidraw");
    link_between(tree, tree->here, "device", hid.here);
}

static struct tree device_tree(const struct usb_plug *plug)
{
    struct tree tree = {.root = plug->folder};
    snprintf(tree.here, sizeof tree.here, "sys/devices/1-%u", plug->port);
    return tree;
}

bool sysfs_reserve(struct usb_plug *plug, struct sim_error *err)
{
    static const char *const shared[] = {"",
                                         USB_SOCKET_FOLDER,
                                         "sys",
                                         "sys/devices",
                                         "sys/bus",
                                         "sys/bus/usb",
                                         "sys/bus/usb/devices",
                                         "sys/bus/hid",
                                         "sys/class",
                                         "sys/class/hidraw",
                                         "sys/dev",
                                         "sys/dev/char"};
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (mkdir(path_of(&(struct tree){.root = plug->folder}, shared[i], path), 0777) != 0 &&
            errno != EEXIST)
            return sim_fail(err, "cannot make folders in %s: %s", plug->folder, strerror(errno));
    unsigned last = plug->port ? plug->port : MOST_USB_PORTS;
    for (plug->port += !plug->port; plug->port <= last; plug->port++) {
        struct tree tree = device_tree(plug);
        if (mkdir(path_of(&tree, "", path), 0777) == 0)
            return true;
    }
    plug->port = last;
    return sim_fail(err, "USB port %u in %s is taken; give another --usb-port or --usb-dir", last,
                    plug->folder);
}

bool sysfs_publish(const struct usb_plug *plug, struct sim_error *err)
{
    char links[COUNT_OF(link_folders)][NAME_BYTES];
    struct tree tree = device_tree(plug);
    name_links(plug, links);
    describe_device(&tree, plug);
    describe_interface(&tree, plug);
    if (plug->kind->hid) {
        describe_hidraw(&tree, plug);
        link_between(&tree, link_folders[1], links[1], tree.here);
        link_between(&tree, link_folders[2], links[2], tree.here);
    }
    struct tree device = device_tree(plug);
    link_between(&tree, link_folders[0], links[0], device.here);
    return !tree.error ||
           sim_fail(err, "cannot describe the probe in %s: %s", plug->folder, strerror(tree.error));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void sysfs_remove(const struct usb_plug *plug)
{
    char links[COUNT_OF(link_folders)][NAME_BYTES], path[PATH_MAX];
    name_links(plug, links);
    for (size_t i = 0; i < COUNT_OF(link_folders); i++) {
        snprintf(path, sizeof path, "%s/%s/%s", plug->folder, link_folders[i], links[i]);
        unlink(path);
    }
    struct tree tree = device_tree(plug);
    nftw(path_of(&tree, "", path), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
