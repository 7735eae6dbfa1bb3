#include "probe/adi/debug_port.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/adi/registers.h"
#include "probe/probe.h"

#define WAIT_TIMEOUT (100 * PP_MS)
#define POWER_TIMEOUT (100 * PP_MS)
#define POWER_REQUESTS (CTRL_CDBGPWRUPREQ | CTRL_CSYSPWRUPREQ)
#define POWER_ACKS (CTRL_CDBGPWRUPACK | CTRL_CSYSPWRUPACK)
#define CTRL_SETTINGS (POWER_REQUESTS | CTRL_MASKLANE | CTRL_TRNMODE | CTRL_ORUNDETECT)

/* An RP2040 resets when its rescue port is powered up. */
#define RESCUE_PORT_DPIDR 0x10212927U
#define IS_RESCUE_PORT(target_select) ((target_select) >> 28 == 0xF)
#define SAME_CHIP(a, b) ((((a) ^ (b)) & 0x0FFFFFFFU) == 0)

enum {
    MOST_TRIES = 8,
    LEAST_WORDS = 4,
};

struct attempts {
    unsigned failures;
    uint64_t give_up_ns;
};

/* ABORT is taken even while the bus is stalled. A WAIT is then the answer to the read of RDBUFF with which a
 * probe's firmware follows a write. */
static enum pp_outcome clear_errors(struct pp_debug_port *port, uint32_t bits, pp_error *err)
{
    struct pp_engine *engine = port->engine;
    if (engine->memory_only)
        return PP_OUTCOME_OK;
    enum pp_outcome outcome = engine->ops->access(engine, PP_DEBUG_PORT, DP_ABORT, false, &bits, err);
    return outcome == PP_OUTCOME_WAIT ? PP_OUTCOME_OK : outcome;
}

/* For the steps of connecting and recovering, which cannot fall back on those. */
static enum pp_outcome access_own(struct pp_debug_port *port, uint32_t offset, bool read, uint32_t *value,
                                  pp_error *err)
{
    struct pp_engine *engine = port->engine;
    for (int tries = 1;; tries++) {
        enum pp_outcome outcome = engine->ops->access(engine, PP_DEBUG_PORT, offset, read, value, err);
        if (outcome == PP_OUTCOME_OK || outcome == PP_OUTCOME_SILENT || outcome == PP_OUTCOME_ERROR ||
            tries == MOST_TRIES)
            return outcome;
        /* A transfer that an earlier debugger left stuck blocks the port until it is aborted. */
        bool stuck = outcome == PP_OUTCOME_WAIT && tries >= MOST_TRIES / 2;
        if (outcome != PP_OUTCOME_GARBLED &&
            clear_errors(port, ABORT_CLEAR_ALL | (stuck ? ABORT_TRANSFER : 0), err) == PP_OUTCOME_ERROR)
            return PP_OUTCOME_ERROR;
    }
}

static enum pp_outcome wake(struct pp_debug_port *port, enum pp_swd_wake from, uint32_t target_select,
                            pp_error *err)
{
    uint32_t id = 0;
    enum pp_outcome outcome = PP_OUTCOME_GARBLED;
    for (int tries = 0; tries < 3 && (outcome == PP_OUTCOME_GARBLED || outcome == PP_OUTCOME_WAIT); tries++) {
        /* A line reset does not end a stuck transfer. */
        if (outcome == PP_OUTCOME_WAIT &&
            clear_errors(port, ABORT_CLEAR_ALL | ABORT_TRANSFER, err) == PP_OUTCOME_ERROR)
            return PP_OUTCOME_ERROR;
        outcome = port->engine->ops->connect(port->engine, from, target_select, &id, err);
    }
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    if (id == RESCUE_PORT_DPIDR)
        return PP_OUTCOME_SILENT;
    port->id = id;
    return outcome;
}

static enum pp_outcome wake_somehow(struct pp_debug_port *port, uint32_t target_select, pp_error *err)
{
    enum pp_outcome outcome =
        wake(port, target_select ? PP_SWD_FROM_SWD : PP_SWD_FROM_JTAG, target_select, err);
    if (outcome == PP_OUTCOME_OK || outcome == PP_OUTCOME_ERROR || port->engine->wakes_itself)
        return outcome;
    return wake(port, PP_SWD_FROM_DORMANT, target_select, err);
}

static enum pp_outcome read_target_id(struct pp_debug_port *port, pp_error *err)
{
    port->target_id = 0;
    if (DPIDR_VERSION(port->id) < 2 || port->engine->first_port_only)
        return PP_OUTCOME_OK;
    return access_own(port, DP_TARGETID, true, &port->target_id, err);
}

