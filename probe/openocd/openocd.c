#include "probe/openocd/openocd.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "probe/openocd/cache.h"
#include "probe/openocd/ports.h"
#include "probe/openocd/rpc.h"
#include "probe/openocd/sampler.h"
#include "probe/openocd/scans.h"
#include "probe/openocd/server.h"
#include "probe/openocd/snapshot.h"
#include "probe/openocd/stlink.h"
#include "probe/openocd/targets.h"
#include "probe/openocd/tpiu.h"
#include "protocols/tcl_rpc.h"

enum {
    LEAST_SAMPLER_WIRE_HZ = 200000
}; /* Below it, one burst of `profile` keeps OpenOCD deaf for too long. */

struct openocd {
    struct pp_probe probe;
    struct pp_process *server; /* NULL if it was running already. */
    struct pp_rpc *rpc;
    struct pp_openocd_tpiu tpiu;
    struct pp_openocd_sampler *sampler; /* NULL where `profile` gains nothing. */
    struct pp_openocd_targets targets;
    uint32_t earlier_khz; /* The adapter's speed, if we changed it. */
    struct pp_buffer cache_undoing;
    bool on_jtag;
};

/* OpenOCD overlooks a WAIT that follows the last write of a queue. The write is made, but STICKYORUN stays
 * set, and the debug port then drops every access without an error. Writing the flag back clears it. */
static const char clear_overrun[] = "; set dap [$target cget -dap]; set status [string trim [$dap dpreg 4]]; "
                                    "if {$status & 2} {$dap dpreg 4 $status}";

static struct openocd *openocd_of(struct pp_probe *probe)
{
    return (struct openocd *)probe;
}

static uint64_t bus_address(const struct pp_probe *probe, uint32_t address)
{
    return (uint64_t)probe->info.port.upper_address << 32 | address;
}

static bool take_words(const char *reply, uint32_t *words, size_t count, pp_error *err)
{
    if (!reply)
        return false;
    return pp_tcl_numbers(reply, words, count) ||
           pp_fail(err, PP_E_TARGET, "OpenOCD gave '%.60s' where %zu words were expected", reply, count);
}

/* An access port need count up only within 1 KiB, and OpenOCD's ST-Link driver joins the parts of a longer
 * read into one command again. */
static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    enum {
        BLOCK_BYTES = 1024
    };
    for (size_t done = 0; done < count;) {
        uint32_t at = address + 4 * (uint32_t)done;
        size_t part = PP_MIN(count - done, (BLOCK_BYTES - at % BLOCK_BYTES + 3) / 4);
        if (!take_words(pp_rpc_call(openocd_of(probe)->rpc, err, "$target read_memory 0x%" PRIx64 " 32 %zu",
                                    bus_address(probe, at), part),
                        words + done, part, err))
            return false;
        done += part;
    }
    return true;
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    struct pp_buffer list = {0};
    for (size_t i = 0; i < count; i++)
        pp_buffer_printf(&list, " 0x%" PRIx64, bus_address(probe, addresses[i]));
    const char *reply = pp_rpc_call(openocd_of(probe)->rpc, err,
                                    "lmap at {%s} {$target read_memory $at 32 1}", pp_buffer_text(&list));
    pp_buffer_free(&list);
    return take_words(reply, words, count, err);
}

static bool read_repeated(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    if (probe->info.block_reads && !probe->info.port.upper_address)
        return pp_openocd_stlink_read_repeated(openocd->rpc, (uint8_t)probe->info.port.number, address, words,
                                               count, err);
    return take_words(pp_rpc_call(openocd->rpc, err,
                                  "lmap each [range %zu] {$target read_memory 0x%" PRIx64 " 32 1}", count,
                                  bus_address(probe, address)),
                      words, count, err);
}

static bool write_value(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                        pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    return pp_rpc_call(openocd->rpc, err, "$target write_memory 0x%" PRIx64 " %u 0x%" PRIx32 "%s",
                       bus_address(probe, address), 8 * size, value, openocd->on_jtag ? clear_overrun : "");
}

static bool take_snapshot(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                          struct pp_snapshot *snapshot, pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    return pp_openocd_snapshot(openocd->rpc, openocd->on_jtag ? clear_overrun : "", plan, snapshot, err);
}

static bool sample_pcs(struct pp_probe *probe, uint32_t *pcs, size_t *count, pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    if (!openocd->sampler)
        return pp_fail(err, PP_E_UNSUPPORTED, "OpenOCD's profile command is of no use here");
    return pp_openocd_sampler_take(openocd->sampler, openocd->rpc, openocd->targets.in_use, pcs, count, err);
}

static bool swo_start(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    return pp_openocd_tpiu_start(&openocd->tpiu, openocd->rpc, baud, divider, err);
}

