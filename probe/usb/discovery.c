#include "probe/usb/discovery.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"
#include "base/os/usb_names.h"
#include "base/text.h"
#include "probe/usb/usb.h"

enum {
    SEGGER = 0x1366,
    ST = 0x0483,
    WCH = 0x1A86,
    WCH_LINK_FOR_ARM = 0x8012, /* It has the same names in its RISC-V mode. */
    LEAST_PACKET_BYTES = 8,
    OLD_STLINK_SERIAL_BYTES = 12,
};

/* With V1 and the V3 boot loaders, so that the driver can say what is wrong with those. */
static const uint16_t stlink_products[] = {0x3744, 0x3748, 0x374B, 0x374D, 0x374E, 0x374F,
                                           0x3752, 0x3753, 0x3754, 0x3755, 0x3757};

/* A device under examination. It is opened only if it may be a probe. */
struct candidate {
    libusb_device *device;
    libusb_device_handle *handle;
    struct libusb_device_descriptor descriptor;
    struct libusb_config_descriptor *configuration;
    struct pp_usb_probe probe;
};

const char *pp_usb_kind_name(enum pp_usb_kind kind)
{
    return kind == PP_USB_JLINK ? "jlink" : kind == PP_USB_STLINK ? "stlink" : "cmsis-dap";
}

void pp_usb_format_path(char path[PP_USB_PATH_SIZE], uint8_t bus, const uint8_t *ports, size_t count)
{
    size_t length = (size_t)snprintf(path, PP_USB_PATH_SIZE, "%u", bus);
    for (size_t i = 0; i < count && length < PP_USB_PATH_SIZE; i++)
        length += (size_t)snprintf(path + length, PP_USB_PATH_SIZE - length, "%c%u", i ? '.' : '-', ports[i]);
}

static bool open_candidate(struct candidate *candidate)
{
    if (!candidate->handle && !candidate->probe.forbidden)
        candidate->probe.forbidden =
            libusb_open(candidate->device, &candidate->handle) == LIBUSB_ERROR_ACCESS;
    return candidate->handle;
}

/* Asks the device only for what the system has not noted, so that other people's devices are left alone. */
static void complete_name(struct candidate *candidate, uint8_t index, char *text, size_t size)
{
    unsigned char name[128];
    if (!text[0] && index && open_candidate(candidate) &&
        libusb_get_string_descriptor_ascii(candidate->handle, index, name, sizeof name) > 0)
        pp_text_printable(text, size, (const char *)name);
}

/* Early ST-Links put twelve raw bytes where there should be text. Other tools show them in hexadecimal. */
static void mend_stlink_serial(struct candidate *candidate)
{
    enum {
        US_ENGLISH = 0x0409,
        DESCRIPTOR_BYTES = 2 + 2 * OLD_STLINK_SERIAL_BYTES
    };
    unsigned char raw[64];
    if (!candidate->descriptor.iSerialNumber || !open_candidate(candidate) ||
        libusb_get_string_descriptor(candidate->handle, candidate->descriptor.iSerialNumber, US_ENGLISH, raw,
                                     sizeof raw) != DESCRIPTOR_BYTES)
        return;
    for (size_t i = 0; i < OLD_STLINK_SERIAL_BYTES; i++)
        snprintf(candidate->probe.serial + 2 * i, 3, "%02X", raw[2 + 2 * i]);
}

/* False unless the interface is a HID, or has bulk endpoints both ways. */
static bool describe_interface(const struct libusb_interface_descriptor *setting,
                               struct pp_usb_interface *found)
{
    *found = (struct pp_usb_interface){setting->bInterfaceNumber,
                                       .hid = setting->bInterfaceClass == LIBUSB_CLASS_HID};
    for (size_t i = 0; i < setting->bNumEndpoints; i++) {
        const struct libusb_endpoint_descriptor *endpoint = &setting->endpoint[i];
        uint8_t address = endpoint->bEndpointAddress;
        if (!found->hid && (endpoint->bmAttributes & LIBUSB_TRANSFER_TYPE_MASK) != LIBUSB_TRANSFER_TYPE_BULK)
            continue;
        if (!(address & LIBUSB_ENDPOINT_IN)) {
            found->out = found->out ? found->out : address;
        } else if (!found->in) {
            found->in = address;
            found->packet_bytes = endpoint->wMaxPacketSize & 0x7FF;
        } else if (!found->trace) {
            found->trace = address;
        }
    }
    return found->packet_bytes >= LEAST_PACKET_BYTES && (found->hid || found->out);
}

static bool names_cmsis_dap(const char *name)
{
    return strstr(name, "CMSIS-DAP") || strstr(name, "CMSIS_DAP");
}

/* How surely this is the CMSIS-DAP interface, with bulk before HID; 0 if it is not. Some probes have the name
 * only in their product string, and some use class 0. */
