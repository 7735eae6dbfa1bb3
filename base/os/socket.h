/* socket.h: a TCP client with time limits. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

struct pp_endpoint {
    char host[256];
    uint16_t port;
};

/* "HOST:PORT", "[IPV6]:PORT", ":PORT" or "PORT"; the last two mean this computer. */
bool pp_endpoint_parse(const char *text, struct pp_endpoint *endpoint, pp_error *err);

struct pp_socket;

/* On failure the message is only the system's reason, for the caller to put in context. */
struct pp_socket *pp_socket_connect(const struct pp_endpoint *endpoint, uint64_t timeout_ns, pp_error *err);
void pp_socket_close(struct pp_socket *socket);

/* Whether the peer is on this computer. */
bool pp_socket_is_local(const struct pp_socket *socket);

/* False if the connection is gone, or the peer takes nothing for a second. */
bool pp_socket_send(struct pp_socket *socket, const void *data, size_t size);

/* Call it before each wait for a peer that sends one answer in several pieces. Without it, each piece after
 * the first can be held back until TCP's delayed acknowledgement, 40 ms later. */
void pp_socket_acknowledge_at_once(struct pp_socket *socket);

/* Appends what arrives first within the time, which may be nothing. False if the connection is gone. */
bool pp_socket_receive(struct pp_socket *socket, struct pp_buffer *received, uint64_t timeout_ns);
