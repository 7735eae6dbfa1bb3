#include "probe/usb/usb.h"

#include <string.h>

#include "probe/traffic.h"

enum {
    MOST_PORTS = 7,
    MOST_LEFTOVERS = 300, /* More than any probe can have queued. */
};

void pp_usb_device_path(libusb_device *device, char path[PP_USB_PATH_SIZE])
{
    uint8_t ports[MOST_PORTS];
    int count = libusb_get_port_numbers(device, ports, MOST_PORTS);
    pp_usb_format_path(path, libusb_get_bus_number(device), ports, count > 0 ? (size_t)count : 0);
}

static bool fail_on(const struct pp_usb_probe *probe, enum pp_status code, const char *what, const char *hint,
                    pp_error *err)
{
    pp_fail(err, code, "the %s at USB %s %s", probe->product, probe->path, what);
    return pp_hint(err, "%s", hint);
}

bool pp_usb_fail_malformed(const struct pp_usb_probe *probe, pp_error *err)
{
    return fail_on(
        probe, PP_E_PROBE, "sent a short or malformed reply",
        "plug it in again, with a short cable and no hub; if that keeps happening, update its firmware", err);
}

bool pp_usb_fail(const struct pp_usb_probe *probe, int error, pp_error *err)
{
    pp_traffic_note(probe->traffic, "usb: %s", libusb_error_name(error));
    switch (error) {
    case LIBUSB_ERROR_ACCESS:
        pp_fail(err, PP_E_PERMISSION, "no permission to open the %s at USB %s", probe->product, probe->path);
        return pp_hint(err,
                       "add this line to /etc/udev/rules.d/60-probeprof.rules, then plug the probe in again: "
                       "SUBSYSTEM==\"usb|hidraw\", ATTRS{idVendor}==\"%04x\", ATTRS{idProduct}==\"%04x\", "
                       "MODE=\"660\", GROUP=\"plugdev\", TAG+=\"uaccess\"",
                       probe->vendor_id, probe->product_id);
    case LIBUSB_ERROR_BUSY:
        return fail_on(probe, PP_E_BUSY, "is held by another program",
                       "end the debugger, IDE or probeprof that uses it; if that is OpenOCD, share it with "
                       "--probe openocd:HOST:PORT",
                       err);
    case LIBUSB_ERROR_TIMEOUT:
        return fail_on(probe, PP_E_PROBE, "does not answer", "unplug it and plug it in again", err);
    case LIBUSB_ERROR_OVERFLOW:
        return pp_usb_fail_malformed(probe, err);
    case LIBUSB_ERROR_PIPE:
        return fail_on(probe, PP_E_PROBE, "refused a command", "plug it in again, and update its firmware",
                       err);
    case LIBUSB_ERROR_NO_MEM:
        return pp_fail_memory(err);
    default:
        return fail_on(probe, PP_E_PROBE, "was unplugged, or its USB link failed",
                       "check its cable, and plug it in again", err);
    }
}

static int open_by_path(struct pp_usb *usb)
{
    libusb_device **devices;
    if (libusb_get_device_list(usb->context, &devices) < 0)
        return LIBUSB_ERROR_NO_MEM;
    int result = LIBUSB_ERROR_NO_DEVICE;
    for (libusb_device **device = devices; *device && !usb->handle; device++) {
        char path[PP_USB_PATH_SIZE];
        pp_usb_device_path(*device, path);
        if (strcmp(path, usb->probe.path) == 0)
            result = libusb_open(*device, &usb->handle);
    }
    libusb_free_device_list(devices, 1);
    return result;
}

bool pp_usb_open(struct pp_usb *usb, const struct pp_usb_probe *probe, pp_error *err)
{
    *usb = (struct pp_usb){.probe = *probe};
    int result = libusb_init(&usb->context);
    if (result == LIBUSB_SUCCESS)
        result = open_by_path(usb);
    if (result == LIBUSB_SUCCESS)
        result = libusb_claim_interface(usb->handle, probe->interface.number);
    if (result == LIBUSB_SUCCESS)
        return true;
    pp_usb_close(usb);
    return pp_usb_fail(probe, result, err);
}

void pp_usb_close(struct pp_usb *usb)
{
    if (usb->handle) {
        libusb_release_interface(usb->handle, usb->probe.interface.number);
        libusb_close(usb->handle);
    }
    if (usb->context)
        libusb_exit(usb->context);
    usb->handle = NULL;
    usb->context = NULL;
}

static bool move(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size, pp_error *err)
{
    int moved = 0;
    int result = libusb_bulk_transfer(usb->handle, endpoint, bytes, (int)size, &moved, PP_USB_TIMEOUT_MS);
    /* If this process was stopped, the time limit can pass before a finished transfer is looked at. */
    if ((result == LIBUSB_SUCCESS || result == LIBUSB_ERROR_TIMEOUT) && (size_t)moved == size)
        return true;
    if (result == LIBUSB_ERROR_PIPE)
        libusb_clear_halt(usb->handle, endpoint);
    pp_usb_discard(usb, usb->probe.interface.in, 10);
    bool cut_short = result == LIBUSB_SUCCESS || (result == LIBUSB_ERROR_TIMEOUT && moved);
    return cut_short ? pp_usb_fail_malformed(&usb->probe, err) : pp_usb_fail(&usb->probe, result, err);
}

bool pp_usb_write(struct pp_usb *usb, uint8_t endpoint, const uint8_t *bytes, size_t size, pp_error *err)
{
    pp_traffic_bytes(usb->probe.traffic, "usb >", bytes, size, size);
    return move(usb, endpoint, (uint8_t *)bytes, size, err);
}

bool pp_usb_read(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size, pp_error *err)
{
    return move(usb, endpoint, bytes, size, err);
}

bool pp_usb_read_some(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t *size, pp_error *err)
{
    int got = 0;
    int result = libusb_bulk_transfer(usb->handle, endpoint, bytes, (int)*size, &got, PP_USB_TIMEOUT_MS);
    *size = (size_t)got;
    return result == LIBUSB_SUCCESS || (result == LIBUSB_ERROR_TIMEOUT && got) ||
           pp_usb_fail(&usb->probe, result, err);
}

void pp_usb_discard(struct pp_usb *usb, uint8_t endpoint, unsigned patience_ms)
{
    uint8_t bytes[4096];
    for (int count = 0; count < MOST_LEFTOVERS; count++) {
        int got = 0;
        if (libusb_bulk_transfer(usb->handle, endpoint, bytes, sizeof bytes, &got, patience_ms) !=
                LIBUSB_SUCCESS &&
            !got)
            break;
    }
}
