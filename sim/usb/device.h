/* device.h: a probe's endpoints: transfers move in packets, and take the bus's time.
 *
 * Everything is timed twice. The board's clock says when the host may see a completion. The modelled clock
 * starts each transfer at the last completion that the host had reaped, so the host's own delays vanish. */
#pragma once
#include "sim/usb/sysfs.h"

struct instant {
    double board_ns, modelled_ns;
};

struct transfer {
    struct transfer *next;
    uint64_t handle; /* of the connection */
    void *urb;
    uint8_t
        endpoint; /* 0 for a control transfer, whose data starts with the request and ends as the answer */
    size_t length, done;
    int error;
    struct instant at; /* of its submission, and then of its completion */
    uint8_t data[];
};

struct usb_device;

struct usb_device *usb_device_new(const struct usb_plug *plug, struct sim_board *board);
/* Every connection must have been forgotten. */
void usb_device_free(struct usb_device *device);

/* Takes over a transfer from sim_allocate(). */
void usb_device_submit(struct usb_device *device, struct transfer *transfer);
void usb_device_discard(struct usb_device *device, uint64_t handle, const void *urb);
/* Drop a connection's transfers. Replies that it never asked for stay in the probe. */
void usb_device_forget(struct usb_device *device, uint64_t handle, bool held_interface);
/* Move SWO bytes into waiting transfers, and follow the faults. */
void usb_device_poll(struct usb_device *device);

/* The oldest completion, or NULL. It stays until usb_device_pop() frees it. */
const struct transfer *usb_device_completed(const struct usb_device *device);
void usb_device_pop(struct usb_device *device);
double usb_device_modelled_ns(const struct usb_device *device);
