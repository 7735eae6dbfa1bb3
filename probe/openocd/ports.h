/* ports.h: an OpenOCD that other programs use beside this one. */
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

/* Asks one that is running. `address` is as for pp_openocd_open. */
bool pp_openocd_ask_ports(const char *address, struct pp_openocd_ports *ports, pp_error *err);
