/* sampler.c: gives each core its turns at being sampled, and follows what happens to it. */
#include <stdlib.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "targets/e200/firmware_check.h"
#include "targets/e200/pmu.h"
#include "targets/e200/sampling.h"

#define STEP_TIME (20 * PP_MS)
#define RETRY_TIME (20 * PP_MS)

enum {
    USUAL_STOPS_PER_S = 50,
    REQUESTS_FOR_A_PC = 2,
    NOTABLE_HALTED_PERCENT = 10,
};

struct sampler {
    struct pp_e200_sampling sampling;
    const struct pp_e200_method *method;
    struct pp_e200_firmware_check *check;
};

static uint64_t run_time(struct pp_e200_sampling *sampling)
{
    return pp_attachment_time(&sampling->chip->common);
}

static void enter_gap(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, enum pp_gap gap)
{
    struct pp_e200_sampled_core *sampled = &sampling->cores[core->index];
    uint64_t now_ns = run_time(sampling);
    if (gap)
        sampled->due_ns = now_ns + RETRY_TIME;
    if (gap == sampled->gap)
        return;
    if (sampled->gap)
        pp_e200_add_event(sampling->chip, core->index, PP_EVENT_GAP_END, now_ns, 0, 0);
    sampled->gap = gap;
    if (!gap)
        return;
    pp_e200_add_event(sampling->chip, core->index, PP_EVENT_GAP_BEGIN, now_ns, 0, (uint16_t)gap);
    uint16_t code = PP_WARN_TARGET_LOST;
    const char *what = "stopped answering", *advice = "Check the board's power and the JTAG cable.";
    if (gap == PP_GAP_RESET) {
        code = PP_WARN_TARGET_RESET;
        what = "was in reset";
        advice = "Samples from before and after are counted together.";
    } else if (gap == PP_GAP_HALTED) {
        code = PP_WARN_TARGET_HALTED;
        what = "was found halted";
        advice =
            "If no debugger did that, a run on another computer or probe lost its link: reset the board.";
    }
    pp_e200_add_text(sampling->chip, core->index, PP_EVENT_WARNING, code, "The core %s at %.1f s. %s", what,
                     (double)now_ns / 1e9, advice);
}

bool pp_e200_follow_state(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, uint32_t osr)
{
    enum pp_gap gap = 0;
    if (!pp_osr_answers(osr))
        gap = PP_GAP_NO_TARGET;
    else if (osr & (OSR_RESET | OSR_DEBUG))
        gap = osr & OSR_RESET ? PP_GAP_RESET : PP_GAP_HALTED;
    enter_gap(sampling, core, gap);
    return !gap;
}

void pp_e200_charge_stop(struct pp_e200_sampling *sampling, const struct pp_e200_core *core,
                         const char *remedy)
{
    struct pp_e200_sampled_core *sampled = &sampling->cores[core->index];
    pp_e200_report_stop(sampling->chip, core);
    sampled->halted_ns += core->stop.happened ? core->stop.ended_ns - core->stop.asked_ns : 0;
    uint64_t now_ns = run_time(sampling);
    if (sampling->told_intrusion || now_ns < PP_SECOND ||
        100 * sampled->halted_ns < NOTABLE_HALTED_PERCENT * now_ns)
        return;
    sampling->told_intrusion = true;
    pp_e200_add_text(
        sampling->chip, core->index, PP_EVENT_WARNING, PP_WARN_RATE,
        "The stops took %.0f%% of the first %.1f s, which changes how the firmware behaves. Use %s, or "
        "a higher --speed.",
        100 * (double)sampled->halted_ns / (double)now_ns, (double)now_ns / 1e9, remedy);
}

void pp_e200_add_sample(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, uint64_t time_ns,
                        bool asleep, uint32_t pc)
{
    pp_e200_add_event(sampling->chip, core->index, asleep ? PP_EVENT_POLLED_SLEEP : PP_EVENT_POLLED_PC,
                      time_ns, asleep ? 0 : pc, 1);
    sampling->cores[core->index].samples++;
}

void pp_e200_pace(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, size_t samples,
                  uint32_t usual_per_s)
{
    uint32_t given_per_s = sampling->chip->common.options->samples_per_s;
    uint32_t per_s = given_per_s ? given_per_s : usual_per_s;
    uint64_t now_ns = run_time(sampling);
    uint64_t *due_ns = &sampling->cores[core->index].due_ns;
    uint64_t mean_ns = per_s ? samples * PP_SECOND / per_s : 0;
    /* Time that was lost is not made up for, and a random pause keeps the turns out of step with the
     * firmware. */
    uint64_t paced_ns = *due_ns + pp_random_between(&sampling->random, mean_ns / 2, mean_ns + mean_ns / 2);
    uint64_t soonest_ns = now_ns + pp_random_between(&sampling->random, 0, PP_MS);
    *due_ns = PP_MAX(paced_ns, soonest_ns);
}

static bool start_stopping(struct pp_e200_sampling *sampling, pp_error *err)
{
    uint64_t halt_ns;
    return pp_e200_estimate_stop(sampling->chip, REQUESTS_FOR_A_PC, 0, &halt_ns, err) &&
           pp_attachment_permit_halts(&sampling->chip->common, "without a PC FIFO, each sample", halt_ns,
                                      pp_e200_halt_risk, err);
}

