#include "probe/native/native.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/native/tuning.h"
#include "probe/snapshot.h"

#define LONGEST_READ (100 * PP_MS) /* Well inside any USB time limit. */

/* Always tried: left unselected, that chip's rescue port would take our writes too, and reset it. */
#define RP2040_FIRST_CORE 0x01002927U

enum {
    MOST_RECONNECTIONS = 4,  /* For one access. */
    MOST_PROBE_FAILURES = 2, /* After one, the target's settings may still be put back. */
};

static struct pp_native *native_of(struct pp_probe *probe)
{
    return (struct pp_native *)probe;
}

/* A probe that has stopped answering is not waited for again and again. */
static bool usable(struct pp_native *native)
{
    return native->probe_failures < MOST_PROBE_FAILURES;
}

/* Ends an operation whose steps have written their error to `native->failure`. */
static bool conclude(struct pp_native *native, bool ok, pp_error *err)
{
    if (ok)
        native->probe_failures = 0;
    else if (native->failure.code == PP_E_PROBE && usable(native))
        native->probe_failures++;
    return ok || pp_pass_on(err, &native->failure);
}

/* A few retries on a noisy wire take longer than a small SWO buffer lasts. */
static bool tend_swo(void *pump, pp_error *err)
{
    return pp_swo_pump_tend(pump, err);
}

/* A debug port may connect every time, and still lose the access that follows. */
static bool try_again(struct pp_native *native, unsigned *reconnections)
{
    return ++*reconnections <= MOST_RECONNECTIONS && pp_native_connect_slower(native);
}

static void use_port(struct pp_native *native, size_t index)
{
    const struct pp_known_port *known = &native->ports[index];
    struct pp_probe_info *info = &native->probe.info;
    native->port = index;
    info->port = (struct pp_access_port){known->target_select, known->memory.ap.number,
                                         known->memory.ap.upper_address};
    info->rom_table = known->memory.rom_table;
    info->debug_port_id = native->debug_port.id;
    info->target_id = native->debug_port.target_id;
}

static bool switch_port(struct pp_native *native, struct pp_access_port wanted)
{
    struct pp_debug_port *port = &native->debug_port;
    size_t index = 0;
    while (index < native->port_count && (native->ports[index].target_select != wanted.target_select ||
                                          native->ports[index].memory.ap.number != wanted.number))
        index++;
    if (index == PP_NATIVE_MOST_PORTS)
        return pp_fail(&native->failure, PP_E_UNSUPPORTED, "at most %d access ports can be used",
                       PP_NATIVE_MOST_PORTS);
    if (!pp_debug_port_select(port, wanted.target_select, &native->failure))
        return false;
    struct pp_known_port *known = &native->ports[index];
    bool ok = index < native->port_count ||
              pp_access_port_open(port, wanted.number, &known->memory, &native->failure);
    if (ok && wanted.upper_address && !known->memory.ap.large_addresses)
        ok = pp_fail(&native->failure, PP_E_UNSUPPORTED, "access port %" PRIu32 " has only 32-bit addresses",
                     wanted.number);
    if (!ok) {
        pp_debug_port_select(port, native->probe.info.port.target_select, NULL);
        return false;
    }
    known->target_select = wanted.target_select;
    known->memory.ap.upper_address = wanted.upper_address;
    native->port_count += index == native->port_count;
    use_port(native, index);
    return true;
}

static bool attach(struct pp_native *native)
{
    struct pp_debug_port *port = &native->debug_port;
    if (!port->connected && !pp_debug_port_connect(port, &native->failure) &&
        !pp_native_connect_slower(native))
        return false;
    if (native->port_count)
        return true;
    native->probe.info.debug_port_id = port->id;
    if (native->port_is_named)
        return switch_port(native, native->named_port);
    if (!pp_access_port_find(port, &native->ports[0].memory, &native->failure))
        return false;
    native->ports[native->port_count++].target_select = port->drops[port->drop].target_select;
    use_port(native, 0);
    return true;
}

static const struct pp_mem_ap *memory_port(const struct pp_native *native)
{
    return &native->ports[native->port].memory.ap;
}

