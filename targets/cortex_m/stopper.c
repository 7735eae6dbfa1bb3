#include "targets/cortex_m/stopper.h"

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/cortex_m/registers.h"

enum {
    TIMED_READS = 5,
    USUAL_WIRE_HZ = 1000000,
};

bool pp_stopper_estimate(struct pp_probe *probe, uint32_t stack_bytes, uint64_t *stop_ns, pp_error *err)
{
    if (!probe->ops->snapshot) {
        pp_fail(err, PP_E_UNSUPPORTED, "the core cannot be stopped for samples through %s", probe->info.name);
        return pp_hint(
            err, "a GDB server would take each stop for a breakpoint; use OpenOCD, or the probe directly");
    }
    uint64_t round_trip_ns = PP_SECOND;
    for (unsigned i = 0; i < TIMED_READS; i++) {
        uint32_t word;
        uint64_t begin_ns = pp_probe_now_ns(probe);
        if (!pp_probe_read_word(probe, PP_CPUID, &word, err))
            return false;
        uint64_t took_ns = pp_probe_now_ns(probe) - begin_ns;
        round_trip_ns = PP_MIN(round_trip_ns, took_ns);
    }
    uint64_t wire_hz = probe->info.wire_hz ? probe->info.wire_hz : USUAL_WIRE_HZ;
    uint64_t trips = stack_bytes ? probe->info.stop_round_trips : (probe->info.stop_round_trips + 2) / 2;
    *stop_ns = trips * round_trip_ns + stack_bytes / 4 * PP_SECOND * PP_PROBE_CLOCKS_PER_READ / wire_hz;
    return true;
}

static void report(struct pp_run_context *run, uint64_t halted_ns)
{
    run->halted_ns += halted_ns;
    pp_event_list_add(&run->events, PP_EVENT_HALT, pp_run_time(run),
                      (uint32_t)PP_MIN((halted_ns + PP_US - 1) / PP_US, UINT32_MAX), 0);
}

bool pp_stopper_take(struct pp_run_context *run, struct pp_snapshot_plan *plan, struct pp_snapshot *snapshot,
                     pp_error *err)
{
    struct pp_probe *probe = run->probe;
    struct pp_journal *journal = run->core->journal;
    const uint32_t addresses[] = {PP_DFSR, PP_DHCSR};
    uint32_t words[2];
    if (!probe->ops->read_list(probe, addresses, words, 2, err))
        return false;
    run->status_bits |= words[1];
    snapshot->outcome = PP_SNAPSHOT_FOREIGN;
    if (pp_snapshot_must_wait(words[1]))
        return true;
    plan->old_causes = words[0];
    plan->settings = words[1] & PP_DHCSR_DEBUGEN ? words[1] & PP_DHCSR_SETTINGS : 0;

    /* The note is there only while the stop is ours, so that no later clean-up ends another debugger's. */
    uint32_t resume = PP_DHCSR_KEY | plan->settings;
    bool noted = !probe->info.server_resumes;
    if (noted && !pp_journal_owe(journal, PP_CHANGE_HALT, PP_DHCSR, resume, err))
        return false;
    bool ok = probe->ops->snapshot(probe, plan, snapshot, err);
    if (snapshot->left_stopped) {
        run->stopped_since_ns = pp_run_time(run) - PP_MIN(snapshot->halted_ns, pp_run_time(run) - 1);
        if (!noted)
            pp_journal_owe(journal, PP_CHANGE_HALT, PP_DHCSR, resume, NULL);
    } else if (noted) {
        pp_journal_cancel(journal, PP_CHANGE_HALT);
    }
    bool ours = snapshot->outcome != PP_SNAPSHOT_FOREIGN;
    run->status_bits |= snapshot->statuses & ~(ours ? (uint32_t)PP_DHCSR_HALTED : 0);
    if (snapshot->halted_ns && !snapshot->left_stopped)
        report(run, snapshot->halted_ns);
    return ok;
}

bool pp_stopper_settle(struct pp_run_context *run, pp_error *err)
{
    if (!run->stopped_since_ns)
        return true;
    if (!pp_journal_pay(run->core->journal, PP_CHANGE_HALT, err))
        return false;
    report(run, pp_run_time(run) - run->stopped_since_ns);
    run->stopped_since_ns = 0;
    return true;
}
