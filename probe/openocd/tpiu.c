#include "probe/openocd/tpiu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "protocols/tcl_rpc.h"

enum {
    /* OpenOCD empties the probe 4096 bytes at a time, between its other work. At this rate, which is also an
     * ST-Link V2's limit, they last 20 ms. */
    USUAL_BAUD = 2000000,
    /* It asks a CMSIS-DAP probe for one packet at a time, which at full speed is 60 bytes a millisecond. */
    USUAL_CMSIS_DAP_BAUD = 500000,
    BUFFER_BYTES = 4096,
};

/* The object's earlier settings wait in a variable inside OpenOCD, which lives exactly as long as the capture
 * does. So a later run can tell a capture that a killed run left from one that the user started. */
static const char release_script[] =
    "if {[info exists ::probeprof_borrowed($tpiu)]} {\n"
    "  catch {$tpiu disable}\n"
    "  foreach setting $::probeprof_borrowed($tpiu) {catch {$tpiu configure {*}$setting}}\n"
    "  unset ::probeprof_borrowed($tpiu)\n"
    "}";

/* The object's event scripts are set aside: stock ones change pins and clocks, and nothing would undo that.
 */
static const char borrow_script[] = "set earlier [lmap option {-protocol -traceclk -pin-freq -formatter} "
                                    "{list $option [$tpiu cget $option]}]\n"
                                    "set output [$tpiu cget -output]\n"
                                    "if {$output eq {}} {set output external}\n"
                                    "lappend earlier [list -output $output]\n"
                                    "foreach event {pre-enable post-enable pre-disable post-disable} {\n"
                                    "  if {[catch {$tpiu cget -event $event} body] || $body eq {}} continue\n"
                                    "  lappend earlier [list -event $event $body]\n"
                                    "  $tpiu configure -event $event list\n"
                                    "}\n"
                                    "set ::probeprof_borrowed($tpiu) $earlier\n"
                                    "targets $target";

/* A chip with a separate SWO block has an object for that too, listed under `swo names`, named "CHIP.swo". */
static const char choose_script[] =
    "set names [tpiu names]\n"
    "if {$names eq {}} {\n"
    "  if {[catch {$target cget -dap} dap] || $dap eq {}} {set dap [lindex [dap names] 0]}\n"
    "  if {[catch {format %d [$target cget -ap-num]} ap] || $ap < 0} {set ap 0}\n"
    "  tpiu create probeprof.tpiu -dap $dap -ap-num $ap\n"
    "  set names [tpiu names]\n"
    "}\n"
    "lindex [concat [lsearch -all -inline -glob $names *.swo] $names] 0";

static bool set_trace_notifications(struct pp_rpc *rpc, const char *state, pp_error *err)
{
    return pp_rpc_call(rpc, err, "if {[catch {tcl trace %s}]} {tcl_trace %s}", state, state);
}

static bool can_capture(const char *adapter)
{
    static const char *const drivers[] = {"st-link", "hla", "cmsis-dap", "jlink"};
    for (size_t i = 0; i < PP_COUNT(drivers); i++)
        if (strcmp(adapter, drivers[i]) == 0)
            return true;
    return false;
}

static bool give_up(struct pp_probe_info *info, const pp_error *cause, pp_error *err)
{
    if (cause->code != PP_E_TARGET)
        return pp_pass_on(err, cause);
    pp_text_printable(info->swo_obstacle, sizeof info->swo_obstacle, cause->message);
    return true;
}

