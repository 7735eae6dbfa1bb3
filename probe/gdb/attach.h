/* attach.h: greeting a GDB server, and undoing the halt with which most of them greet a client. */
#pragma once
#include "probe/gdb/memory.h"

struct pp_gdb_attachment {
    const char *server_name;
    uint64_t halt_ns; /* An upper bound; 0 if the core was not halted. */
};

/* Leaves the core running, and the link as fast as the server safely allows. After a failure, the server has
 * been told to let the core run, and the link is only fit to be closed. */
bool pp_gdb_attach(struct pp_gdb_memory *memory, const struct pp_endpoint *endpoint,
                   struct pp_gdb_attachment *attachment, pp_error *err);
