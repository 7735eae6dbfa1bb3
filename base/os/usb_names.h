/* usb_names.h: what the system knows of a USB device, which needs no permission to open it.
 *
 * A device's path is its bus and ports, as in "1-4.2". */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* `attribute` is "product" or "serial". The text is safe to print, and "" if there is none. */
void pp_usb_name(const char *path, const char *attribute, char *text, size_t size);
void pp_usb_interface_name(const char *path, unsigned configuration, unsigned interface, char *text,
                           size_t size);

/* False only if this HID node, such as "/dev/hidraw3", is known to belong to another device. */
bool pp_usb_may_own_hid(const char *path, const char *node);

/* Any number of programs can open a HID node, and would then take each other's replies. Sees only the
 * processes that this user may look into. */
bool pp_usb_node_is_open(const char *node);

/* Whether the node is there, and this user may not open it. */
bool pp_usb_node_is_forbidden(const char *node);
