#include "probe/drivers.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "probe/openocd/openocd.h"

static const struct pp_probe_driver drivers[] = {
    {"openocd", "openocd[:HOST:PORT]", "any adapter, through OpenOCD's Tcl port", pp_openocd_open},
};

const struct pp_probe_driver *pp_probe_driver(size_t index)
{
    return index < PP_COUNT(drivers) ? &drivers[index] : NULL;
}

struct pp_probe *pp_probe_open(const struct pp_probe_options *options, pp_error *err)
{
    const char *spec = options->spec ? options->spec : "auto";
    if (strcasecmp(spec, "auto") == 0)
        return pp_openocd_open(NULL, options, err);

    size_t name_length = strcspn(spec, ":");
    for (size_t i = 0; i < PP_COUNT(drivers); i++) {
        if (strlen(drivers[i].name) == name_length && strncasecmp(spec, drivers[i].name, name_length) == 0)
            return drivers[i].open(spec[name_length] ? spec + name_length + 1 : NULL, options, err);
    }
    pp_fail(err, PP_E_ARGUMENT, "unknown probe '%s'", spec);
    pp_hint(err, "`probeprof list probes` shows the choices");
    return NULL;
}
