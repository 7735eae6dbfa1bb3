/* sysfs.h: a probe's entries in the folder that umockdev shows as /sys. Boards may share the folder. */
#pragma once
#include "sim/probe/usb_probe.h"

enum {
    MOST_USB_PORTS = 100
};

struct usb_plug {
    const struct probe_kind *kind; /* NULL for no USB probe */
    const char *folder, *serial;
    unsigned port; /* on the root hub of bus 1 */
    struct stlink_version stlink;
    bool unpaced;
};

static inline unsigned usb_address(const struct usb_plug *plug)
{
    return plug->port + 1;
}

/* Take the plug's port, or if that is 0 the first free one. */
bool sysfs_reserve(struct usb_plug *plug, struct sim_error *err);
/* Make the probe visible. */
bool sysfs_publish(const struct usb_plug *plug, struct sim_error *err);
/* Undo both. */
void sysfs_remove(const struct usb_plug *plug);