bool pp_openocd_tpiu_find(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, const char *adapter,
                          struct pp_probe_info *info, pp_error *err)
{
    pp_error cause;
    const char *transport = pp_rpc_call(rpc, &cause, "transport select");
    if (!transport)
        return give_up(info, &cause, err);
    info->uses_jtag = strstr(transport, "jtag");
    if (!can_capture(adapter)) {
        snprintf(info->swo_obstacle, sizeof info->swo_obstacle,
                 "OpenOCD cannot capture SWO with its %.40s driver", adapter);
        return true;
    }
    if (info->uses_jtag) {
        snprintf(info->swo_obstacle, sizeof info->swo_obstacle,
                 "OpenOCD is using JTAG, whose TDO is the SWO pin; select the SWD transport");
        return true;
    }
    const char *name = pp_rpc_call(rpc, &cause, "%s", choose_script);
    if (!name)
        return give_up(info, &cause, err);
    pp_tcl_quote(&tpiu->name, name);

    /* No option says whether the object is enabled, but `configure` fails while it is. */
    const char *use = pp_rpc_call(
        rpc, &cause,
        "set tpiu %s\n"
        "if {[info exists ::probeprof_borrowed($tpiu)] || "
        "![catch {$tpiu configure -formatter [$tpiu cget -formatter]}]} {list free} "
        "elseif {[$tpiu cget -protocol] ne {uart} || [$tpiu cget -output] in {{} external}} {list taken} "
        "else {$tpiu cget -pin-freq}",
        pp_buffer_text(&tpiu->name));
    if (!use)
        return give_up(info, &cause, err);
    tpiu->shared = pp_parse_u32(use, &tpiu->shared_baud) && tpiu->shared_baud > 0;
    if (!tpiu->shared && strcmp(use, "free") != 0) {
        snprintf(
            info->swo_obstacle, sizeof info->swo_obstacle,
            "OpenOCD's tpiu object is enabled for another receiver; disable it to let probeprof capture");
        return true;
    }
    info->swo_shared = tpiu->shared;
    info->swo_usual_baud = tpiu->shared                        ? tpiu->shared_baud
                           : strcmp(adapter, "cmsis-dap") == 0 ? USUAL_CMSIS_DAP_BAUD
                                                               : USUAL_BAUD;
    info->swo_buffer_bytes = BUFFER_BYTES;
    return true;
}

/* OpenOCD derives the divider again from the trace clock, so it is told the clock that gives ours. */
static bool enable(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, uint32_t *baud, uint32_t divider,
                   pp_error *err)
{
    pp_error cause;
    const char *granted = pp_rpc_call(rpc, &cause,
                                      "set tpiu %s\n%s\n%s\n"
                                      "$tpiu configure -protocol uart -traceclk %" PRIu64
                                      " -pin-freq %" PRIu32 " -formatter off -output -\n"
                                      "$tpiu enable\n"
                                      "$tpiu cget -pin-freq",
                                      pp_buffer_text(&tpiu->name), release_script, borrow_script,
                                      (uint64_t)*baud * divider, *baud);
    uint32_t granted_baud = 0;
    if (granted && pp_parse_u32(granted, &granted_baud) && granted_baud > 0) {
        *baud = granted_baud;
        return true;
    }
    if (granted)
        pp_fail(&cause, PP_E_TARGET, "OpenOCD gave '%.40s' as its baud rate", granted);
    if (cause.code == PP_E_TARGET && pp_openocd_tpiu_stop(tpiu, rpc, NULL))
        cause.code = PP_E_UNSUPPORTED;
    return pp_pass_on(err, &cause);
}

bool pp_openocd_tpiu_start(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, uint32_t *baud, uint32_t divider,
                           pp_error *err)
{
    if (tpiu->shared)
        *baud = tpiu->shared_baud;
    else if (!enable(tpiu, rpc, baud, divider, err))
        return false;
    tpiu->capturing = true;
    return set_trace_notifications(rpc, "on", err);
}

bool pp_openocd_tpiu_stop(struct pp_openocd_tpiu *tpiu, struct pp_rpc *rpc, pp_error *err)
{
    tpiu->capturing = false;
    if (!tpiu->name.size)
        return true;
    return set_trace_notifications(rpc, "off", err) &&
           pp_rpc_call(rpc, err, "set tpiu %s\n%s", pp_buffer_text(&tpiu->name), release_script);
}
