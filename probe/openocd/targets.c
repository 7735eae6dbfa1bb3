#include "probe/openocd/targets.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "probe/adi/registers.h"
#include "protocols/tcl_rpc.h"

#define INSTANCE_BITS UINT32_C(0xF0000000)

/* A line for each target: whether it is a core, whether it is examined, its port, its name. Without -ap-num
 * OpenOCD takes the first memory port, which is nearly always number 0. */
static const char list_script[] =
    "join [lmap each [target names] {\n"
    "  set type [$each cget -type]\n"
    "  if {$type ni {cortex_m hla_target mem_ap}} continue\n"
    "  if {[catch {format 0x%x [$each cget -ap-num]} port] || [string length $port] > 10} {set port 0x0}\n"
    "  if {$type eq {mem_ap}} {set core 0x0} else {set core 0x1}\n"
    "  if {[$each was_examined]} {set examined 0x1} else {set examined 0x0}\n"
    "  format {%s %s %s %s} $core $examined $port $each\n"
    "}] \\n";

static uint32_t ask_debug_port(struct pp_rpc *rpc, const char *command, uint32_t argument)
{
    char script[64];
    snprintf(script, sizeof script, "[$target cget -dap] %s %" PRIu32, command, argument);
    return pp_rpc_ask_number(rpc, script, 0);
}

/* Several debug ports of one chip share a multidrop wire, and differ in their instance. */
static void identify_debug_port(struct pp_openocd_target *target, struct pp_rpc *rpc, bool multidrop)
{
    pp_rpc_select_target(rpc, target->name);
    target->debug_port_id = ask_debug_port(rpc, "dpreg", 0);
    if (DPIDR_VERSION(target->debug_port_id) < 2)
        return;
    target->target_id = ask_debug_port(rpc, "dpreg", DP_TARGETID);
    if (multidrop)
        target->port.target_select =
            (ask_debug_port(rpc, "dpreg", DP_DLPIDR) & INSTANCE_BITS) | (target->target_id & ~INSTANCE_BITS);
}

static void use(struct pp_openocd_targets *targets, struct pp_openocd_target *target, struct pp_rpc *rpc,
                struct pp_probe_info *info)
{
    pp_rpc_select_target(rpc, target->name);
    if (!target->opened && target->debug_port_id) {
        uint32_t base = ask_debug_port(rpc, "baseaddr", target->port.number);
        target->rom_table = BASE_ROM_TABLE(base);
    }
    target->opened = true;
    targets->in_use = (size_t)(target - targets->items);
    info->port = target->port;
    info->debug_port_id = target->debug_port_id;
    info->target_id = target->target_id;
    info->rom_table = target->rom_table;
}

/* A port that cannot be examined now is tried again when it is next selected. */
static bool open_named(struct pp_openocd_targets *targets, struct pp_rpc *rpc, struct pp_access_port port,
                       struct pp_probe_info *info, pp_error *err)
{
    pp_error cause;
    if (pp_openocd_targets_select(targets, rpc, port, info, &cause) || cause.code == PP_E_TARGET)
        return pp_rpc_watch(rpc, false, err);
    pp_pass_on(err, &cause);
    return cause.code == PP_E_UNSUPPORTED &&
           pp_hint(err,
                   "give OpenOCD the chip's file from probeprof's configs/openocd/, which creates a mem_ap "
                   "target on each port that is needed");
}

