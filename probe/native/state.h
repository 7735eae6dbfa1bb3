/* state.h: what native.c and tuning.c share. Their steps write an error to `failure`. */
#pragma once
#include "probe/adi/access_port.h"
#include "probe/native/swo_pump.h"
#include "probe/native/wire_clock.h"

enum {
    PP_NATIVE_MOST_PORTS = 16
};

struct pp_known_port {
    uint32_t target_select;
    struct pp_memory_port memory;
};

struct pp_native {
    struct pp_probe probe;
    struct pp_adapter *adapter;
    struct pp_debug_port debug_port;
    bool port_is_named;
    struct pp_access_port named_port;
    struct pp_known_port
        ports[PP_NATIVE_MOST_PORTS]; /* None until the named one, or else a Cortex-M's, is found. */
    size_t port_count, port;
    struct pp_wire_clock clock;
    struct pp_swo_pump swo;
    double word_ns; /* What a word of the last read took. */
    unsigned told_power_losses, probe_failures;
    pp_error failure;
};
