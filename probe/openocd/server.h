/* server.h: starting an OpenOCD of our own. */
#pragma once
#include "base/os/process.h"
#include "base/os/socket.h"
#include "probe/traffic.h"

/* Runs OpenOCD with these config files (ended by NULL), on a free Tcl port and with no other, and waits until
 * it serves. The caller ends the process. */
struct pp_process *pp_openocd_start(const char *const *files, struct pp_endpoint *endpoint, pp_error *err);

/* Names a server by its files, the same from any folder: a probe's lock and its notes go by that. */
void pp_openocd_name_files(const char *const *files, struct pp_buffer *identity);

/* If the server has ended, replaces `err` with the reason from its log. */
void pp_openocd_explain_exit(struct pp_process *server, pp_error *err);

/* Passes on its own remarks so far, without what scripts have printed or its debug lines, which show data. */
void pp_openocd_copy_log(struct pp_process *server, struct pp_traffic *traffic);