static bool swo_stop(struct pp_probe *probe, pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    return pp_openocd_tpiu_stop(&openocd->tpiu, openocd->rpc, err);
}

static bool swo_read(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct pp_rpc *rpc = openocd_of(probe)->rpc;
    bool ok = pp_rpc_wait(rpc, 0, err);
    pp_rpc_take_trace(rpc, bytes, overran);
    return ok;
}

static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    return pp_rpc_wait(openocd_of(probe)->rpc, ns, err);
}

static unsigned take_news(struct pp_probe *probe)
{
    return pp_rpc_take_news(openocd_of(probe)->rpc);
}

/* Left alone, OpenOCD tries again less and less often, in the end every five seconds.
 * An examined target is not examined again: if that failed, OpenOCD would stop polling it for good. */
static bool reconnect(struct pp_probe *probe, pp_error *err)
{
    return pp_rpc_call(openocd_of(probe)->rpc, err,
                       "if {![$target was_examined] && ![$target examine_deferred]} {$target arp_examine}; "
                       "$target arp_poll");
}

static bool select_port(struct pp_probe *probe, struct pp_access_port port, pp_error *err)
{
    struct openocd *openocd = openocd_of(probe);
    return pp_openocd_targets_select(&openocd->targets, openocd->rpc, port, &probe->info, err);
}

static bool use_cache(struct pp_probe *probe, pp_error *err)
{
    return pp_openocd_cache_use(&openocd_of(probe)->cache_undoing, openocd_of(probe)->rpc, &probe->info, err);
}

static void close_probe(struct pp_probe *probe)
{
    struct openocd *openocd = openocd_of(probe);
    if (openocd->tpiu.capturing)
        swo_stop(probe, NULL);
    if (openocd->earlier_khz)
        pp_rpc_call(openocd->rpc, NULL, "adapter speed %" PRIu32, openocd->earlier_khz);
    pp_openocd_cache_leave(&openocd->cache_undoing, openocd->rpc);
    pp_rpc_close(openocd->rpc);
    /* An OpenOCD that ends in good order switches the debug port back to JTAG (swd_quit). */
    if (probe->keeps_trace_running)
        pp_process_kill(openocd->server);
    pp_process_end(openocd->server);
    pp_openocd_sampler_free(openocd->sampler);
    pp_buffer_free(&openocd->tpiu.name);
    free(openocd);
}

static const struct pp_probe_ops operations = {
    .close = close_probe,
    .read = read_words,
    .read_list = read_list,
    .read_repeated = read_repeated,
    .write = write_value,
    .sample_pcs = sample_pcs,
    .snapshot = take_snapshot,
    .swo_start = swo_start,
    .swo_stop = swo_stop,
    .swo_read = swo_read,
    .wait = wait_for,
    .now_ns = pp_probe_host_now_ns,
    .take_news = take_news,
    .reconnect = reconnect,
    .select_port = select_port,
    .use_cache = use_cache,
};

static bool jtag_scan(struct pp_probe *probe, struct pp_jtag_scan *scans, size_t count, pp_error *err)
{
    return pp_openocd_scans_run(openocd_of(probe)->rpc, scans, count, err);
}

static const struct pp_probe_ops jtag_operations = {
    .close = close_probe,
    .wait = wait_for,
    .now_ns = pp_probe_host_now_ns,
    .jtag_scan = jtag_scan,
};

/* Copies a script's result; "" if the script failed. False only if OpenOCD is gone. */
static bool ask(struct openocd *openocd, const char *script, char *answer, size_t size, pp_error *err)
{
    pp_error cause;
    const char *reply = pp_rpc_call(openocd->rpc, &cause, "%s", script);
    pp_text_printable(answer, size, reply ? reply : "");
    return reply || cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
}

static bool check_version(struct openocd *openocd, pp_error *err)
{
    char command[32];
    if (!ask(openocd, "info commands read_memory", command, sizeof command, err))
        return false;
    if (command[0])
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "this OpenOCD is too old: it has no read_memory command");
    return pp_hint(err, "use OpenOCD 0.12 or later");
}

static bool set_wire_speed(struct openocd *openocd, uint32_t wire_hz, pp_error *err)
{
    uint32_t khz = pp_rpc_ask_number(openocd->rpc, "adapter speed", 0);
    if (wire_hz) {
        if (!pp_rpc_call(openocd->rpc, err, "adapter speed %" PRIu32, (wire_hz + 999) / 1000))
            return false;
        openocd->earlier_khz = khz;
        khz = pp_rpc_ask_number(openocd->rpc, "adapter speed", 0);
    }
    openocd->probe.info.wire_hz = khz * 1000;
    return true;
}