static bool stop_for_sample(struct pp_e200_sampling *sampling, struct pp_e200_core *core, pp_error *err)
{
    bool ok = pp_e200_visit(core, NULL, NULL, err);
    pp_e200_charge_stop(sampling, core, "a lower --rate");
    if (!ok)
        return false;
    enter_gap(sampling, core, 0);
    pp_e200_add_sample(sampling, core, run_time(sampling), core->stop.waiting, core->stop.pc);
    pp_e200_pace(sampling, core, 1, USUAL_STOPS_PER_S);
    return true;
}

static const struct pp_e200_method by_stops = {"halt", start_stopping, stop_for_sample};

static bool refuse_arm_options(const struct pp_attachment *attachment, pp_error *err)
{
    if (attachment->options->method == PP_METHOD_AUTO && !attachment->options->baud)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the %s has neither SWO nor DWT_PCSR", attachment->target_name);
    return pp_hint(err, "leave out --method and --baud");
}

static void free_sampler(void *state)
{
    struct sampler *sampler = state;
    pp_e200_firmware_check_free(sampler->check);
    free(sampler);
}

static void *start(struct pp_attachment *attachment, const struct pp_counted_event *trigger, pp_error *err)
{
    struct pp_e200_attachment *chip = pp_e200_of(attachment);
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler) {
        pp_fail_memory(err);
        return NULL;
    }
    sampler->sampling = (struct pp_e200_sampling){.chip = chip, .random = attachment->options->seed};
    sampler->method = chip->family.classic ? &pp_e200_by_fifo : &by_stops;
    if (trigger) {
        sampler->sampling.trigger = *trigger;
        sampler->method = &pp_e200_by_event;
    }
    sampler->check = pp_e200_firmware_check_new(chip, err);
    if (!sampler->check || !refuse_arm_options(attachment, err) ||
        !sampler->method->start(&sampler->sampling, err)) {
        free_sampler(sampler);
        return NULL;
    }
    for (unsigned i = 0; i < chip->family.core_count; i++) {
        if (!pp_e200_is_chosen(chip, i))
            continue;
        pp_e200_add_text(chip, i, PP_EVENT_SETTING, PP_SETTING_METHOD, "%s", sampler->method->name);
        if (attachment->options->clock_hz)
            pp_e200_add_event(chip, i, PP_EVENT_CLOCK, 0, attachment->options->clock_hz, 0);
    }
    return sampler;
}

static bool take_turn(struct sampler *sampler, struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_sampling *sampling = &sampler->sampling;
    pp_error cause = {0};
    if (sampler->method->turn(sampling, core, &cause))
        return true;
    if (cause.code != PP_E_TARGET)
        return pp_pass_on(err, &cause);
    uint32_t osr;
    if (!pp_once_look(&core->once, &osr, &cause) && cause.code != PP_E_TARGET)
        return pp_pass_on(err, &cause);
    if (pp_e200_follow_state(sampling, core, osr))
        enter_gap(sampling, core, PP_GAP_RESET);
    return true;
}

static struct pp_e200_core *next_due(struct pp_e200_sampling *sampling)
{
    struct pp_e200_attachment *chip = sampling->chip;
    struct pp_e200_core *next = &chip->cores[__builtin_ctz(chip->chosen)];
    for (unsigned i = 0; i < chip->family.core_count; i++)
        if (pp_e200_is_chosen(chip, i) && sampling->cores[i].due_ns < sampling->cores[next->index].due_ns)
            next = &chip->cores[i];
    return next;
}

static bool step(void *state, struct pp_sink sink, pp_error *err)
{
    (void)sink;
    struct sampler *sampler = state;
    struct pp_e200_sampling *sampling = &sampler->sampling;
    struct pp_probe *probe = sampling->chip->common.probe;
    if (!pp_e200_firmware_check_step(sampler->check, err))
        return false;
    for (uint64_t now_ns = run_time(sampling), end_ns = now_ns + STEP_TIME; now_ns < end_ns;
         now_ns = run_time(sampling)) {
        struct pp_e200_core *core = next_due(sampling);
        uint64_t due_ns = sampling->cores[core->index].due_ns;
        if (!(due_ns > now_ns ? probe->ops->wait(probe, PP_MIN(due_ns, end_ns) - now_ns, err)
                              : take_turn(sampler, core, err)))
            return false;
    }
    return true;
}

/* The last stop is made here, where it can still be reported. Beside a counter engine it is the engine's. */
static bool finish(void *state, struct pp_sink sink, pp_error *err)
{
    (void)sink;
    struct sampler *sampler = state;
    struct pp_e200_attachment *chip = sampler->sampling.chip;
    bool ok = true;
    for (unsigned i = 0; i < chip->family.core_count && sampler->method != &pp_e200_by_fifo; i++) {
        struct pp_e200_core *core = &chip->cores[i];
        bool counting = sampler->method == &by_stops && core->notes.taken & PP_TAKEN_COUNTERS;
        if (!pp_e200_is_chosen(chip, i) || counting)
            continue;
        ok = pp_e200_give_back(core, ok ? err : NULL) && ok;
        pp_e200_report_stop(chip, core);
        if (sampler->method == &pp_e200_by_event && !sampler->sampling.cores[i].samples)
            pp_e200_add_text(
                chip, i, PP_EVENT_WARNING, PP_WARN_NO_SAMPLES,
                "No sample was taken: %s happened less often than --period, or the firmware keeps "
                "MSR[EE] clear. `probeprof stat` tells how often it happens.",
                sampler->sampling.trigger.label);
    }
    return ok;
}

const struct pp_sampler_ops pp_e200_sampler = {
    .start = start,
    .step = step,
    .finish = finish,
    .free = free_sampler,
    .takes_trigger = true,
};
