#include "probe/drivers.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "probe/gdb/gdb.h"
#include "probe/openocd/openocd.h"
#include "probe/openocd/ports.h"
#include "probe/traffic.h"
#include "probe/usb/choice.h"

static const struct pp_probe_driver drivers[] = {
    {"openocd", "openocd[:HOST:PORT]", "any adapter, through OpenOCD's Tcl port", pp_openocd_open},
    {"jlink", "jlink[:SERIAL]", "a J-Link on USB", pp_jlink_open},
    {"cmsis-dap", "cmsis-dap[:SERIAL]", "a CMSIS-DAP probe on USB, v1 or v2", pp_cmsis_dap_open},
    {"stlink", "stlink[:SERIAL]", "an ST-Link V2, V2-1 or V3 on USB", pp_stlink_open},
    {"gdb", "gdb:HOST:PORT", "any adapter, through a GDB server; needs --allow-halt", pp_gdb_open},
};

const struct pp_probe_driver *pp_probe_driver(size_t index)
{
    return index < PP_COUNT(drivers) ? &drivers[index] : NULL;
}

/* An OpenOCD that runs holds its probe, so only its absence leads on to USB. */
static struct pp_probe *open_any(const struct pp_probe_options *options, pp_error *err)
{
    pp_error cause;
    struct pp_probe *probe = pp_openocd_open(NULL, options, &cause);
    if (probe)
        return probe;
    if (cause.code != PP_E_PROBE || (options->openocd_files && options->openocd_files[0]) ||
        pp_openocd_listens()) {
        pp_pass_on(err, &cause);
        return NULL;
    }
    struct pp_usb_probe probes[PP_MOST_USB_PROBES];
    size_t count = pp_usb_find_probes(probes);
    if (count)
        return pp_usb_open_only(probes, count, options, err);
    pp_fail(err, PP_E_PROBE, "no J-Link, CMSIS-DAP or ST-Link probe is plugged in, and %s", cause.message);
    pp_hint(err, "plug one in, with a cable that carries data; or %s", cause.hint);
    return NULL;
}

static struct pp_probe *open_named(const struct pp_probe_options *options, pp_error *err)
{
    const char *spec = options->spec ? options->spec : "auto";
    if (strcasecmp(spec, "auto") == 0)
        return open_any(options, err);

    size_t name_length = strcspn(spec, ":");
    for (size_t i = 0; i < PP_COUNT(drivers); i++) {
        if (strlen(drivers[i].name) == name_length && strncasecmp(spec, drivers[i].name, name_length) == 0)
            return drivers[i].open(spec[name_length] ? spec + name_length + 1 : NULL, options, err);
    }
    pp_fail(err, PP_E_ARGUMENT, "unknown probe '%s'", spec);
    pp_hint(err, "`probeprof list probes` shows the choices");
    return NULL;
}

struct pp_probe *pp_probe_open(const struct pp_probe_options *options, pp_error *err)
{
    struct pp_probe *probe = open_named(options, err);
    if (probe && options->traffic)
        pp_traffic_tap(options->traffic, probe);
    return probe;
}
