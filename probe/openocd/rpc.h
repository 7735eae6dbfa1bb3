/* rpc.h: a connection to OpenOCD's Tcl port, which also carries SWO data and target events. */
#pragma once
#include "base/buffer.h"
#include "base/os/socket.h"

struct pp_probe_options;
struct pp_rpc;

/* Of `options`, which may be NULL, it takes `hurry` and `traffic`. */
struct pp_rpc *pp_rpc_connect(const struct pp_endpoint *endpoint, const struct pp_probe_options *options,
                              pp_error *err);
void pp_rpc_close(struct pp_rpc *rpc);

bool pp_rpc_is_local(const struct pp_rpc *rpc);

/* Makes the named target the one that commands act on, and whose state is watched. */
void pp_rpc_select_target(struct pp_rpc *rpc, const char *name);

/* Waits for a slow reply even at the end of the run, where giving up could leave a core halted. */
void pp_rpc_never_hurry(struct pp_rpc *rpc);

/* Asks for word of halts and resets. It does not say which core it is about, so with several it is no news.
 */
bool pp_rpc_watch(struct pp_rpc *rpc, bool one_core, pp_error *err);

/* From now OpenOCD polls its targets at each of our calls, and not between them, so that no reset of the
 * selected one passes unseen. Does nothing if the user has turned polling off. OpenOCD must have a target. */
bool pp_rpc_hold_poll(struct pp_rpc *rpc, pp_error *err);

/* Runs a script, with `$target` set to the selected target, and returns its result, which lives until the
 * next call. NULL on failure: PP_E_TARGET with OpenOCD's words if the script failed, else PP_E_PROBE. */
const char *pp_rpc_call(struct pp_rpc *rpc, pp_error *err, const char *format, ...) PP_PRINTF(3, 4);

/* The last number in a script's result, such as "adapter speed: 1000 kHz"; `fallback` if there is none. */
uint32_t pp_rpc_ask_number(struct pp_rpc *rpc, const char *script, uint32_t fallback);

/* Receives notifications for this long. OpenOCD freezes if they are not read. */
bool pp_rpc_wait(struct pp_rpc *rpc, uint64_t ns, pp_error *err);

/* Moves the SWO bytes received so far to `bytes`. */
void pp_rpc_take_trace(struct pp_rpc *rpc, struct pp_buffer *bytes, bool *overran);

/* The enum pp_probe_news bits since the last call. */
unsigned pp_rpc_take_news(struct pp_rpc *rpc);