/* With none selected, all ports of a multidrop wire may answer at once, and all would take our writes. So a
 * chip that is known to have several is asked again by name. */
static enum pp_outcome find_first_drop(struct pp_debug_port *port, pp_error *err)
{
    uint32_t chosen = 0;
    enum pp_outcome outcome = wake_somehow(port, 0, err);
    if (outcome == PP_OUTCOME_OK)
        outcome = read_target_id(port, err);
    for (size_t i = 0; i < PP_MOST_DROPS && !port->engine->wakes_itself && outcome != PP_OUTCOME_ERROR; i++) {
        uint32_t candidate = port->target_selects[i];
        if (!candidate || IS_RESCUE_PORT(candidate) ||
            (outcome == PP_OUTCOME_OK && (chosen || !SAME_CHIP(candidate, port->target_id))))
            continue;
        chosen = candidate;
        outcome = wake_somehow(port, candidate, err);
        if (outcome == PP_OUTCOME_OK)
            outcome = read_target_id(port, err);
    }
    if (outcome == PP_OUTCOME_OK)
        port->drops[port->drop_count++] = (struct pp_drop){.target_select = chosen};
    return outcome;
}

/* Some chips never acknowledge system power, and work all the same. */
static enum pp_outcome await_power(struct pp_debug_port *port, pp_error *err)
{
    uint32_t status = 0;
    for (uint64_t end_ns = pp_now_ns() + POWER_TIMEOUT;; pp_sleep_ns(PP_MS)) {
        bool late = pp_now_ns() > end_ns;
        enum pp_outcome outcome = access_own(port, DP_CTRL_STAT, true, &status, err);
        if (outcome != PP_OUTCOME_OK || (status & POWER_ACKS) == POWER_ACKS)
            return outcome;
        if (late)
            break;
    }
    if (status & CTRL_CDBGPWRUPACK)
        return PP_OUTCOME_OK;
    pp_fail(err, PP_E_TARGET, "the debug port does not power up: CTRL/STAT stays 0x%08" PRIx32, status);
    return PP_OUTCOME_ERROR;
}

static enum pp_outcome power_up(struct pp_debug_port *port, pp_error *err)
{
    struct pp_drop *drop = &port->drops[port->drop];
    uint32_t status = 0;
    if (port->engine->memory_only)
        return PP_OUTCOME_OK;
    enum pp_outcome outcome = access_own(port, DP_CTRL_STAT, true, &status, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    bool lost_power = drop->powered && !(status & CTRL_CDBGPWRUPREQ);
    port->power_losses += lost_power;
    if (lost_power || !drop->powered)
        drop->found_control = status & CTRL_SETTINGS;

    uint32_t wanted =
        (status & CTRL_MASKLANE) | POWER_REQUESTS | (port->engine->detects_overruns ? CTRL_ORUNDETECT : 0);
    bool as_wanted = (status & CTRL_SETTINGS) == wanted;
    if (!as_wanted)
        outcome = access_own(port, DP_CTRL_STAT, false, &wanted, err);
    drop->powered = outcome == PP_OUTCOME_OK || (drop->powered && !lost_power);
    if (outcome != PP_OUTCOME_OK || (as_wanted && status & CTRL_CDBGPWRUPACK))
        return outcome;
    return await_power(port, err);
}

static bool fail_on_wire(enum pp_outcome outcome, pp_error *err)
{
    if (outcome == PP_OUTCOME_WAIT)
        return pp_fail(err, PP_E_TARGET, "the debug port keeps answering WAIT, so the chip's bus is stalled");
    if (outcome == PP_OUTCOME_SILENT)
        return pp_fail(err, PP_E_TARGET, "the debug port is silent on SWD");
    return outcome != PP_OUTCOME_ERROR &&
           pp_fail(err, PP_E_TARGET, "what comes back on SWD is garbled; a lower --speed may help");
}

bool pp_debug_port_connect(struct pp_debug_port *port, pp_error *err)
{
    port->knows_upper = false;
    enum pp_outcome outcome = port->drop_count
                                  ? wake_somehow(port, port->drops[port->drop].target_select, err)
                                  : find_first_drop(port, err);
    if (outcome == PP_OUTCOME_OK)
        outcome = power_up(port, err);
    port->connected = outcome == PP_OUTCOME_OK;
    if (outcome == PP_OUTCOME_SILENT && !port->drop_count && port->engine->wakes_itself)
        return pp_fail(err, PP_E_TARGET,
                       "the debug port is silent on SWD; an ST-Link cannot reach an RP2040 or RP2350");
    return port->connected || fail_on_wire(outcome, err);
}

bool pp_debug_port_select(struct pp_debug_port *port, uint32_t target_select, pp_error *err)
{
    if (IS_RESCUE_PORT(target_select))
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "TARGETSEL 0x%08" PRIx32 " is a rescue port, which would reset the chip",
                       target_select);
    if (target_select && port->engine->wakes_itself)
        return pp_fail(err, PP_E_UNSUPPORTED, "this probe cannot select a debug port on a multidrop wire");
    size_t former = port->drop;
    size_t drop = 0;
    while (drop < port->drop_count && port->drops[drop].target_select != target_select)
        drop++;
    if (drop == former && port->drop_count)
        return true;
    if (!target_select && drop == port->drop_count)
        return pp_fail(err, PP_E_UNSUPPORTED, "a debug port on a multidrop wire needs its TARGETSEL value");
    if (drop == PP_MOST_DROPS)
        return pp_fail(err, PP_E_UNSUPPORTED, "at most %d debug ports can be used", PP_MOST_DROPS);
    if (drop == port->drop_count)
        port->drops[port->drop_count++] = (struct pp_drop){.target_select = target_select};
    port->drop = drop;
    if (pp_debug_port_connect(port, err))
        return true;
    port->drop = former;
    return false;
}

