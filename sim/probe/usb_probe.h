/* usb_probe.h: the kinds of USB probe, and what their firmware does with packets. */
#pragma once
#include "sim/probe/stlink.h"

enum {
    PROBE_MAX_REPLY = 2 * RECEIVER_MOST_BYTES
};

/* Each firmware's state starts with this. It is freed with free(). */
struct usb_probe {
    const struct probe_kind *kind;
    struct sim_board *board;
    uint8_t reply[PROBE_MAX_REPLY];
};

struct probe_firmware {
    struct usb_probe *(*make)(const struct probe_kind *kind, struct sim_board *board,
                              struct stlink_version version);
    /* One packet from the command endpoint. Returns the length of the reply, or 0 for none. */
    size_t (*take_packet)(struct usb_probe *probe, const uint8_t *packet, size_t size);
    /* The next packet of the SWO endpoint, or 0 bytes. NULL if no kind has one. */
    size_t (*stream)(struct usb_probe *probe, uint8_t *packet, size_t capacity);
    /* The host has gone, perhaps in the middle of a command. NULL if a command is one packet. */
    void (*abandon)(struct usb_probe *probe);
    uint8_t subclass;  /* and protocol, of its interface */
    bool ends_replies; /* with an empty packet, if the last one is full */
    /* What an earlier program might have left unread. */
    uint8_t stale_reply[12];
    size_t stale_size;
};

struct probe_kind {
    const char *name;
    const struct probe_firmware *firmware;
    uint16_t vendor_id, product_id;
    const char *manufacturer, *product, *interface, *serial;
    uint16_t release; /* bcdDevice, if it matters */
    bool high_speed, hid, has_jtag;
    uint8_t command_endpoint, reply_endpoint, swo_endpoint;
    unsigned packet_count; /* commands that may await their replies; 0 if there is no such rule */
    uint32_t wire_base_hz, most_wire_hz; /* The wire runs at the base divided by a whole number. */
    uint32_t swo_base_hz, most_baud;     /* So does the UART. */
    uint32_t memory_bytes;
    struct stlink_version stlink; /* the usual firmware */
};

extern const struct probe_firmware cmsis_dap_firmware, jlink_firmware, stlink_firmware;

/* NULL if there is none. */
const struct probe_kind *probe_kind_find(const char *name, struct sim_error *err);

static inline unsigned probe_packet_bytes(const struct probe_kind *kind)
{
    return kind->high_speed ? 512 : 64;
}

/* The fastest clock that the probe has, up to `hz`. */
void probe_set_wire_hz(struct usb_probe *probe, uint32_t hz);
/* The nearest rate that the probe's UART has. */
uint32_t probe_nearest_baud(const struct probe_kind *kind, uint32_t baud);
