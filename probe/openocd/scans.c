#include "probe/openocd/scans.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static const char config_hint[] =
    "give OpenOCD only the adapter's file and probeprof's configs/openocd/e200.cfg";

/* These go from Shift straight to Update. The jlink and cmsis-dap drivers, among others, end each scan
 * through Pause. */
static bool never_pauses(const char *adapter)
{
    static const char *const names[] = {"ftdi",       "remote_bitbang", "bcm2835gpio", "am335xgpio",
                                        "imx_gpio",   "linuxgpiod",     "sysfsgpio",   "parport",
                                        "at91rm9200", "ep93xx"};
    for (size_t i = 0; i < PP_COUNT(names); i++)
        if (strcmp(adapter, names[i]) == 0)
            return true;
    return false;
}

static bool refuse_adapter(const char *adapter, pp_error *err)
{
    if (strcmp(adapter, "jlink") == 0 || strcmp(adapter, "cmsis-dap") == 0) {
        pp_fail(
            err, PP_E_UNSUPPORTED,
            "OpenOCD's %s driver ends every scan through Pause-DR, which takes this chip's debug port away "
            "in mid-command",
            adapter);
        return pp_hint(err, "end OpenOCD, and drive the probe directly with --probe %s", adapter);
    }
    pp_fail(err, PP_E_UNSUPPORTED,
            "OpenOCD's %s driver is not known to make JTAG scans without Pause-DR, as this chip needs",
            adapter);
    return pp_hint(err,
                   "use a J-Link or CMSIS-DAP probe directly, or OpenOCD with an ftdi or bit-bang adapter");
}

/* The columns of scan_chain are: index, name, enabled, IDCODE, expected IDCODE, IR length. */
static const char ir_length_script[] =
    "lindex [regexp -inline {\\n *0 +[^ ]+ +Y +[^ ]+ +[^ ]+ +([0-9]+)} [capture scan_chain]] 1";

bool pp_openocd_scans_check(struct pp_rpc *rpc, const char *adapter, unsigned ir_bits, pp_error *err)
{
    if (!never_pauses(adapter))
        return refuse_adapter(adapter, err);
    if (!pp_rpc_ask_number(rpc, "using_jtag", 0))
        return pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD's transport is not JTAG") || pp_hint(err, config_hint);
    if (pp_rpc_ask_number(rpc, "llength [jtag names]", 0) != 1 ||
        pp_rpc_ask_number(rpc, ir_length_script, 0) != ir_bits) {
        pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD must have one TAP, declared with -irlen %u", ir_bits);
        return pp_hint(err, config_hint);
    }
    if (pp_rpc_ask_number(rpc, "llength [target names]", 0)) {
        pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD has a target, whose polling would come between the scans");
        return pp_hint(err, config_hint);
    }
    return pp_rpc_call(rpc, err, "tms_sequence short");
}

static size_t words_of(const struct pp_jtag_scan *scan)
{
    return scan->move == PP_JTAG_DR || scan->move == PP_JTAG_DR_PAUSED ? (scan->bits + 31) / 32 : 0;
}

static void write_scan(struct pp_buffer *script, const struct pp_jtag_scan *scan)
{
    if (scan->move == PP_JTAG_IR) {
        pp_buffer_printf(script, "irscan $tap 0x%" PRIx32 ";", scan->words[0]);
    } else if (scan->move == PP_JTAG_IDLE) {
        pp_buffer_printf(script, "runtest %u;", scan->bits);
    } else if (scan->move == PP_JTAG_RESET) {
        pp_buffer_printf(script, "pathmove RESET RUN/IDLE;");
    } else {
        pp_buffer_printf(script, "lappend out [drscan $tap");
        for (unsigned done = 0; done < scan->bits; done += 32)
            pp_buffer_printf(script, " %u 0x%" PRIx32, PP_MIN(scan->bits - done, 32), scan->words[done / 32]);
        pp_buffer_printf(script, scan->move == PP_JTAG_DR
                                     ? "];"
                                     : " -endstate DRPAUSE];pathmove DRPAUSE DREXIT2 DRUPDATE RUN/IDLE;");
    }
}

static bool take_words(const char *reply, struct pp_jtag_scan *scans, size_t count, pp_error *err)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t word = 0; word < words_of(&scans[i]); word++) {
            char *end;
            scans[i].words[word] = (uint32_t)strtoul(reply, &end, 16);
            if (end == reply)
                return pp_fail(err, PP_E_TARGET, "OpenOCD gave '%.60s' as the result of a scan", reply);
            reply = end;
        }
    }
    return true;
}

bool pp_openocd_scans_run(struct pp_rpc *rpc, struct pp_jtag_scan *scans, size_t count, pp_error *err)
{
    struct pp_buffer script = {0};
    for (size_t i = 0; i < count; i++)
        write_scan(&script, &scans[i]);
    /* A script with a part missing must never run. */
    const char *reply = NULL;
    if (script.out_of_memory)
        pp_fail_memory(err);
    else
        reply = pp_rpc_call(rpc, err, "set tap [lindex [jtag names] 0];set out {};%sjoin $out",
                            pp_buffer_text(&script));
    pp_buffer_free(&script);
    return reply && take_words(reply, scans, count, err);
}
