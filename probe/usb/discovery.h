/* discovery.h: the debug probes that are plugged in. Looking claims none, and uses no network. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_MOST_USB_PROBES = 32,
    PP_USB_PATH_SIZE = 32,
};

enum pp_usb_kind {
    PP_USB_JLINK,
    PP_USB_CMSIS_DAP,
    PP_USB_STLINK,
};

struct pp_usb_interface {
    uint8_t number;
    bool hid;
    uint8_t out, in, trace; /* Endpoints; `trace` is a second bulk IN, or 0. */
    uint16_t packet_bytes;  /* Of `in`. */
};

struct pp_usb_probe {
    enum pp_usb_kind kind;
    uint16_t vendor_id, product_id;
    uint16_t release;            /* bcdDevice */
    char path[PP_USB_PATH_SIZE]; /* "1-4.2" */
    char product[64], serial[64];
    bool forbidden; /* This user may not open its USB node. */
    bool high_speed;
    struct pp_usb_interface interface;
    struct pp_traffic *traffic; /* Set on opening. May be NULL. */
};

/* Returns their number, in the order of their paths. A device that is two kinds of probe is there twice.
 * A computer without USB has none, and PROBEPROF_USB=off keeps the bus from being looked at. */
size_t pp_usb_find_probes(struct pp_usb_probe probes[PP_MOST_USB_PROBES]);

/* As in --probe. */
const char *pp_usb_kind_name(enum pp_usb_kind kind);

void pp_usb_format_path(char path[PP_USB_PATH_SIZE], uint8_t bus, const uint8_t *ports, size_t count);
