/* access_port.h: finds and describes the access ports behind a debug port. It only reads their registers. */
#pragma once
#include "probe/adi/debug_port.h"

struct pp_memory_port {
    struct pp_mem_ap ap;
    uint32_t id;        /* IDR */
    uint32_t rom_table; /* 0 if it has none. */
    bool has_core;      /* A Cortex-M is known to be behind it. */
};

/* The first port with a Cortex-M behind it. PP_E_UNSUPPORTED if there is none, or the chip is locked. */
bool pp_access_port_find(struct pp_debug_port *port, struct pp_memory_port *found, pp_error *err);

/* PP_E_UNSUPPORTED if that is no memory port, or is out of the probe's reach. */
bool pp_access_port_open(struct pp_debug_port *port, uint32_t number, struct pp_memory_port *opened,
                         pp_error *err);
