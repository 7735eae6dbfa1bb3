#include "probe/snapshot.h"

#include "base/array.h"

struct stop {
    struct pp_probe *probe;
    const struct pp_snapshot_plan *plan;
    struct pp_snapshot *snapshot;
    uint64_t begin_ns;
    uint32_t causes;
};

static bool write_control(const struct stop *stop, uint32_t bits, pp_error *err)
{
    return pp_probe_write_word(stop->probe, PP_DHCSR, PP_DHCSR_KEY | stop->plan->settings | bits, err);
}

static bool await_status(struct stop *stop, uint32_t bit, bool *seen, pp_error *err)
{
    *seen = false;
    for (unsigned i = 0; i < PP_SNAPSHOT_TRIES && !*seen; i++) {
        uint32_t status;
        if (!pp_probe_read_word(stop->probe, PP_DHCSR, &status, err))
            return false;
        stop->snapshot->statuses |= status;
        *seen = status & bit;
    }
    return true;
}

/* Every register takes the core as long, so one that was ready within a round trip speaks for the rest. */
static bool read_registers(struct stop *stop, bool *ready, pp_error *err)
{
    struct pp_stopped_core *core = &stop->snapshot->core;
    bool prompt = false;
    for (uint32_t number = 0; number < PP_CORE_REGISTERS && *ready; number++) {
        bool idle_pointer =
            number == PP_REGISTER_PSP && !(core->registers[PP_REGISTER_XPSR] & PP_XPSR_EXCEPTION);
        if (!(stop->plan->registers >> number & 1) || idle_pointer)
            continue;
        uint32_t status = PP_DHCSR_READY;
        if (!pp_probe_write_word(stop->probe, PP_DCRSR, number, err) ||
            (!prompt && !pp_probe_read_word(stop->probe, PP_DHCSR, &status, err)))
            return false;
        stop->snapshot->statuses |= status;
        prompt = status & PP_DHCSR_READY;
        if ((!prompt && !await_status(stop, PP_DHCSR_READY, ready, err)) ||
            !pp_probe_read_word(stop->probe, PP_DCRDR, &core->registers[number], err))
            return false;
    }
    return true;
}

static bool stop_stepwise(struct stop *stop, bool *ready, pp_error *err)
{
    return write_control(stop, PP_DHCSR_DEBUGEN | PP_DHCSR_HALT, err) &&
           await_status(stop, PP_DHCSR_HALTED, ready, err) &&
           pp_probe_read_word(stop->probe, PP_DFSR, &stop->causes, err) && read_registers(stop, ready, err);
}

static uint32_t bytes_to_read(const struct pp_snapshot_plan *plan, uint32_t pointer)
{
    for (size_t i = 0; i < plan->range_count; i++)
        if (pointer >= plan->ranges[i].low && pointer <= plan->ranges[i].top)
            return PP_MIN(plan->ranges[i].top - pointer, plan->most_bytes);
    return 0;
}

/* A stack may end where the RAM does, so a refused read is tried again as far as that could be. */
static bool read_window(struct stop *stop, uint32_t pointer, struct pp_stack_window *window, pp_error *err)
{
    struct pp_probe *probe = stop->probe;
    window->address = pointer & ~3U;
    uint32_t words = bytes_to_read(stop->plan, window->address) / 4, at_once = PP_PROBE_MOST_WORDS;
    while (window->word_count < words) {
        uint32_t address = window->address + 4 * window->word_count;
        uint32_t count = PP_MIN(words - window->word_count, at_once);
        uint32_t sure_count = (PP_RAM_GRAIN - address % PP_RAM_GRAIN) / 4;
        pp_error cause;
        if (probe->ops->read(probe, address, window->words + window->word_count, count, &cause)) {
            window->word_count += count;
            at_once = at_once == PP_PROBE_MOST_WORDS ? at_once : PP_RAM_GRAIN / 4;
        } else if (cause.code != PP_E_TARGET) {
            return pp_pass_on(err, &cause);
        } else if (count <= sure_count) {
            break;
        } else {
            at_once = sure_count;
        }
    }
    return true;
}

static bool stop_and_read(struct stop *stop, bool (*quick)(struct pp_probe *, struct pp_quick_stop *),
                          pp_error *err)
{
    const struct pp_snapshot_plan *plan = stop->plan;
    struct pp_snapshot *snapshot = stop->snapshot;
    struct pp_stopped_core *core = &snapshot->core;
    struct pp_quick_stop at_once = {.halt_word =
                                        PP_DHCSR_KEY | plan->settings | PP_DHCSR_DEBUGEN | PP_DHCSR_HALT,
                                    .wanted = plan->registers,
                                    .registers = core->registers};
    bool ready = quick && quick(stop->probe, &at_once);
    stop->begin_ns = at_once.sent_ns ? at_once.sent_ns : pp_probe_now_ns(stop->probe);
    stop->causes = at_once.causes;
    snapshot->statuses |= at_once.statuses;
    bool ok = ready || stop_stepwise(stop, &ready, err);
    /* Unless debugging was on, no one is waiting for the core to reach a breakpoint. */
    if (plan->settings & PP_DHCSR_DEBUGEN && stop->causes & ~plan->old_causes & PP_DFSR_NOT_REQUESTED)
        snapshot->outcome = PP_SNAPSHOT_FOREIGN;
    if (!ok || !ready || snapshot->outcome == PP_SNAPSHOT_FOREIGN)
        return ok;
    core->known = plan->registers;
    if (!read_window(stop, core->registers[PP_REGISTER_SP], &core->windows[0], err) ||
        (core->registers[PP_REGISTER_XPSR] & PP_XPSR_EXCEPTION &&
         !read_window(stop, core->registers[PP_REGISTER_PSP], &core->windows[1], err)))
        return false;
    snapshot->outcome = PP_SNAPSHOT_TAKEN;
    return true;
}

static bool insist_on_control(const struct stop *stop, uint32_t bits, pp_error *err)
{
    pp_error cause = {.code = PP_E_TARGET};
    for (unsigned i = 0; i < PP_SNAPSHOT_TRIES && cause.code == PP_E_TARGET; i++)
        if (write_control(stop, bits, &cause))
            return true;
    return pp_pass_on(err, &cause);
}

bool pp_snapshot_by_accesses(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                             bool (*quick)(struct pp_probe *probe, struct pp_quick_stop *stop),
                             struct pp_snapshot *snapshot, pp_error *err)
{
    struct stop stop = {probe, plan, snapshot, pp_probe_now_ns(probe), 0};
    *snapshot = (struct pp_snapshot){0};
    bool was_enabled = plan->settings & PP_DHCSR_DEBUGEN;
    bool ok =
        (was_enabled || write_control(&stop, PP_DHCSR_DEBUGEN, err)) && stop_and_read(&stop, quick, err);
    if (snapshot->outcome == PP_SNAPSHOT_FOREIGN)
        return ok;
    bool resumed = insist_on_control(&stop, PP_DHCSR_DEBUGEN, ok ? err : NULL);
    snapshot->halted_ns = pp_probe_now_ns(probe) - stop.begin_ns;
    snapshot->left_stopped = !resumed || (!was_enabled && !insist_on_control(&stop, 0, ok ? err : NULL));
    return ok && !snapshot->left_stopped;
}
