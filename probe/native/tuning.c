#include "probe/native/tuning.h"

#include "base/array.h"
#include "probe/adi/registers.h"
#include "probe/cortex_m.h"

enum {
    TRIAL_WORDS = 128,
    SINGLE_TRIAL_WORDS = 16, /* Where each takes a round trip. */
};

bool pp_native_set_clock(struct pp_native *native, uint32_t hz)
{
    if (!native->adapter->ops->set_clock(native->adapter, &hz, &native->failure))
        return false;
    native->probe.info.wire_hz = native->clock.hz = hz;
    return true;
}

static bool lost_contact(const struct pp_native *native)
{
    return native->failure.code == PP_E_TARGET && !native->debug_port.connected;
}

/* If a slower clock helps a chip that has kept its power, the faster one was at fault. */
bool pp_native_connect_slower(struct pp_native *native)
{
    struct pp_debug_port *port = &native->debug_port;
    uint32_t failed_hz = native->clock.hz;
    uint32_t slower_hz = failed_hz > PP_WIRE_FIRST_HZ ? PP_WIRE_FIRST_HZ : PP_WIRE_LEAST_HZ;
    unsigned power_losses = port->power_losses;
    if (!lost_contact(native) || native->clock.fixed || failed_hz <= slower_hz ||
        !pp_native_set_clock(native, slower_hz))
        return false;
    native->clock.wished_hz = 0;
    if (!pp_debug_port_connect(port, &native->failure)) {
        if (lost_contact(native))
            pp_native_set_clock(native, PP_MIN(failed_hz, PP_WIRE_FIRST_HZ));
        return false;
    }
    if (port->power_losses == power_losses)
        pp_wire_clock_back_off(&native->clock, failed_hz);
    else if (slower_hz < PP_WIRE_FIRST_HZ)
        return pp_native_set_clock(native, failed_hz);
    return true;
}

bool pp_native_watch_errors(struct pp_native *native, size_t words)
{
    size_t errors = native->debug_port.wire_errors;
    native->debug_port.wire_errors = 0;
    if (!pp_wire_clock_count(&native->clock, words, errors))
        return true;
    uint32_t hz = pp_wire_clock_back_off(&native->clock, native->clock.hz);
    return !hz || pp_native_set_clock(native, hz);
}

/* Reads what never changes, and is not harmed if the wire turns the request into a write: CPUID, or on a bus
 * that may have no such thing, the access port's own ID. */
static bool read_constant(struct pp_native *native, struct pp_read *read)
{
    struct pp_debug_port *port = &native->debug_port;
    const struct pp_memory_port *memory = &native->ports[native->port].memory;
    if (!pp_swo_pump_tend(&native->swo, &native->failure))
        return false;
    if (memory->has_core || port->engine->memory_only)
        return pp_debug_port_read_some(port, &memory->ap, read, &native->failure);
    uint32_t *word = read->words;
    pp_read_advance(read, 1);
    return pp_debug_port_access(port, memory->ap.number, AP_FIRST_REGISTER(port->id) + AP_IDR, true, word,
                                &native->failure);
}

/* Sets `*clean`, and fails only if the probe does. */
static bool try_clock(struct pp_native *native, uint32_t expected, bool *clean)
{
    struct pp_debug_port *port = &native->debug_port;
    uint32_t words[TRIAL_WORDS] = {0};
    bool in_blocks = native->ports[native->port].memory.has_core && native->probe.info.block_reads;
    size_t count = in_blocks ? TRIAL_WORDS : SINGLE_TRIAL_WORDS;
    struct pp_read read = {.address = PP_CPUID, .words = words, .count = count};
    *clean = true;
    port->wire_errors = 0;
    while (*clean && read.count)
        *clean = read_constant(native, &read);
    if (!*clean && native->failure.code != PP_E_TARGET)
        return false;
    /* A stray error is left to the count that goes on all through the run. */
    *clean = *clean && port->wire_errors <= 1;
    for (size_t i = 0; *clean && i < count; i++)
        *clean = words[i] == expected;
    port->wire_errors = 0;
    return true;
}

bool pp_native_tune(struct pp_native *native, uint32_t hz)
{
    uint32_t proven_hz = native->clock.hz;
    uint32_t expected = 0;
    struct pp_read read = {.address = PP_CPUID, .words = &expected, .count = 1};
    if (!read_constant(native, &read))
        return false;
    while (hz > proven_hz) {
        bool clean = true;
        if (!pp_native_set_clock(native, hz) ||
            (native->clock.hz > proven_hz && !try_clock(native, expected, &clean)))
            return false;
        if (clean)
            return true;
        hz = PP_MAX(pp_wire_clock_back_off(&native->clock, native->clock.hz), proven_hz);
    }
    return pp_native_set_clock(native, hz);
}
