#include "targets/cortex_m/broadcast.h"

#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/capture.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/swo_budget.h"
#include "targets/cortex_m/swo_output.h"
#include "targets/cortex_m/swo_pilot.h"
#include "targets/cortex_m/swo_plan.h"

#define SHORTEST_TRIAL (500 * PP_MS)
#define LONGEST_TRIAL (4 * PP_SECOND)
#define CLOCK_WELL_KNOWN 0.003
#define CLOCK_USABLE 0.05
#define NOTABLE_DIFFERENCE 0.02

enum {
    USUAL_BAUD = 2000000, /* Twelve samples a bit on the commonest cheap analysers. */
};

#define WARN(core, code, ...) pp_event_list_add_text(&(core)->notes, PP_EVENT_WARNING, 0, code, __VA_ARGS__)

static void keep_warnings(void *context, const struct pp_batch *batch)
{
    struct pp_core *core = context;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++)
        if (event->kind == PP_EVENT_WARNING &&
            (event->detail == PP_WARN_ELF_MISMATCH || event->detail == PP_WARN_CLOCK_DIFFERS))
            WARN(core, event->detail, "%s", pp_event_text(batch, event));
}

/* A short run of polling, since a capture knows every way in which the cycle counter can mislead. */
static bool run_trial(struct pp_core *core, const struct pp_broadcast_request *request,
                      struct pp_capture_findings *findings, pp_error *err)
{
    const struct pp_capture_options options = {
        .method = PP_METHOD_PCSR, .clock_hz = request->clock_hz, .symbols = request->symbols};
    const struct pp_sink sink = {keep_warnings, core};
    struct pp_capture *capture = pp_capture_new(core, &options, err);
    bool ok = capture;
    for (bool is_over = false; ok && !is_over;) {
        pp_error cause;
        /* A core with no DWT_PCSR can still send samples. */
        ok = pp_capture_step(capture, sink, &cause) || cause.code == PP_E_UNSUPPORTED ||
             pp_pass_on(err, &cause);
        ok = ok && (!request->interrupted() || pp_fail(err, PP_E_IO, "interrupted; SWO was not turned on"));
        *findings = pp_capture_findings(capture);
        uint64_t time_ns = pp_capture_time_ns(capture);
        bool is_known = request->clock_hz || !core->has_trace_packets ||
                        (findings->clock_hz > 0 && findings->clock_uncertainty <= CLOCK_WELL_KNOWN);
        is_over = time_ns > LONGEST_TRIAL || (time_ns > SHORTEST_TRIAL && (is_known || findings->gap));
    }
    pp_capture_free(capture);
    return ok && (!findings->gap || pp_core_prepare(core, err));
}

static bool check_means(const struct pp_core *core, pp_error *err)
{
    const struct pp_probe_info *info = &core->probe->info;
    const char *why = pp_swo_chip_obstacle(core);
    if (!why && info->uses_jtag)
        why = "the probe is using JTAG, whose TDO is the SWO pin; select the SWD transport";
    if (!why && info->swo_shared)
        why = "OpenOCD is capturing it for someone else, at a rate that must not change";
    if (!why)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "SWO cannot be turned on: %s", why);
    return pp_hint(err, "`probeprof record` can poll the PC through the probe instead");
}

static bool settle_clock(const struct pp_broadcast_request *request,
                         const struct pp_capture_findings *findings, struct pp_broadcast *broadcast,
                         pp_error *err)
{
    broadcast->clock_hz = request->clock_hz;
    if (request->clock_hz)
        return true;
    if (findings->gap || findings->clock_hz < 1 || findings->clock_hz >= UINT32_MAX ||
        findings->clock_uncertainty > CLOCK_USABLE) {
        pp_fail(err, PP_E_TARGET, "the core's clock could not be measured%s",
                findings->gap == PP_GAP_HALTED ? ", because the core is halted" : "");
        return pp_hint(err, "give it, as in --clock 72MHz");
    }
    /* A whole number of megahertz that the measurement allows is likelier than the measurement itself. */
    double whole_hz = round(findings->clock_hz / 1e6) * 1e6;
    double off = fabs(whole_hz / findings->clock_hz - 1);
    bool is_whole = off <= findings->clock_uncertainty && whole_hz < UINT32_MAX;
    broadcast->clock_hz = (uint32_t)(is_whole ? whole_hz : findings->clock_hz);
    broadcast->clock_uncertainty = findings->clock_uncertainty + (is_whole ? off : 0);
    return true;
}

