/* hid.c: CMSIS-DAP v1. Each packet is one padded report, and the system queues the replies. */
#include <hidapi.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/usb_names.h"
#include "probe/cmsis_dap/transport.h"
#include "probe/usb/usb.h"

enum {
    LEAST_REPORT_BYTES = 64,
    MOST_LEFTOVERS = 300,
};

struct hid {
    struct pp_dap_transport transport;
    hid_device *device;
};

static hid_device *device_of(struct pp_dap_transport *transport)
{
    return ((struct hid *)transport)->device;
}

static bool send_command(struct pp_dap_transport *transport, const uint8_t *command, size_t size,
                         pp_error *err)
{
    uint8_t report[1 + PP_DAP_MOST_PACKET_BYTES] = {0}; /* After its number, which is 0. */
    memcpy(report + 1, command, size);
    return hid_write(device_of(transport), report, 1 + transport->packet_bytes) >= 0 ||
           pp_usb_fail(&transport->probe, LIBUSB_ERROR_NO_DEVICE, err);
}

static bool receive_reply(struct pp_dap_transport *transport, uint8_t *reply, size_t *size, pp_error *err)
{
    int got = hid_read_timeout(device_of(transport), reply, transport->packet_bytes, PP_USB_TIMEOUT_MS);
    if (got <= 0)
        return pp_usb_fail(&transport->probe, got ? LIBUSB_ERROR_NO_DEVICE : LIBUSB_ERROR_TIMEOUT, err);
    *size = (size_t)got;
    return true;
}

static void flush(struct pp_dap_transport *transport)
{
    uint8_t report[PP_DAP_MOST_PACKET_BYTES];
    for (int i = 0; i < MOST_LEFTOVERS; i++)
        if (hid_read_timeout(device_of(transport), report, sizeof report, 20) <= 0)
            break;
}

static void close_hid(struct pp_dap_transport *transport)
{
    if (device_of(transport))
        hid_close(device_of(transport));
    hid_exit();
    free(transport);
}

static bool open_node(struct hid *hid, pp_error *err)
{
    const struct pp_usb_probe *probe = &hid->transport.probe;
    struct hid_device_info *nodes = hid_enumerate(probe->vendor_id, probe->product_id);
    const struct hid_device_info *node = nodes;
    while (node && !((node->interface_number == probe->interface.number || node->interface_number < 0) &&
                     pp_usb_may_own_hid(probe->path, node->path)))
        node = node->next;
    hid->device = node && !pp_usb_node_is_open(node->path) ? hid_open_path(node->path) : NULL;
    bool forbidden = node && !hid->device && pp_usb_node_is_forbidden(node->path);
    hid_free_enumeration(nodes);
    /* A program that claims the interface through libusb makes its HID node vanish. */
    return hid->device || pp_usb_fail(probe, forbidden ? LIBUSB_ERROR_ACCESS : LIBUSB_ERROR_BUSY, err);
}

struct pp_dap_transport *pp_dap_hid_open(const struct pp_usb_probe *probe, pp_error *err)
{
    static const struct pp_dap_transport_ops operations = {
        .close = close_hid, .send = send_command, .receive = receive_reply, .flush = flush};
    struct hid *hid = calloc(1, sizeof *hid);
    if (!hid) {
        pp_fail_memory(err);
        return NULL;
    }
    /* hidapi does not tell a report's size. The endpoint's is the same: 512 on most of Atmel's probes. */
    size_t report_bytes = PP_MAX(probe->interface.packet_bytes, LEAST_REPORT_BYTES);
    hid->transport =
        (struct pp_dap_transport){&operations, *probe, PP_MIN(report_bytes, PP_DAP_MOST_PACKET_BYTES)};
    if (open_node(hid, err))
        return &hid->transport;
    close_hid(&hid->transport);
    return NULL;
}
