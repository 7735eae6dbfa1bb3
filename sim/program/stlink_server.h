/* stlink_server.h: the TCP protocol of ST's stlink-server, with one probe behind it. */
#pragma once
#include "sim/probe/stlink.h"

enum {
    SERVER_HEADER_BYTES = 32,
    SERVER_MAX_MESSAGE = SERVER_HEADER_BYTES + STLINK_MAX_DATA
};

/* The length of the request that starts with these bytes, as far as they tell. 0 if it is malformed. */
size_t stlink_server_request_size(const uint8_t *request, size_t received);
/* Returns the length of the reply. A probe command moves the board's time on to when that is due. */
size_t stlink_server_answer(struct stlink *stlink, uint64_t latency_ns, const uint8_t *request,
                            uint8_t *reply);