/* A line reset, after which the port either answers or is gone. */
static bool resynchronise(struct pp_debug_port *port, pp_error *err)
{
    unsigned power_losses = port->power_losses;
    if (!pp_debug_port_connect(port, err))
        return false;
    port->wire_errors += port->power_losses == power_losses;
    return true;
}

static bool clear_or_resynchronise(struct pp_debug_port *port, uint32_t bits, pp_error *err)
{
    enum pp_outcome outcome = clear_errors(port, bits, err);
    return outcome == PP_OUTCOME_OK || (outcome != PP_OUTCOME_ERROR && resynchronise(port, err));
}

/* A FAULT may only mean that the wire upset an earlier transfer, or that the power was off. */
static bool recover_from_fault(struct pp_debug_port *port, uint32_t address, pp_error *err)
{
    uint32_t status = CTRL_CDBGPWRUPREQ;
    enum pp_outcome outcome =
        port->engine->memory_only ? PP_OUTCOME_OK : access_own(port, DP_CTRL_STAT, true, &status, err);
    if (outcome == PP_OUTCOME_ERROR)
        return false;
    if (outcome != PP_OUTCOME_OK || !(status & CTRL_CDBGPWRUPREQ))
        return resynchronise(port, err);
    if (!clear_or_resynchronise(port, ABORT_CLEAR_ALL, err))
        return false;
    port->wire_errors += (status & CTRL_WDATAERR) != 0;
    if (status & (CTRL_WDATAERR | CTRL_STICKYORUN) && !(status & CTRL_STICKYERR))
        return true;
    port->refused = true;
    return pp_fail(err, PP_E_TARGET, "the chip refused an access at 0x%08" PRIx32, address);
}

static bool recover_from_wait(struct pp_debug_port *port, struct attempts *attempts, pp_error *err)
{
    if (!attempts->give_up_ns)
        attempts->give_up_ns = pp_now_ns() + WAIT_TIMEOUT;
    if (attempts->failures <= MOST_TRIES || pp_now_ns() < attempts->give_up_ns)
        return clear_or_resynchronise(port, ABORT_CLEAR_ALL, err);
    return clear_or_resynchronise(port, ABORT_CLEAR_ALL | ABORT_TRANSFER, err) &&
           fail_on_wire(PP_OUTCOME_WAIT, err);
}

/* Returns whether to try again. */
static bool recover(struct pp_debug_port *port, enum pp_outcome outcome, uint32_t address,
                    struct attempts *attempts, pp_error *err)
{
    attempts->failures++;
    port->knows_upper = false;
    if (outcome == PP_OUTCOME_ERROR || (port->between_tries && !port->between_tries(port->context, err)))
        return false;
    if (outcome == PP_OUTCOME_WAIT)
        return recover_from_wait(port, attempts, err);
    if (attempts->failures > MOST_TRIES) {
        port->connected = false;
        return fail_on_wire(outcome, err);
    }
    if (outcome == PP_OUTCOME_FAULT)
        return recover_from_fault(port, address, err);
    if (outcome == PP_OUTCOME_SILENT)
        return resynchronise(port, err);
    port->wire_errors++;
    return clear_or_resynchronise(port, ABORT_CLEAR_ALL, err);
}

