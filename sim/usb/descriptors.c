#include "sim/usb/descriptors.h"

#include <linux/usb/ch9.h>
#include <string.h>

#include "sim/usb/messages.h"

enum {
    STRING_LANGUAGES,
    STRING_MANUFACTURER,
    STRING_PRODUCT,
    STRING_SERIAL,
    STRING_INTERFACE,
    STRING_COUNT
};
enum {
    DT_HID = 0x21,
    DT_HID_REPORT = 0x22
};

static size_t put(uint8_t *to, const uint8_t *descriptor)
{
    memcpy(to, descriptor, descriptor[0]);
    return descriptor[0];
}

static size_t describe_device(const struct probe_kind *kind, uint8_t *bytes)
{
    put(bytes, (const uint8_t[]){USB_DT_DEVICE_SIZE, USB_DT_DEVICE, 0x00, 0x02, 0, 0, 0, 64, 0, 0, 0, 0, 0x00,
                                 0x01, STRING_MANUFACTURER, STRING_PRODUCT, STRING_SERIAL, 1});
    store_le(bytes + 8, 2, kind->vendor_id);
    store_le(bytes + 10, 2, kind->product_id);
    if (kind->release)
        store_le(bytes + 12, 2, kind->release);
    return USB_DT_DEVICE_SIZE;
}

static size_t describe_endpoint(const struct probe_kind *kind, uint8_t address, uint8_t *bytes)
{
    uint8_t type = kind->hid ? USB_ENDPOINT_XFER_INT : USB_ENDPOINT_XFER_BULK;
    put(bytes, (const uint8_t[]){USB_DT_ENDPOINT_SIZE, USB_DT_ENDPOINT, address, type, 0, 0, kind->hid});
    store_le(bytes + 4, 2, probe_packet_bytes(kind));
    return USB_DT_ENDPOINT_SIZE;
}

static size_t describe_configuration(const struct probe_kind *kind, uint8_t *bytes)
{
    uint8_t subclass = kind->firmware->subclass;
    size_t size = put(bytes, (const uint8_t[]){USB_DT_CONFIG_SIZE, USB_DT_CONFIG, 0, 0, 1, 1, 0, 0x80, 50});
    size += put(bytes + size,
                (const uint8_t[]){USB_DT_INTERFACE_SIZE, USB_DT_INTERFACE, 0, 0, kind->swo_endpoint ? 3 : 2,
                                  kind->hid ? USB_CLASS_HID : USB_CLASS_VENDOR_SPEC, subclass, subclass,
                                  STRING_INTERFACE});
    if (kind->hid)
        size += put(bytes + size, (const uint8_t[]){9, DT_HID, 0x11, 0x01, 0, 1, DT_HID_REPORT,
                                                    sizeof hid_report_descriptor, 0});
    size += describe_endpoint(kind, kind->command_endpoint, bytes + size);
    size += describe_endpoint(kind, kind->reply_endpoint, bytes + size);
    if (kind->swo_endpoint)
        size += describe_endpoint(kind, kind->swo_endpoint, bytes + size);
    store_le(bytes + 2, 2, (uint32_t)size);
    return size;
}

static size_t describe_string(const struct probe_kind *kind, const char *serial, unsigned index,
                              uint8_t *bytes)
{
    const char *texts[STRING_COUNT] = {NULL, kind->manufacturer, kind->product, serial, kind->interface};
    if (index == STRING_LANGUAGES)
        return put(bytes, (const uint8_t[]){4, USB_DT_STRING, 0x09, 0x04});
    size_t size = 2;
    for (const char *c = texts[index]; *c; c++, size += 2)
        store_le(bytes + size, 2, (uint8_t)*c);
    store_le(bytes, 2, (uint32_t)size | USB_DT_STRING << 8);
    return size;
}

size_t descriptors_for_sysfs(const struct probe_kind *kind, uint8_t *bytes)
{
    size_t size = describe_device(kind, bytes);
    return size + describe_configuration(kind, bytes + size);
}

bool descriptors_answer(const struct probe_kind *kind, const char *serial, const uint8_t *setup,
                        uint8_t *bytes, size_t *size)
{
    uint8_t index = setup[2], type = setup[3];
    if ((setup[0] & (USB_DIR_IN | USB_TYPE_MASK)) != USB_DIR_IN || setup[1] != USB_REQ_GET_DESCRIPTOR)
        return false;
    if (type == USB_DT_DEVICE)
        *size = describe_device(kind, bytes);
    else if (type == USB_DT_CONFIG)
        *size = describe_configuration(kind, bytes);
    else if (type == USB_DT_STRING && index < STRING_COUNT)
        *size = describe_string(kind, serial, index, bytes);
    else if (type == DT_HID_REPORT && kind->hid)
        memcpy(bytes, hid_report_descriptor, *size = sizeof hid_report_descriptor);
    else
        return false;
    return true;
}