static size_t words_in_time(const struct pp_native *native)
{
    double wire_ns = (double)PP_SWD_TRANSFER_BITS * PP_SECOND / native->clock.hz;
    double word_ns = native->swo.running ? PP_MAX(wire_ns, native->word_ns) : wire_ns;
    uint64_t time_ns = native->swo.running ? PP_MIN(native->swo.interval_ns, LONGEST_READ) : LONGEST_READ;
    return (size_t)((double)time_ns / word_ns) + 1;
}

static bool read_part(struct pp_native *native, struct pp_read *read, unsigned *reconnections)
{
    struct pp_read part = *read;
    size_t limit = words_in_time(native);
    size_t asked = part.count = PP_MIN(part.count, limit);
    uint64_t begin_ns = pp_now_ns();
    bool ok = pp_debug_port_read_some(&native->debug_port, memory_port(native), &part, &native->failure);
    size_t done = asked - part.count;
    pp_read_advance(read, done);
    if (done)
        *reconnections = 0;
    if (!ok)
        return try_again(native, reconnections);
    /* Only a read that was cut short shows the pace; it is taken as if half its time were the round trip's.
     */
    if (done == limit)
        native->word_ns += ((double)(pp_now_ns() - begin_ns) / (double)done / 2 - native->word_ns) / 4;
    return pp_native_watch_errors(native, done);
}

static bool read_all(struct pp_probe *probe, struct pp_read read, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    bool ok = usable(native) && attach(native);
    for (unsigned reconnections = 0; ok && read.count;)
        ok = pp_swo_pump_tend(&native->swo, &native->failure) && read_part(native, &read, &reconnections);
    return conclude(native, ok, err);
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    return read_all(probe, (struct pp_read){.address = address, .step = 4, .words = words, .count = count},
                    err);
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    return read_all(probe, (struct pp_read){.addresses = addresses, .words = words, .count = count}, err);
}

static bool read_repeated(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err)
{
    return read_all(probe, (struct pp_read){.address = address, .words = words, .count = count}, err);
}

static bool write_value(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                        pp_error *err)
{
    struct pp_native *native = native_of(probe);
    bool ok = usable(native) && attach(native) && pp_swo_pump_tend(&native->swo, &native->failure);
    unsigned reconnections = 0;
    while (ok && !pp_debug_port_write(&native->debug_port, memory_port(native), address, value, size,
                                      &native->failure))
        ok = try_again(native, &reconnections);
    return conclude(native, ok && pp_native_watch_errors(native, 1), err);
}

/* After a failure, the single accesses that follow put the debug port right. */
static bool stop_quickly(struct pp_probe *probe, struct pp_quick_stop *stop)
{
    struct pp_native *native = native_of(probe);
    struct pp_engine *engine = native->debug_port.engine;
    return engine->ops->quick_stop && usable(native) && native->debug_port.connected &&
           engine->ops->quick_stop(engine, memory_port(native), stop, &native->failure) == PP_OUTCOME_OK;
}

static bool take_snapshot(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                          struct pp_snapshot *snapshot, pp_error *err)
{
    return pp_snapshot_by_accesses(probe, plan, stop_quickly, snapshot, err);
}

static bool swo_start(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err)
{
    (void)divider;
    struct pp_native *native = native_of(probe);
    bool ok = usable(native) && pp_swo_pump_start(&native->swo, baud, &native->failure);
    probe->info.swo_buffer_bytes = native->adapter->info.swo_buffer_bytes;
    return conclude(native, ok, err);
}

static bool swo_stop(struct pp_probe *probe, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    return conclude(native, usable(native) && pp_swo_pump_stop(&native->swo, &native->failure), err);
}

static bool swo_read(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    return conclude(native,
                    usable(native) && pp_swo_pump_take(&native->swo, bytes, overran, &native->failure), err);
}

static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    return conclude(native, usable(native) && pp_swo_pump_wait(&native->swo, ns, &native->failure), err);
}

static unsigned take_news(struct pp_probe *probe)
{
    struct pp_native *native = native_of(probe);
    bool lost_power = native->told_power_losses != native->debug_port.power_losses;
    native->told_power_losses = native->debug_port.power_losses;
    return lost_power ? PP_NEWS_RESET : 0;
}

