/* cmsis_dap.h: the inside of a CMSIS-DAP probe (Arm's CMSIS-DAP 2.1, "Commands"). */
#pragma once
#include "sim/probe/usb_probe.h"

enum {
    DAP_OK = 0x00,
    DAP_ERROR = 0xFF
};
enum {
    DAP_PORT_OFF,
    DAP_PORT_SWD,
    DAP_PORT_JTAG
};

struct cmsis_dap {
    struct usb_probe probe;
    struct wire *wire;

    /* The command in hand. It is `broken` once it or its reply has run past the packet. */
    const uint8_t *request;
    size_t request_left, reply_size;
    bool broken;

    unsigned port, idle_clocks, wait_retries, match_retries, turnaround;
    bool always_data_phase;
    uint32_t match_mask;

    unsigned swo_transport, swo_mode;
    uint32_t swo_baud;
    double swo_streamed_ns;
};

/* Take the request's next field, and add one to the reply. */
uint32_t cmsis_dap_take(struct cmsis_dap *dap, unsigned size);
void cmsis_dap_give(struct cmsis_dap *dap, unsigned size, uint32_t value);

void cmsis_dap_transfer(struct cmsis_dap *dap);
void cmsis_dap_transfer_block(struct cmsis_dap *dap);
void cmsis_dap_write_abort(struct cmsis_dap *dap);
void cmsis_dap_swj_sequence(struct cmsis_dap *dap);
void cmsis_dap_swd_sequence(struct cmsis_dap *dap);
void cmsis_dap_jtag_sequence(struct cmsis_dap *dap);
