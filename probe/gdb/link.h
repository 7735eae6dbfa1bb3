/* link.h: requests and replies on a connection to a GDB server. Every failure here is PP_E_PROBE, and final.
 */
#pragma once
#include "base/os/socket.h"

struct pp_gdb_link {
    struct pp_socket *socket;
    struct pp_traffic *traffic; /* May be NULL. */
    char address[96];           /* For messages. */
    struct pp_buffer request, received, reply;
    bool no_acks; /* Only then may a request be sent before the last one is answered. */
    bool broken;  /* Replies can no longer be matched with requests. */
};

/* `link` must be all zeros, and be closed even after a failure. */
bool pp_gdb_link_open(struct pp_gdb_link *link, const struct pp_endpoint *endpoint, pp_error *err);
void pp_gdb_link_close(struct pp_gdb_link *link);

/* Is tried even on a broken link. */
bool pp_gdb_send(struct pp_gdb_link *link, const char *payload, pp_error *err);

/* The next reply, valid until the next call; NULL on failure. */
const char *pp_gdb_receive(struct pp_gdb_link *link, pp_error *err);

const char *pp_gdb_ask(struct pp_gdb_link *link, pp_error *err, const char *format, ...) PP_PRINTF(3, 4);

/* What `monitor COMMAND` does in GDB. Servers share no way to say that a command failed. */
bool pp_gdb_monitor(struct pp_gdb_link *link, const char *command, pp_error *err);
