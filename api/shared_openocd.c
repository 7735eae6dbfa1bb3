#include "api/shared_openocd.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "probe/openocd/ports.h"

static void describe(struct pp_shared_openocd *shared, const struct pp_openocd_ports *ports)
{
    const char *host = ports->tcl.host;
    const size_t size = sizeof shared->variables[0];
    char address[sizeof ports->tcl.host + 10];
    snprintf(address, sizeof address, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, ports->tcl.port);
    snprintf(shared->spec, sizeof shared->spec, "openocd:%s", address);
    size_t count = 0;
    snprintf(shared->variables[count++], size, "PROBEPROF_OPENOCD=%s", address);
    snprintf(shared->variables[count++], size, "PROBEPROF_HOST=%s", host);
    snprintf(shared->variables[count++], size, "PROBEPROF_TCL_PORT=%u", ports->tcl.port);
    if (ports->gdb)
        snprintf(shared->variables[count++], size, "PROBEPROF_GDB_PORT=%u", ports->gdb);
    if (ports->telnet)
        snprintf(shared->variables[count++], size, "PROBEPROF_TELNET_PORT=%u", ports->telnet);
    for (size_t i = 0; i < count; i++)
        shared->environment[i] = shared->variables[i];
}

bool pp_shared_openocd_open(struct pp_shared_openocd *shared, struct pp_probe_options *options, pp_error *err)
{
    struct pp_openocd_ports ports;
    if (options->openocd_files && options->openocd_files[0]) {
        shared->server = pp_openocd_start_shared(options->openocd_files, &ports, err);
        if (!shared->server)
            return false;
        describe(shared, &ports);
        options->openocd_files = NULL;
        options->spec = shared->spec;
        return true;
    }
    static const char prefix[] = "openocd:";
    const char *spec = options->spec ? options->spec : "auto";
    const char *address = strncasecmp(spec, prefix, strlen(prefix)) == 0 ? spec + strlen(prefix) : NULL;
    bool may_be_openocd = address || strcasecmp(spec, "auto") == 0 || strcasecmp(spec, "openocd") == 0;
    /* If none answers, opening the probe says so, or finds another. */
    if (may_be_openocd && pp_openocd_ask_ports(address, &ports, NULL))
        describe(shared, &ports);
    return true;
}

void pp_shared_openocd_close(struct pp_shared_openocd *shared)
{
    pp_process_end(shared->server);
    shared->server = NULL;
}