static bool reconnect(struct pp_probe *probe, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    return conclude(native, usable(native) && attach(native), err);
}

static bool select_port(struct pp_probe *probe, struct pp_access_port port, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    return conclude(native, usable(native) && attach(native) && switch_port(native, port), err);
}

static bool tune_wire(struct pp_probe *probe, uint32_t core_hz, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    uint32_t hz = pp_wire_clock_wish(&native->clock, core_hz);
    if (!hz || (usable(native) && attach(native) && pp_native_tune(native, hz)))
        return true;
    native->clock.wished_hz = 0;
    return conclude(native, false, err);
}

static bool jtag_shift(struct pp_probe *probe, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err)
{
    struct pp_native *native = native_of(probe);
    struct pp_adapter *adapter = native->adapter;
    return conclude(
        native, usable(native) && adapter->ops->jtag_shift(adapter, tms, tdi, tdo, bits, &native->failure),
        err);
}

static void close_probe(struct pp_probe *probe)
{
    struct pp_native *native = native_of(probe);
    for (size_t i = 0; probe->found_left_over && i < native->debug_port.drop_count; i++)
        native->debug_port.drops[i].found_control = 0;
    native->adapter->stays_in_swd = probe->keeps_trace_running;
    if (swo_stop(probe, NULL) && !probe->keeps_trace_running)
        pp_debug_port_release(&native->debug_port);
    pp_buffer_free(&native->swo.bytes);
    native->adapter->ops->close(native->adapter);
    free(native);
}

/* The port of a core that may have a cache is cacheable from the start. */
static bool use_cache(struct pp_probe *probe, pp_error *err)
{
    (void)probe;
    (void)err;
    return true;
}

static const struct pp_probe_ops swd_operations = {
    .close = close_probe,
    .read = read_words,
    .read_list = read_list,
    .read_repeated = read_repeated,
    .write = write_value,
    .snapshot = take_snapshot,
    .swo_start = swo_start,
    .swo_stop = swo_stop,
    .swo_read = swo_read,
    .wait = wait_for,
    .now_ns = pp_probe_host_now_ns,
    .take_news = take_news,
    .reconnect = reconnect,
    .select_port = select_port,
    .tune_wire = tune_wire,
    .use_cache = use_cache,
};

static const struct pp_probe_ops jtag_operations = {
    .close = close_probe,
    .wait = wait_for,
    .now_ns = pp_probe_host_now_ns,
    .jtag_shift = jtag_shift,
};

struct pp_probe *pp_native_open(struct pp_adapter *adapter, const struct pp_probe_options *options,
                                pp_error *err)
{
    struct pp_native *native = calloc(1, sizeof *native);
    if (!native) {
        adapter->ops->close(adapter);
        pp_fail_memory(err);
        return NULL;
    }
    native->probe =
        (struct pp_probe){.ops = adapter->engine ? &swd_operations : &jtag_operations, .info = adapter->info};
    native->probe.info.stop_round_trips =
        adapter->engine && adapter->engine->ops->quick_stop ? PP_QUICK_ROUND_TRIPS : PP_STEPWISE_ROUND_TRIPS;
    native->adapter = native->swo.adapter = adapter;
    native->debug_port =
        (struct pp_debug_port){.engine = adapter->engine, .between_tries = tend_swo, .context = &native->swo};
    native->clock.fixed = options->wire_hz;
    native->port_is_named = options->port;
    if (options->port)
        native->named_port = *options->port;
    size_t count = 0;
    if (native->named_port.target_select)
        native->debug_port.target_selects[count++] = native->named_port.target_select;
    for (const uint32_t *next = options->target_selects; next && *next && count + 1 < PP_MOST_DROPS; next++)
        native->debug_port.target_selects[count++] = *next;
    native->debug_port.target_selects[count] = RP2040_FIRST_CORE;

    if (pp_native_set_clock(native, options->wire_hz ? options->wire_hz : PP_WIRE_FIRST_HZ) &&
        (!adapter->engine || attach(native) || native->failure.code != PP_E_PROBE))
        return &native->probe;
    conclude(native, false, err);
    close_probe(&native->probe);
    return NULL;
}
