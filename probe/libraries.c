#include "probe/libraries.h"

#include <hidapi.h>
#include <libjaylink/libjaylink.h>
#include <libusb.h>

void pp_probe_name_libraries(struct pp_buffer *text)
{
    const struct libusb_version *usb = libusb_get_version();
    pp_buffer_printf(text, "libusb %u.%u.%u, libjaylink %s, hidapi %s", usb->major, usb->minor, usb->micro,
                     jaylink_version_package_get_string(), hid_version_str());
}
