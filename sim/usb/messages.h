/* messages.h: what the preload library and the board say to each other, on a Unix packet socket. */
#pragma once
#include <stdint.h>

/* Each board listens at USB_DIR/probes/N, where N is its USB address and the number of its hidraw node. */
#define USB_SOCKET_FOLDER "probes"

enum {
    USB_MOST_TRANSFER_BYTES = 128 * 1024,
    USB_SETUP_BYTES = 8,
    HIDRAW_MAJOR = 240
};

/* A connection starts with one of the first four, which is answered at once. After MESSAGE_OPEN_HIDRAW it
 * carries bare reports. A claim or a release has a connection to itself. */
enum usb_message_kind {
    MESSAGE_OPEN,
    MESSAGE_OPEN_HIDRAW,
    MESSAGE_CLAIM,
    MESSAGE_RELEASE,
    MESSAGE_SUBMIT,
    MESSAGE_DISCARD
};

/* Any data follows. The board answers with the same structure. */
struct usb_message {
    uint32_t kind, endpoint, length;
    int32_t error;      /* an errno value, or 0 */
    uint64_t handle;    /* given at opening, and named in a claim or a release */
    void *urb;          /* the host's, handed back as it is */
    uint64_t sent_ns;   /* on the monotonic clock */
    double modelled_ns; /* of this completion, or of the last that the host has reaped */
};

/* A vendor-defined input and output report of 64 bytes. */
static const uint8_t hid_report_descriptor[] = {0x06, 0x00, 0xFF, 0x09, 0x01, 0xA1, 0x01, 0x15, 0x00,
                                                0x26, 0xFF, 0x00, 0x75, 0x08, 0x95, 0x40, 0x09, 0x01,
                                                0x81, 0x02, 0x95, 0x40, 0x09, 0x01, 0x91, 0x02, 0xC0};
