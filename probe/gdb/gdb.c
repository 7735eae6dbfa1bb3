#include "probe/gdb/gdb.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/os/clock.h"
#include "probe/gdb/attach.h"

/* The server sets the length of its halt, so no lower limit can be promised beforehand. */
#define LONGEST_USUAL_HALT (500 * PP_MS)

static const char how_to_avoid_halt[] =
    "leave out --probe: OpenOCD's Tcl port and USB probes are used without a halt";

struct gdb {
    struct pp_probe probe;
    struct pp_gdb_memory memory;
};

static struct pp_gdb_memory *memory_of(struct pp_probe *probe)
{
    return &((struct gdb *)probe)->memory;
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    return pp_gdb_read_block(memory_of(probe), address, words, count, err);
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    return pp_gdb_read_list(memory_of(probe), addresses, words, count, err);
}

static bool read_repeated(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err)
{
    uint32_t addresses[PP_PROBE_MOST_WORDS];
    for (size_t i = 0; i < PP_PROBE_MOST_WORDS; i++)
        addresses[i] = address;
    return read_list(probe, addresses, words, count, err);
}

static bool write_value(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                        pp_error *err)
{
    return pp_gdb_write(memory_of(probe), address, value, size, err);
}

/* J-Link's extension (UM08001, 3.3.4), which leaves the target alone. Other servers answer with nothing. */
static bool swo_serve(struct pp_probe *probe, uint32_t baud, pp_error *err)
{
    struct pp_gdb_link *link = &memory_of(probe)->link;
    return baud ? pp_gdb_ask(link, err, "qSeggerSWO:start:0:%" PRIx32, baud)
                : pp_gdb_ask(link, err, "qSeggerSWO:stop");
}

static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    (void)probe;
    (void)err;
    pp_sleep_ns(ns);
    return true;
}

static void close_probe(struct pp_probe *probe)
{
    struct pp_gdb_link *link = &memory_of(probe)->link;
    if (link->socket && !link->broken)
        pp_gdb_ask(link, NULL, "D");
    pp_gdb_link_close(link);
    free(probe);
}

static const struct pp_probe_ops operations = {
    .close = close_probe,
    .read = read_words,
    .read_list = read_list,
    .read_repeated = read_repeated,
    .write = write_value,
    .swo_serve = swo_serve,
    .wait = wait_for,
    .now_ns = pp_probe_host_now_ns,
};

static bool check_options(const char *address, const struct pp_probe_options *options,
                          struct pp_endpoint *endpoint, pp_error *err)
{
    if (options->jtag_only) {
        pp_fail(err, PP_E_UNSUPPORTED, "a GDB server gives no raw JTAG, which this chip needs");
        return pp_hint(err, "use a J-Link or a CMSIS-DAP probe directly, or OpenOCD's Tcl port");
    }
    if (!pp_endpoint_parse(address ? address : "", endpoint, err))
        return pp_hint(err, "write it like --probe gdb:localhost:3333");
    if (options->wire_hz) {
        pp_fail(err, PP_E_ARGUMENT, "--speed cannot be set through a GDB server");
        return pp_hint(err, "give it to the server when you start that");
    }
    if (!options->allow_halt) {
        pp_fail(err, PP_E_NEEDS_HALT,
                "most GDB servers halt the core when a client connects, so this needs --allow-halt");
        return pp_hint(err, "give it to permit one short stop, or %s", how_to_avoid_halt);
    }
    if (options->max_halt_ns && options->max_halt_ns < LONGEST_USUAL_HALT) {
        pp_fail(err, PP_E_NEEDS_HALT,
                "a GDB server may halt the core for %" PRIu64 " ms, which is longer than --max-halt",
                LONGEST_USUAL_HALT / PP_MS);
        return pp_hint(err, "raise the limit, or %s", how_to_avoid_halt);
    }
    return true;
}

static void announce_halt(const struct pp_probe_options *options)
{
    char notice[512];
    snprintf(
        notice, sizeof notice,
        "The GDB server will probably halt the core, which is resumed at once. That usually takes tens of "
        "milliseconds, and can take %" PRIu64 ". st-util also resets the chip, unless it was started with "
        "--no-reset. To avoid this, %s.",
        LONGEST_USUAL_HALT / PP_MS, how_to_avoid_halt);
    if (options->announce)
        options->announce(notice);
}

static bool attach(struct gdb *gdb, const struct pp_endpoint *endpoint, uint64_t max_halt_ns, pp_error *err)
{
    struct pp_gdb_attachment attachment;
    if (!pp_gdb_attach(&gdb->memory, endpoint, &attachment, err))
        return false;
    if (max_halt_ns && attachment.halt_ns > max_halt_ns) {
        pp_fail(err, PP_E_NEEDS_HALT,
                "the GDB server halted the core for up to %" PRIu64
                " ms, which is longer than --max-halt; it runs again",
                attachment.halt_ns / PP_MS);
        return pp_hint(err, "raise the limit, or %s", how_to_avoid_halt);
    }
    struct pp_probe_info *info = &gdb->probe.info;
    info->opening_halt_ns = attachment.halt_ns;
    snprintf(info->name, sizeof info->name, "%s at %.64s", attachment.server_name, gdb->memory.link.address);
    snprintf(info->identity, sizeof info->identity, "gdb %s:%u",
             pp_socket_is_local(gdb->memory.link.socket) ? "localhost" : endpoint->host, endpoint->port);
    snprintf(info->swo_obstacle, sizeof info->swo_obstacle,
             "a GDB connection does not carry it; --swo-from takes it from a TCP port or a serial adapter");
    return true;
}

struct pp_probe *pp_gdb_open(const char *address, const struct pp_probe_options *options, pp_error *err)
{
    struct pp_endpoint endpoint = {0};
    if (!check_options(address, options, &endpoint, err))
        return NULL;
    struct gdb *gdb = calloc(1, sizeof *gdb);
    if (!gdb) {
        pp_fail_memory(err);
        return NULL;
    }
    gdb->probe.ops = &operations;
    gdb->memory.link.traffic = options->traffic;
    announce_halt(options);
    if (attach(gdb, &endpoint, options->max_halt_ns, err))
        return &gdb->probe;
    close_probe(&gdb->probe);
    return NULL;
}
