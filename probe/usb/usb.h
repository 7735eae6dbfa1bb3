/* usb.h: a probe's claimed USB interface, and the words for what goes wrong with it.
 *
 * A device is never reset: some probes would cut their board's power. */
#pragma once
#include <libusb.h>

#include "base/error.h"
#include "probe/usb/discovery.h"

enum {
    PP_USB_TIMEOUT_MS = 1500
};

struct pp_usb {
    struct pp_usb_probe probe;
    libusb_context *context;
    libusb_device_handle *handle;
};

/* PP_E_PERMISSION without a udev rule, and PP_E_BUSY if another program has the probe. */
bool pp_usb_open(struct pp_usb *usb, const struct pp_usb_probe *probe, pp_error *err);

/* Harmless after a failed pp_usb_open, and on zeros. */
void pp_usb_close(struct pp_usb *usb);

bool pp_usb_write(struct pp_usb *usb, uint8_t endpoint, const uint8_t *bytes, size_t size, pp_error *err);

/* Fewer bytes than `size`, or more, is a malformed reply. */
bool pp_usb_read(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size, pp_error *err);

/* For a stream, whose bytes may come in other portions than were asked for. Sets `*size` to what came. */
bool pp_usb_read_some(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t *size, pp_error *err);

/* Throws away what an endpoint still has to say, as after a killed run. */
void pp_usb_discard(struct pp_usb *usb, uint8_t endpoint, unsigned patience_ms);

/* Explains a libusb_error. Returns false. */
bool pp_usb_fail(const struct pp_usb_probe *probe, int error, pp_error *err);
bool pp_usb_fail_malformed(const struct pp_usb_probe *probe, pp_error *err);

void pp_usb_device_path(libusb_device *device, char path[PP_USB_PATH_SIZE]);
