/* bitbang_server.h: OpenOCD's remote_bitbang protocol, on a guest's JTAG pins. */
#pragma once
#include "sim/support.h"

/* One client's pins. They start as zeros. */
struct bitbang {
    bool tck, trst;
    bool finished; /* It has quit, or sent what is no request. */
};

/* Each byte is a request, with a reply of one byte at most. Returns the length of the replies. The board's
 * time moves on by the clocks, at the wire's rate. */
size_t bitbang_server_answer(struct bitbang *pins, struct sim_board *board, const uint8_t *requests,
                             size_t count, uint8_t *replies);