static bool stay_connected(struct pp_debug_port *port, pp_error *err)
{
    port->refused = false;
    return port->connected || pp_debug_port_connect(port, err);
}

bool pp_debug_port_access(struct pp_debug_port *port, uint32_t number, uint32_t offset, bool read,
                          uint32_t *value, pp_error *err)
{
    struct attempts attempts = {0};
    for (bool going = stay_connected(port, err); going;) {
        enum pp_outcome outcome = port->engine->ops->access(port->engine, number, offset, read, value, err);
        if (outcome == PP_OUTCOME_OK)
            return true;
        going = recover(port, outcome, offset, &attempts, err);
    }
    return false;
}

/* Even 0 must be written: another debugger may have left anything there. */
static enum pp_outcome set_upper_address(struct pp_debug_port *port, const struct pp_mem_ap *memory,
                                         pp_error *err)
{
    uint32_t value = memory->upper_address;
    if (!memory->large_addresses ||
        (port->knows_upper && port->upper_port == memory->number && port->upper_address == value))
        return PP_OUTCOME_OK;
    port->upper_port = memory->number;
    port->upper_address = value;
    enum pp_outcome outcome = port->engine->ops->access(
        port->engine, memory->number, AP_FIRST_REGISTER(port->id) + AP_TAR_UPPER, false, &value, err);
    port->knows_upper = outcome == PP_OUTCOME_OK;
    return outcome;
}

static size_t words_at_once(const struct pp_debug_port *port, const struct pp_read *read)
{
    size_t count = PP_MIN(read->count, port->safe_words ? port->safe_words : PP_PROBE_MOST_WORDS);
    return read->step ? PP_MIN(count, (TAR_PAGE_BYTES - read->address % TAR_PAGE_BYTES + 3) / 4) : count;
}

/* An error spoils the rest of its block, or all of it, so blocks shrink after one and grow back slowly. */
static void adapt_length(struct pp_debug_port *port, enum pp_outcome outcome, size_t tried)
{
    if (outcome == PP_OUTCOME_OK && tried == port->safe_words)
        port->safe_words = tried > PP_PROBE_MOST_WORDS * 3 / 4 ? 0 : tried + tried / 8 + 1;
    else if (outcome != PP_OUTCOME_OK && outcome != PP_OUTCOME_FAULT && tried > LEAST_WORDS)
        port->safe_words = tried / 2;
}

bool pp_debug_port_read_some(struct pp_debug_port *port, const struct pp_mem_ap *memory, struct pp_read *read,
                             pp_error *err)
{
    struct attempts attempts = {0};
    for (bool going = stay_connected(port, err); going;) {
        struct pp_read part = *read;
        size_t done = 0;
        part.count = words_at_once(port, read);
        enum pp_outcome outcome = set_upper_address(port, memory, err);
        if (outcome == PP_OUTCOME_OK)
            outcome = port->engine->ops->read(port->engine, memory, &part, &done, err);
        adapt_length(port, outcome, part.count);
        pp_read_advance(read, done);
        going = outcome == PP_OUTCOME_OK ||
                recover(port, outcome, pp_read_address(&part, PP_MIN(done, part.count - 1)), &attempts, err);
        if (going && done)
            return true;
    }
    return false;
}

bool pp_debug_port_write(struct pp_debug_port *port, const struct pp_mem_ap *memory, uint32_t address,
                         uint32_t value, unsigned size, pp_error *err)
{
    struct attempts attempts = {0};
    for (bool going = stay_connected(port, err); going;) {
        enum pp_outcome outcome = set_upper_address(port, memory, err);
        if (outcome == PP_OUTCOME_OK)
            outcome = port->engine->ops->write(port->engine, memory, address, value, size, err);
        if (outcome == PP_OUTCOME_OK)
            return true;
        going = recover(port, outcome, address, &attempts, err);
    }
    return false;
}

void pp_debug_port_release(struct pp_debug_port *port)
{
    for (size_t i = 0; i < port->drop_count; i++) {
        struct pp_drop *drop = &port->drops[i];
        if (drop->powered && pp_debug_port_select(port, drop->target_select, NULL) &&
            stay_connected(port, NULL)) {
            uint32_t control = drop->found_control;
            pp_debug_port_access(port, PP_DEBUG_PORT, DP_CTRL_STAT, false, &control, NULL);
        }
        drop->powered = false;
    }
    port->connected = false;
}
