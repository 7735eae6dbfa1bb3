#include "probe/swo_from.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe/swo_from_source.h"

enum {
    /* It divides any whole number of MHz, common USB serial adapters make it, and it is pyOCD's default. */
    USUAL_BAUD = 1000000
};

/* The probe stays the driver's own, and is given this copy of its operations. So all but the SWO operations
 * reach the driver directly, and what the driver changes in its `info` is seen. */
struct diversion {
    struct pp_probe_ops ops;
    const struct pp_probe_ops *driver_ops;
    struct pp_swo_source *source;
    bool driver_captures, started;
};

static struct diversion *diversion_of(struct pp_probe *probe)
{
    return (struct diversion *)probe->ops;
}

static bool ask_server(struct pp_probe *probe, uint32_t baud, pp_error *err)
{
    return pp_swo_source_is_serial(diversion_of(probe)->source) || !probe->ops->swo_serve ||
           probe->ops->swo_serve(probe, baud, err);
}

static bool swo_start(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err)
{
    (void)divider;
    struct diversion *diversion = diversion_of(probe);
    if (probe->info.swo_shared)
        *baud = probe->info.swo_usual_baud;
    diversion->started = ask_server(probe, *baud, err) && pp_swo_source_start(diversion->source, baud, err);
    return diversion->started;
}

static bool swo_stop(struct pp_probe *probe, pp_error *err)
{
    struct diversion *diversion = diversion_of(probe);
    if (!diversion->started) /* A killed run may have left the probe's own capture on. */
        return !diversion->driver_captures || diversion->driver_ops->swo_stop(probe, err);
    diversion->started = false;
    pp_swo_source_stop(diversion->source);
    return ask_server(probe, 0, err);
}

static bool swo_read(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct pp_swo_source *source = diversion_of(probe)->source;
    if (!pp_swo_source_take(source, bytes, overran)) {
        probe->info.swo_usual_baud = 0;
        snprintf(probe->info.swo_obstacle, sizeof probe->info.swo_obstacle,
                 pp_swo_source_is_serial(source) ? "the serial port %s went away"
                                                 : "the server at %s closed the connection",
                 pp_swo_source_name(source));
    }
    return !bytes->out_of_memory || pp_fail_memory(err);
}

static void close_probe(struct pp_probe *probe)
{
    struct diversion *diversion = diversion_of(probe);
    probe->ops = diversion->driver_ops;
    pp_probe_close(probe);
    pp_swo_source_close(diversion->source);
    free(diversion);
}

static void describe(struct pp_probe_info *info, const struct pp_swo_source *source, uint32_t baud)
{
    info->swo_shared = !pp_swo_source_is_serial(source);
    info->swo_usual_baud = info->swo_shared && baud ? baud : USUAL_BAUD;
    info->swo_buffer_bytes = PP_SWO_SOURCE_BUFFER_BYTES;
    info->swo_obstacle[0] = '\0';
    if (info->swo_shared)
        snprintf(info->swo_advice, sizeof info->swo_advice,
                 "Check that the server at %s is capturing at %" PRIu32
                 " baud, or give its rate with --baud, and that this port sends the raw bytes.",
                 pp_swo_source_name(source), info->swo_usual_baud);
    else
        snprintf(info->swo_advice, sizeof info->swo_advice,
                 "Check that the SWO pin and ground are wired to RX and ground of %s, or try a lower --baud.",
                 pp_swo_source_name(source));
}

struct pp_probe *pp_probe_open_with_swo_from(const char *spec, uint32_t baud,
                                             const struct pp_probe_options *options, pp_error *err)
{
    struct diversion *diversion = malloc(sizeof *diversion);
    if (!diversion) {
        pp_fail_memory(err);
        return NULL;
    }
    struct pp_swo_source *source = pp_swo_source_open(spec, err);
    struct pp_probe *probe = source ? pp_probe_open(options, err) : NULL;
    if (!probe) {
        pp_swo_source_close(source);
        free(diversion);
        return NULL;
    }
    *diversion = (struct diversion){*probe->ops, probe->ops, source, probe->info.swo_usual_baud, false};
    diversion->ops.close = close_probe;
    diversion->ops.swo_start = swo_start;
    diversion->ops.swo_stop = swo_stop;
    diversion->ops.swo_read = swo_read;
    probe->ops = &diversion->ops;
    describe(&probe->info, source, baud);
    return probe;
}
