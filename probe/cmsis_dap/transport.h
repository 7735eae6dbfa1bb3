/* transport.h: carries CMSIS-DAP packets, over bulk endpoints (v2) or HID reports (v1). */
#pragma once
#include "base/buffer.h"
#include "probe/usb/discovery.h"

enum {
    PP_DAP_MOST_PACKET_BYTES = 1024,
    PP_DAP_MOST_IN_FLIGHT = 16,
    PP_DAP_STREAM_BYTES = 32768, /* What the host's queued transfers hold of SWO. */
};

struct pp_dap_transport;

struct pp_dap_transport_ops {
    void (*close)(struct pp_dap_transport *transport);

    /* Does not wait for the reply. */
    bool (*send)(struct pp_dap_transport *transport, const uint8_t *command, size_t size, pp_error *err);

    /* The reply to the oldest command, into room for `packet_bytes`. It may be padded. */
    bool (*receive)(struct pp_dap_transport *transport, uint8_t *reply, size_t *size, pp_error *err);

    /* Forgets the commands in flight, and throws away their replies. */
    void (*flush)(struct pp_dap_transport *transport);

    /* The SWO endpoint, where the probe's interface has one. */
    bool (*start_stream)(struct pp_dap_transport *transport, pp_error *err);
    bool (*read_stream)(struct pp_dap_transport *transport, struct pp_buffer *bytes, pp_error *err);
    void (*stop_stream)(struct pp_dap_transport *transport);
};

struct pp_dap_transport {
    const struct pp_dap_transport_ops *ops;
    struct pp_usb_probe probe;
    size_t packet_bytes; /* A guess, until its user sets what the probe says. */
};

struct pp_dap_transport *pp_dap_bulk_open(const struct pp_usb_probe *probe, pp_error *err);
struct pp_dap_transport *pp_dap_hid_open(const struct pp_usb_probe *probe, pp_error *err);
