/* ports.h: where an OpenOCD listens, for this program and for others beside it. */
#pragma once
#include "base/os/process.h"
#include "base/os/socket.h"

struct pp_openocd_ports {
    struct pp_endpoint tcl;
    uint16_t gdb, telnet; /* 0 if closed or unknown. */
};

/* As pp_openocd_start, with all three ports open, on free numbers. */
struct pp_process *pp_openocd_start_shared(const char *const *files, struct pp_openocd_ports *ports,
                                           pp_error *err);

/* `address` is as for pp_openocd_open. */
bool pp_openocd_locate(const char *address, struct pp_endpoint *endpoint, pp_error *err);

/* Whether anything accepts a connection where a NULL `address` leads. */
bool pp_openocd_listens(void);

/* Asks one that is running. */
bool pp_openocd_ask_ports(const char *address, struct pp_openocd_ports *ports, pp_error *err);