/* Manchester takes two ticks of the divided trace clock for a bit. */
static bool choose_baud(struct pp_core *core, const struct pp_broadcast_request *request,
                        struct pp_broadcast *broadcast, uint32_t *divider, pp_error *err)
{
    double trace_hz;
    if (!pp_chip_trace_hz(&core->chip, core->probe, broadcast->clock_hz, &trace_hz, err))
        return false;
    double top_baud = trace_hz / (request->manchester ? 2 : 1);
    uint32_t wanted = request->baud ? request->baud : USUAL_BAUD, rounded;
    while (!request->baud && wanted < pp_swo_least_baud(broadcast->clock_hz))
        wanted *= 2;
    if (!pp_swo_plan_baud((uint32_t)fmin(top_baud, UINT32_MAX), wanted, divider, &rounded, err))
        return pp_hint(err, "give a higher --baud");
    broadcast->baud = top_baud / *divider;
    if (!request->baud || fabs(broadcast->baud / wanted - 1) <= NOTABLE_DIFFERENCE)
        return true;
    struct pp_buffer faster = {0};
    if (*divider > 1)
        pp_buffer_printf(&faster, "The next rate up is %.4g Mbaud.", top_baud / (*divider - 1) / 1e6);
    WARN(core, PP_WARN_BAUD_DIFFERS,
         "The pin runs at %.4g Mbaud, not %.4g: %s the %.4g MHz trace clock over a whole number. %s",
         broadcast->baud / 1e6, wanted / 1e6,
         request->manchester ? "Manchester's bit rate is half of" : "the rate is", trace_hz / 1e6,
         faster.size ? pp_buffer_text(&faster) : "There is no faster one.");
    pp_buffer_free(&faster);
    return true;
}

static bool choose_period(struct pp_core *core, const struct pp_broadcast_request *request,
                          struct pp_broadcast *broadcast, pp_error *err)
{
    /* In Manchester too a byte can take ten bits: the TPIU may send each as a burst of its own. */
    uint32_t hz = broadcast->clock_hz, baud = (uint32_t)fmin(broadcast->baud, UINT32_MAX), fitting;
    if (!pp_swo_plan_period(hz, baud, &fitting, NULL)) {
        pp_fail(err, PP_E_UNSUPPORTED, "%.0f baud is too slow for a %.4g MHz core", broadcast->baud,
                hz / 1e6);
        return pp_hint(err, "its fewest samples need %" PRIu32 " baud", pp_swo_least_baud(hz));
    }
    if (!request->samples_per_s) {
        broadcast->period_cycles =
            request->features.exceptions ? pp_swo_budget_first_period(hz, baud) : fitting;
        return true;
    }
    broadcast->period_cycles = pp_swo_period_for_rate(hz, request->samples_per_s);
    double rate = (double)hz / broadcast->period_cycles;
    double load = pp_swo_link_load(hz, baud, broadcast->period_cycles);
    if (load > 1)
        WARN(core, PP_WARN_RATE,
             "%.0f samples a second need %.2f times what the pin carries, so the chip will drop some. --rate "
             "%.0f (a period of %" PRIu32 " cycles) would fit.",
             rate, load, (double)hz / fitting, fitting);
    else if (fabs(rate / request->samples_per_s - 1) > 0.25)
        WARN(core, PP_WARN_RATE,
             "The nearest rate that the DWT can do at this clock is %.0f samples a second.", rate);
    return true;
}

static bool turn_on(struct pp_core *core, unsigned group, uint32_t address, uint32_t bits, const char *lack,
                    pp_error *err)
{
    uint32_t took = 0;
    return !bits || (pp_journal_change(core->journal, group, address, bits, bits, &took, err) &&
                     (took == bits || pp_fail(err, PP_E_UNSUPPORTED, "%s", lack)));
}

static bool start_features(struct pp_core *core, const struct pp_feature_request *features, pp_error *err)
{
    bool stamped;
    return (!features->exceptions || pp_swo_output_stamp(core, &stamped, err)) &&
           turn_on(core, PP_CHANGE_SAMPLING, DWT_CTRL, features->exceptions ? DWT_CTRL_EXCTRCENA : 0,
                   "this core's DWT has no exception trace", err) &&
           turn_on(core, PP_CHANGE_OUTPUT, ITM_TER, features->itm_ports,
                   "this ITM lacks a port that --itm-port names", err);
}

bool pp_broadcast_start(struct pp_core *core, const struct pp_broadcast_request *request,
                        struct pp_broadcast *broadcast, pp_error *err)
{
    *broadcast = (struct pp_broadcast){0};
    struct pp_capture_findings findings = {0};
    uint32_t divider = 1;
    if (!run_trial(core, request, &findings, err) || !check_means(core, err) ||
        !settle_clock(request, &findings, broadcast, err) ||
        !choose_baud(core, request, broadcast, &divider, err) ||
        !choose_period(core, request, broadcast, err) ||
        !pp_swo_output_broadcast(core, divider, request->manchester, err) ||
        !start_features(core, &request->features, err) ||
        !pp_swo_output_sample(core, broadcast->period_cycles, err))
        return false;
    if (findings.clock_stops_in_sleep)
        WARN(core, PP_WARN_SLEEP_STOPS_CLOCK,
             "This core's clock stops in sleep, and the samples with it: a capture will give shares of the "
             "time "
             "awake.");
    core->keeps_changes = core->probe->keeps_trace_running = true;
    return true;
}

bool pp_broadcast_is_on(struct pp_core *core, bool *is_on, pp_error *err)
{
    uint32_t control = 0;
    bool ok = core->identity.kind.baseline || pp_probe_read_word(core->probe, DWT_CTRL, &control, err);
    *is_on = control & DWT_CTRL_PCSAMPLENA;
    return ok;
}