static bool describe_adapter(struct openocd *openocd, bool has_core, pp_error *err)
{
    struct pp_probe_info *info = &openocd->probe.info;
    char adapter[32];
    char version[32];
    char transport[32];
    if (!ask(openocd, "transport select", transport, sizeof transport, err) ||
        !ask(openocd, "adapter name", adapter, sizeof adapter, err) ||
        !ask(openocd, "lindex [regexp -inline {[0-9]+[.][0-9]+[.0-9]*[+]?} [version]] 0", version,
             sizeof version, err))
        return false;
    snprintf(info->name, sizeof info->name, "%s", adapter);
    bool high_level = strcmp(adapter, "hla") == 0;
    openocd->on_jtag = !high_level && strcmp(transport, "jtag") == 0;
    if (high_level)
        snprintf(
            info->advice, sizeof info->advice,
            "OpenOCD's hla driver reads one word at a time; with an ST-Link, interface/stlink-dap.cfg makes "
            "polling many times faster");
    if (strcmp(adapter, "st-link") == 0)
        pp_openocd_stlink_describe(openocd->rpc, info);
    size_t length = strlen(info->name);
    snprintf(info->name + length, sizeof info->name - length, " via OpenOCD %s", version);
    if (!has_core)
        return true;

    bool too_slow = info->wire_hz && info->wire_hz < LEAST_SAMPLER_WIRE_HZ;
    if (!high_level && !too_slow && !info->block_reads && pp_rpc_is_local(openocd->rpc))
        openocd->sampler = pp_openocd_sampler_new();
    return pp_openocd_tpiu_find(&openocd->tpiu, openocd->rpc, adapter, info, err);
}

static bool prepare_for_scans(struct openocd *openocd, const struct pp_probe_options *options, pp_error *err)
{
    char adapter[32];
    openocd->probe.ops = &jtag_operations;
    pp_rpc_select_target(openocd->rpc, "");
    if (options->allow_halt)
        pp_rpc_never_hurry(openocd->rpc);
    return ask(openocd, "adapter name", adapter, sizeof adapter, err) &&
           pp_openocd_scans_check(openocd->rpc, adapter, options->jtag_ir_bits, err);
}

static bool connect_to_server(struct openocd *openocd, const char *address,
                              const struct pp_probe_options *options, struct pp_buffer *identity,
                              pp_error *err)
{
    struct pp_endpoint endpoint;
    if (options->openocd_files && options->openocd_files[0]) {
        openocd->server = pp_openocd_start(options->openocd_files, &endpoint, err);
        if (!openocd->server)
            return false;
        pp_openocd_name_files(options->openocd_files, identity);
    } else if (!pp_openocd_locate(address, &endpoint, err)) {
        return false;
    }
    openocd->rpc = pp_rpc_connect(&endpoint, options, err);
    if (!openocd->rpc || openocd->server)
        return openocd->rpc;
    char given[sizeof openocd->probe.info.identity];
    if (!ask(openocd, "if {[info exists ::probeprof_identity]} {set ::probeprof_identity}", given,
             sizeof given, err))
        return false;
    if (given[0])
        pp_buffer_printf(identity, " %s", pp_text_trim(given));
    else
        pp_buffer_printf(identity, " %s:%u", pp_rpc_is_local(openocd->rpc) ? "localhost" : endpoint.host,
                         endpoint.port);
    return true;
}

struct pp_probe *pp_openocd_open(const char *address, const struct pp_probe_options *options, pp_error *err)
{
    struct openocd *openocd = calloc(1, sizeof *openocd);
    if (!openocd) {
        pp_fail_memory(err);
        return NULL;
    }
    openocd->probe.ops = &operations;
    openocd->probe.info.stop_round_trips = PP_STEPWISE_ROUND_TRIPS;
    openocd->probe.info.server_resumes = true;
    struct pp_buffer identity = {0};
    bool ok = connect_to_server(openocd, address, options, &identity, err) &&
              (options->jtag_only ? prepare_for_scans(openocd, options, err)
                                  : check_version(openocd, err) &&
                                        pp_openocd_targets_find(&openocd->targets, openocd->rpc,
                                                                options->port, &openocd->probe.info, err)) &&
              set_wire_speed(openocd, options->wire_hz, err) &&
              describe_adapter(openocd, !options->port && !options->jtag_only, err);
    if (ok)
        snprintf(openocd->probe.info.identity, sizeof openocd->probe.info.identity, "openocd%s",
                 pp_buffer_text(&identity));
    pp_buffer_free(&identity);
    if (openocd->server && options->traffic)
        pp_openocd_copy_log(openocd->server, options->traffic);
    if (ok)
        return &openocd->probe;
    if (openocd->server && err && err->code == PP_E_PROBE)
        pp_openocd_explain_exit(openocd->server, err);
    close_probe(&openocd->probe);
    return NULL;
}