static int rank_cmsis_dap(struct candidate *candidate, const struct libusb_interface_descriptor *setting)
{
    uint8_t class = setting->bInterfaceClass;
    if (class != LIBUSB_CLASS_HID && class != LIBUSB_CLASS_VENDOR_SPEC && class != LIBUSB_CLASS_PER_INTERFACE)
        return 0;
    char name[64];
    pp_usb_interface_name(candidate->probe.path, candidate->configuration->bConfigurationValue,
                          setting->bInterfaceNumber, name, sizeof name);
    complete_name(candidate, setting->iInterface, name, sizeof name);
    if (names_cmsis_dap(name))
        return class == LIBUSB_CLASS_HID ? 3 : 4;
    complete_name(candidate, candidate->descriptor.iProduct, candidate->probe.product,
                  sizeof candidate->probe.product);
    bool known = candidate->probe.vendor_id == WCH && candidate->probe.product_id == WCH_LINK_FOR_ARM;
    if (!known && !names_cmsis_dap(candidate->probe.product))
        return 0;
    /* An unnamed vendor interface beside a HID is more likely the maker's own protocol. */
    return class == LIBUSB_CLASS_HID ? 2 : setting->bInterfaceSubClass == 0;
}

static int rank_interface(struct candidate *candidate, const struct libusb_interface_descriptor *setting)
{
    switch (candidate->probe.kind) {
    case PP_USB_CMSIS_DAP:
        return rank_cmsis_dap(candidate, setting);
    case PP_USB_JLINK:
        return setting->bInterfaceClass == LIBUSB_CLASS_VENDOR_SPEC &&
               setting->bInterfaceSubClass == LIBUSB_CLASS_VENDOR_SPEC;
    default:
        return setting->bInterfaceNumber == 0;
    }
}

static bool is_stlink(const struct libusb_device_descriptor *descriptor)
{
    for (size_t i = 0; i < PP_COUNT(stlink_products); i++)
        if (descriptor->idVendor == ST && descriptor->idProduct == stlink_products[i])
            return true;
    return false;
}

static bool is_kind(struct candidate *candidate, enum pp_usb_kind kind)
{
    if ((kind == PP_USB_JLINK && candidate->descriptor.idVendor != SEGGER) ||
        (kind == PP_USB_STLINK) != is_stlink(&candidate->descriptor))
        return false;
    int best = 0;
    candidate->probe.kind = kind;
    for (size_t i = 0; i < candidate->configuration->bNumInterfaces; i++) {
        const struct libusb_interface *interface = &candidate->configuration->interface[i];
        struct pp_usb_interface found;
        int rank = interface->num_altsetting && describe_interface(interface->altsetting, &found)
                       ? rank_interface(candidate, interface->altsetting)
                       : 0;
        if (rank > best) {
            best = rank;
            candidate->probe.interface = found;
        }
    }
    return best;
}

static void read_names(struct candidate *candidate)
{
    struct pp_usb_probe *probe = &candidate->probe;
    open_candidate(candidate);
    pp_usb_name(probe->path, "serial", probe->serial, sizeof probe->serial);
    complete_name(candidate, candidate->descriptor.iProduct, probe->product, sizeof probe->product);
    complete_name(candidate, candidate->descriptor.iSerialNumber, probe->serial, sizeof probe->serial);
    if (probe->kind == PP_USB_STLINK)
        mend_stlink_serial(candidate);
    if (!probe->product[0])
        snprintf(probe->product, sizeof probe->product, "%s",
                 probe->kind == PP_USB_JLINK    ? "J-Link"
                 : probe->kind == PP_USB_STLINK ? "ST-Link"
                                                : "CMSIS-DAP");
}

static void examine(libusb_device *device, struct pp_usb_probe *probes, size_t *count)
{
    struct candidate candidate = {.device = device};
    struct pp_usb_probe *probe = &candidate.probe;
    if (libusb_get_device_descriptor(device, &candidate.descriptor) != LIBUSB_SUCCESS ||
        libusb_get_config_descriptor(device, 0, &candidate.configuration) != LIBUSB_SUCCESS)
        return;
    probe->vendor_id = candidate.descriptor.idVendor;
    probe->product_id = candidate.descriptor.idProduct;
    probe->release = candidate.descriptor.bcdDevice;
    probe->high_speed = libusb_get_device_speed(device) >= LIBUSB_SPEED_HIGH;
    pp_usb_device_path(device, probe->path);
    pp_usb_name(probe->path, "product", probe->product, sizeof probe->product);
    for (enum pp_usb_kind kind = PP_USB_JLINK; kind <= PP_USB_STLINK && *count < PP_MOST_USB_PROBES; kind++) {
        if (is_kind(&candidate, kind)) {
            read_names(&candidate);
            probes[(*count)++] = *probe;
        }
    }
    if (candidate.handle)
        libusb_close(candidate.handle);
    libusb_free_config_descriptor(candidate.configuration);
}

static int compare_places(const void *left, const void *right)
{
    const struct pp_usb_probe *a = left;
    const struct pp_usb_probe *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (int)a->kind - (int)b->kind;
}

size_t pp_usb_find_probes(struct pp_usb_probe probes[PP_MOST_USB_PROBES])
{
    libusb_context *context;
    libusb_device **devices;
    size_t count = 0;
    const char *use = pp_environment("PROBEPROF_USB");
    if ((use && strcasecmp(use, "off") == 0) || libusb_init(&context) != LIBUSB_SUCCESS)
        return 0;
    if (libusb_get_device_list(context, &devices) >= 0) {
        for (libusb_device **device = devices; *device; device++)
            examine(*device, probes, &count);
        libusb_free_device_list(devices, 1);
    }
    libusb_exit(context);
    qsort(probes, count, sizeof *probes, compare_places);
    return count;
}
