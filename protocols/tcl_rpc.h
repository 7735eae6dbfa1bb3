/* tcl_rpc.h: the messages of OpenOCD's Tcl RPC port. Each ends with byte 0x1A. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

enum {
    PP_TCL_END = 0x1A
};

enum pp_tcl_kind {
    PP_TCL_REPLY,
    PP_TCL_TRACE, /* The text is SWO data in hexadecimal. */
    PP_TCL_EVENT, /* The text names a target event, such as "halted". */
    PP_TCL_STATE, /* The text names the target's new state. */
    PP_TCL_RESET, /* A client reset the target. */
};

struct pp_tcl_message {
    enum pp_tcl_kind kind;
    const char *text; /* Points into the input; not ended by a NUL. */
    size_t length;
};

/* Returns how many bytes the first message takes, or 0 if it is not complete yet. */
size_t pp_tcl_split(const char *input, size_t size, struct pp_tcl_message *message);

/* Appends the bytes of a trace message. False if it is not all hexadecimal pairs. */
bool pp_tcl_trace_bytes(const struct pp_tcl_message *message, struct pp_buffer *bytes);

/* Reads `count` numbers such as "0x1f" from a list. Returns the rest, or NULL if they are not all there. */
const char *pp_tcl_numbers(const char *list, uint32_t *numbers, size_t count);

/* Appends `text` as one word that Tcl takes literally, inside braces as well as outside. */
void pp_tcl_quote(struct pp_buffer *script, const char *text);
