/* tpiu.h: capturing SWO through one of OpenOCD's tpiu objects. */
#pragma once
#include "probe/openocd/rpc.h"
#include "probe/probe.h"

struct pp_openocd_tpiu {
    struct pp_buffer name; /* Quoted; empty if there is none to use. */
    bool shared;           /* Someone else enabled it, and we only listen. */
    uint32_t shared_baud;
    bool capturing;
};

/* Finds or makes the object, and fills the SWO fields of `info`. Fails only if OpenOCD is gone. */
bool pp_openocd_tpiu_find(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, const char *adapter,
                          struct pp_probe_info *info, pp_error *err);

bool pp_openocd_tpiu_start(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, uint32_t *baud, uint32_t divider,
                           pp_error *err);

/* Also ends a capture that a killed run left, and gives the object its earlier settings back. */
bool pp_openocd_tpiu_stop(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, pp_error *err);
