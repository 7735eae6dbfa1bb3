/* commands.h: CMSIS-DAP commands that move bits on the wire, with several packets in flight. */
#pragma once
#include "probe/adi/swd_engine.h"
#include "probe/cmsis_dap/transport.h"

enum {
    PP_DAP_UNKNOWN_COMMAND = 0xFF
};

struct pp_dap {
    struct pp_dap_transport *transport;
    size_t most_in_flight;
    uint32_t wire_hz; /* 0 until it is set. */
    uint8_t reply[PP_DAP_MOST_PACKET_BYTES];
    size_t reply_size;
};

bool pp_dap_send(struct pp_dap *dap, const uint8_t *command, size_t size, pp_error *err);

/* Fills in `reply`, which must answer that command and have `least_size` bytes. After a failure of this or
 * of pp_dap_send, nothing is in flight. PP_E_UNSUPPORTED if the probe does not know the command. */
bool pp_dap_receive(struct pp_dap *dap, uint8_t code, size_t least_size, pp_error *err);
bool pp_dap_ask(struct pp_dap *dap, const uint8_t *command, size_t size, size_t least_size, pp_error *err);

/* For a command whose reply is only a status. PP_E_UNSUPPORTED if the probe refuses. */
bool pp_dap_order(struct pp_dap *dap, const uint8_t *command, size_t size, pp_error *err);

bool pp_dap_fail_malformed(struct pp_dap *dap, pp_error *err);

/* Some firmwares lose or mix up packets that wait in their queue. So after a failure, packets go one at a
 * time. False if they did already. */
bool pp_dap_stop_queueing(struct pp_dap *dap);

/* PP_E_UNSUPPORTED if the probe refuses. The real rate is not reported. */
bool pp_dap_set_clock(struct pp_dap *dap, uint32_t hz, pp_error *err);

/* The longest command or reply that every firmware ends properly. */
size_t pp_dap_room(const struct pp_dap *dap);

struct pp_swd_link pp_dap_swd_link(struct pp_dap *dap);
bool pp_dap_jtag_shift(struct pp_dap *dap, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo, size_t bits,
                       pp_error *err);
