/* server.h: starting an OpenOCD of our own. */
#pragma once
#include "base/os/process.h"
#include "base/os/socket.h"

/* Runs OpenOCD with these config files (ended by NULL), on a free Tcl port and with no other, and waits until
 * it serves. The caller ends the process. */
struct pp_process *pp_openocd_start(const char *const *files, struct pp_endpoint *endpoint, pp_error *err);

/* If the server has ended, replaces `err` with the reason from its log. */
void pp_openocd_explain_exit(struct pp_process *server, pp_error *err);
