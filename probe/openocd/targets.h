/* targets.h: OpenOCD's targets, as the access ports that they stand for. */
#pragma once
#include "probe/openocd/rpc.h"
#include "probe/probe.h"

enum {
    PP_OPENOCD_MOST_TARGETS = 16
};

struct pp_openocd_targets {
    struct pp_openocd_target {
        char name[96];
        struct pp_access_port port;
        bool is_core, opened, large_addresses;
        uint32_t debug_port_id, target_id, rom_table;
    } items[PP_OPENOCD_MOST_TARGETS];
    size_t count, in_use;
};

/* Lists the Cortex-M cores and bare memory ports, and selects the first core that OpenOCD has examined.
 * With `named` (else NULL), that port is selected, and there need be no core. */
bool pp_openocd_targets_find(struct pp_openocd_targets *targets, struct pp_rpc *rpc,
                             const struct pp_access_port *named, struct pp_probe_info *info, pp_error *err);

/* As pp_probe_ops.select_port. */
bool pp_openocd_targets_select(struct pp_openocd_targets *targets, struct pp_rpc *rpc,
                               struct pp_access_port port, struct pp_probe_info *info, pp_error *err);