bool pp_openocd_targets_find(struct pp_openocd_targets *targets, struct pp_rpc *rpc,
                             const struct pp_access_port *named, struct pp_probe_info *info, pp_error *err)
{
    const char *line = pp_rpc_call(rpc, err, "%s", list_script);
    if (!line)
        return false;
    struct pp_openocd_target *chosen = NULL;
    bool chosen_examined = false;
    size_t core_count = 0;
    for (uint32_t fields[3];
         targets->count < PP_COUNT(targets->items) && (line = pp_tcl_numbers(line, fields, 3));) {
        struct pp_openocd_target *target = &targets->items[targets->count++];
        *target = (struct pp_openocd_target){.is_core = fields[0], .port.number = fields[2]};
        line += *line == ' ';
        size_t length = strcspn(line, "\n");
        snprintf(target->name, sizeof target->name, "%.*s", (int)length, line);
        line += length;
        core_count += target->is_core;
        if (target->is_core && (!chosen || (fields[1] && !chosen_examined))) {
            chosen = target;
            chosen_examined = fields[1];
        }
    }
    if (!chosen && !named) {
        pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD has no Cortex-M target");
        return pp_hint(err, "give OpenOCD the chip's config file too, as in: -f target/stm32f1x.cfg; a chip "
                            "of another kind needs --target");
    }

    /* The hla driver has no access to the debug port's registers. */
    const char *adapter = pp_rpc_call(rpc, NULL, "adapter name");
    bool has_debug_port = adapter && strcmp(adapter, "hla") != 0;
    bool multidrop = pp_rpc_ask_number(rpc, "llength [dap names]", 1) > 1;
    for (size_t i = 0; i < targets->count && has_debug_port; i++)
        identify_debug_port(&targets->items[i], rpc, multidrop);
    if (named)
        return open_named(targets, rpc, *named, info, err);
    use(targets, chosen, rpc, info);
    return pp_rpc_hold_poll(rpc, err) && pp_rpc_watch(rpc, core_count == 1, err);
}

/* On any other port OpenOCD would drop the upper bits, and so reach something else. */
static bool check_large_addresses(struct pp_openocd_target *target, struct pp_rpc *rpc, pp_error *err)
{
    if (target->large_addresses)
        return true;
    const char *reply = pp_rpc_call(rpc, err, "[$target cget -dap] apreg %" PRIu32 " %u", target->port.number,
                                    AP_FIRST_REGISTER(target->debug_port_id) + AP_CFG);
    uint32_t features;
    if (!reply)
        return false;
    target->large_addresses = pp_tcl_numbers(reply, &features, 1) && features & CFG_LARGE_ADDRESSES;
    return target->large_addresses ||
           pp_fail(err, PP_E_UNSUPPORTED, "access port %" PRIu32 " has only 32-bit addresses",
                   target->port.number);
}

/* OpenOCD never polls a bare memory port, and so does not notice that the chip has gone. */
static bool examine(struct pp_openocd_target *target, struct pp_rpc *rpc, pp_error *err)
{
    pp_error cause;
    if (!target->is_core && !pp_rpc_call(rpc, &cause, "[$target cget -dap] dpreg %u", DP_CTRL_STAT)) {
        target->opened = false;
        if (cause.code != PP_E_TARGET)
            return pp_pass_on(err, &cause);
        pp_fail(err, PP_E_TARGET, "the debug port does not answer (%s)", cause.message);
        return pp_hint(err, "check the board's power and the probe's wires, and start OpenOCD again");
    }
    target->opened = pp_rpc_call(rpc, err, "if {![$target was_examined]} {$target arp_examine}");
    return target->opened;
}

bool pp_openocd_targets_select(struct pp_openocd_targets *targets, struct pp_rpc *rpc,
                               struct pp_access_port port, struct pp_probe_info *info, pp_error *err)
{
    for (struct pp_openocd_target *target = targets->items; target < targets->items + targets->count;
         target++) {
        bool same_debug_port = !port.target_select || !target->port.target_select ||
                               port.target_select == target->port.target_select;
        if (!same_debug_port || port.number != target->port.number)
            continue;
        bool first_use = !target->opened;
        use(targets, target, rpc, info);
        if (first_use && !examine(target, rpc, err))
            return false;
        if (port.upper_address && !check_large_addresses(target, rpc, err))
            return false;
        info->port.upper_address = port.upper_address;
        return true;
    }
    pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD has no target on access port %" PRIu32, port.number);
    return pp_hint(err, "give OpenOCD a config file that creates one for each core");
}
