/* overflow.c: a sample every so many events. A counter's overflow cannot halt the core, but it can raise an
 * interrupt, and a breakpoint on that vector halts it before any handler runs. stop.c then undoes the
 * interrupt. */
#include <inttypes.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "targets/e200/pmu.h"
#include "targets/e200/sampling.h"

/* A reset, or firmware that takes the counter, ends the samples without a sign. Only a stop shows that. */
#define LONGEST_SILENCE (2 * PP_SECOND)

enum {
    REQUESTS_FOR_A_SAMPLE = 6,
    REGISTERS_FOR_A_SAMPLE = 7,
    LOW_IVORS = 16, /* IVOR0 to IVOR15 */
    ALL_IVORS = 20, /* And IVOR32 to IVOR35. */
    IVOR_OFFSET = 0xFFF0,
    PERIOD_PER_JITTER = 8,
    LONGEST_PERIOD = 0x70000000, /* With its jitter, it stays under 2^31. */
};

static const char risk[] =
    "If the link or this computer fails at any time in this run, the core halts at the next "
    "sample and stays so until the next run or a reset: do not do this while it controls "
    "anything dangerous.";

static unsigned ivor_number(unsigned index)
{
    return index < LOW_IVORS ? index : 32 + index - LOW_IVORS;
}

static bool refuse_vector(pp_error *err)
{
    return pp_hint(err,
                   "point IVOR35 at a few instructions that nothing else uses, such as a lone rfi; they are "
                   "never run");
}

static bool check_vector(struct pp_e200_sampling *sampling, const uint32_t ivors[ALL_IVORS], uint32_t vector,
                         pp_error *err)
{
    struct pp_symbols *symbols = sampling->chip->common.options->symbols;
    const struct pp_function *function = symbols ? pp_symbols_function_at(symbols, vector) : NULL;
    for (unsigned i = 0; i + 1 < ALL_IVORS; i++)
        if (!((ivors[i] ^ vector) & IVOR_OFFSET))
            return pp_fail(err, PP_E_UNSUPPORTED,
                           "the performance monitor's vector is shared: IVOR35 and IVOR%u both lead to "
                           "0x%08" PRIx32 "%s%.80s",
                           ivor_number(i), vector, function ? ", in " : "", function ? function->name : "") ||
                   refuse_vector(err);
    if (symbols && pp_symbols_elf_count(symbols) && pp_symbols_fit(symbols, vector) != PP_FIT_INSTRUCTION)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "the performance monitor's vector, 0x%08" PRIx32 ", is not in the ELF's code",
                       vector) ||
               refuse_vector(err);
    return true;
}

/* The mean is the period; the jitter keeps the samples out of step with loops. */
static uint32_t preload(struct pp_e200_sampling *sampling)
{
    uint32_t period = sampling->chip->common.options->counting.sample_period;
    uint32_t jitter = period / PERIOD_PER_JITTER;
    return PMC_OV - (uint32_t)pp_random_between(&sampling->random, period - jitter, period + jitter);
}

static bool choose_counter(struct pp_e200_sampling *sampling, struct pp_e200_core *core,
                           const struct pp_e200_pmu *found, unsigned *counter, pp_error *err)
{
    uint32_t held = pp_e200_pmu_held(core, found);
    bool has_conditions = found->global & PMGC0_TBEE;
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        has_conditions |= held >> i & 1 && found->counters[i].a & PMLCA_CE;
    bool uses_interrupt = found->global & PMGC0_PMIE && !(core->notes.taken & PP_TAKEN_VECTOR);
    uint32_t free = pp_e200_pmu_able(&sampling->trigger) & ~held;
    if (has_conditions || uses_interrupt || (held && found->global & PMGC0_FAC) || !free) {
        pp_fail(err, PP_E_UNSUPPORTED, "the firmware on core %u %s", core->index,
                free ? "uses the performance monitor's interrupt or freeze for itself"
                     : "holds every counter that could count this event");
        return pp_hint(err, "profile a build that leaves the performance monitor alone");
    }
    *counter = (unsigned)__builtin_ctz(free);
    return true;
}

static bool arm(struct pp_e200_sampling *sampling, struct pp_e200_core *core, const struct pp_e200_pmu *found,
                pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    uint32_t prefix = 0;
    uint32_t ivors[ALL_IVORS] = {0};
    pp_e200_read_spr(core, SPR_IVPR, &prefix);
    for (unsigned i = 0; i < ALL_IVORS; i++)
        pp_e200_read_spr(core, i < LOW_IVORS ? SPR_IVOR0 + i : SPR_IVOR32 + i - LOW_IVORS, &ivors[i]);
    if (!pp_e200_flush(core, err))
        return false;
    uint32_t vector = (prefix & 0xFFFF0000) | (ivors[ALL_IVORS - 1] & IVOR_OFFSET);
    unsigned counter = 0;
    struct pp_e200_pmu wanted = {.global = (found->global & ~(PMGC0_FAC | PMGC0_FCECE)) | PMGC0_PMIE};
    if (!check_vector(sampling, ivors, vector, err) ||
        !choose_counter(sampling, core, found, &counter, err) ||
        !pp_e200_pmu_encode(&sampling->trigger, &wanted.counters[counter], err))
        return false;
    wanted.counters[counter].a |= PMLCA_CE;
    notes->vector = vector;
    notes->vector_counter = counter;
    notes->taken |= PP_TAKEN_VECTOR;
    pp_e200_clear_compare_modes(core);
    pp_once_write(&core->once, ONCE_IAC1, vector);
    if (!pp_e200_pmu_program(core, found, &wanted, 1U << counter, err))
        return false;
    pp_e200_write_pmr(core, PMR_PMC0 + counter, preload(sampling));
    return true;
}

static bool check_or_arm(struct pp_e200_sampling *sampling, struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_pmu found;
    pp_e200_pmu_read(core, true, &found);
    if (!pp_e200_flush(core, err))
        return false;
    if (!(core->notes.taken & PP_TAKEN_VECTOR))
        return arm(sampling, core, &found, err);
    bool in_place = !(pp_e200_pmu_changed(core, &found) >> core->notes.vector_counter & 1);
    bool on_its_way = !(core->notes.resume[CPUSCR_MSR] & MSR_EE);
    if (in_place && !(found.global & PMGC0_FAC) && (found.global & PMGC0_PMIE || on_its_way))
        return true;
    pp_e200_add_text(
        sampling->chip, core->index, PP_EVENT_WARNING, PP_WARN_COUNTERS_CHANGED,
        "At %.1f s the counter was found reprogrammed, by the firmware or a reset, and was armed again. "
        "Up to %d s before that have no samples.",
        (double)pp_attachment_time(&sampling->chip->common) / 1e9, (int)(LONGEST_SILENCE / PP_SECOND));
    return arm(sampling, core, &found, err);
}

static bool work(struct pp_e200_core *core, void *context, pp_error *err)
{
    struct pp_e200_sampling *sampling = context;
    if (core->stop.vector == PP_VECTOR_NOT_REACHED)
        return check_or_arm(sampling, core, err);
    if (core->stop.vector == PP_VECTOR_BY_FIRMWARE)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "the performance monitor's vector is shared: the firmware itself reached 0x%08" PRIx32,
                       core->notes.vector) ||
               refuse_vector(err);
    pp_e200_write_pmr(core, PMR_PMC0 + core->notes.vector_counter, preload(sampling));
    pp_e200_write_pmr(core, PMR_PMGC0, core->stop.global | PMGC0_PMIE);
    return true;
}

/* The core halts by itself, so a stop is counted from the last time that it was seen running. */
static bool visit(struct pp_e200_sampling *sampling, struct pp_e200_core *core, bool halted, pp_error *err)
{
    struct pp_e200_sampled_core *sampled = &sampling->cores[core->index];
    bool ok = pp_e200_visit(core, work, sampling, err);
    if (halted && core->stop.happened)
        core->stop.asked_ns = sampled->looked_ns;
    sampled->looked_ns = core->stop.ended_ns;
    pp_e200_charge_stop(sampling, core, "a longer --period");
    if (!ok)
        return false;
    pp_e200_follow_state(sampling, core, OSR_FIXED_VALUE);
    if (core->stop.vector == PP_VECTOR_BY_COUNTER)
        pp_e200_add_sample(sampling, core, pp_attachment_time(&sampling->chip->common), false, core->stop.pc);
    else
        pp_e200_pmu_settle(core, 1U << core->notes.vector_counter);
    return true;
}

static bool turn(struct pp_e200_sampling *sampling, struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_sampled_core *sampled = &sampling->cores[core->index];
    uint64_t asked_ns = pp_probe_now_ns(core->once.probe);
    uint32_t osr;
    if (!pp_once_look(&core->once, &osr, err))
        return false;
    sampled->due_ns = pp_attachment_time(&sampling->chip->common);
    bool armed = core->notes.taken & PP_TAKEN_VECTOR;
    if (pp_osr_is_halted(osr) && pp_e200_may_have_halted(core))
        return visit(sampling, core, true, err);
    bool was_away = sampled->gap;
    if (!pp_e200_follow_state(sampling, core, osr))
        return true;
    sampled->looked_ns = asked_ns;
    bool due = !armed || was_away || asked_ns - core->stop.ended_ns > LONGEST_SILENCE;
    return !due || visit(sampling, core, false, err);
}

static bool check_request(struct pp_e200_sampling *sampling, pp_error *err)
{
    const struct pp_attachment *attachment = &sampling->chip->common;
    struct pp_e200_counter unused;
    if (!sampling->chip->family.classic) {
        pp_fail(err, PP_E_UNSUPPORTED, "--period is not supported on the %s, whose vectors are fixed",
                attachment->target_name);
        return pp_hint(err, "`probeprof stat --between` tells how many events one part of the code causes");
    }
    if (pp_event_filter(&sampling->trigger, "chain"))
        return pp_fail(err, PP_E_ARGUMENT, "a chained event cannot take samples: leave out :chain");
    if (attachment->options->counting.sample_period > LONGEST_PERIOD)
        return pp_fail(err, PP_E_ARGUMENT, "--period can be at most %d on an e200", LONGEST_PERIOD);
    if (!attachment->options->allow_interrupt) {
        pp_fail(err, PP_E_NEEDS_HALT,
                "sampling on an event arms an interrupt that the firmware does not expect");
        return pp_hint(
            err, "add --allow-interrupt and --allow-halt if the firmware can bear that. It is caught at "
                 "its vector, which halts the core until probeprof has undone it");
    }
    return pp_e200_pmu_encode(&sampling->trigger, &unused, err);
}

/* Arming waits for the first turn, so that no core is left to halt while nobody looks. */
static bool start(struct pp_e200_sampling *sampling, pp_error *err)
{
    struct pp_e200_attachment *chip = sampling->chip;
    uint64_t halt_ns;
    if (!check_request(sampling, err) ||
        !pp_e200_estimate_stop(chip, REQUESTS_FOR_A_SAMPLE, REGISTERS_FOR_A_SAMPLE, &halt_ns, err) ||
        !pp_attachment_permit_halts(&chip->common, "sampling on an event", halt_ns, risk, err))
        return false;
    for (unsigned i = 0; i < chip->family.core_count; i++)
        if (pp_e200_is_chosen(chip, i))
            pp_e200_add_text(chip, i, PP_EVENT_SETTING, PP_SETTING_SAMPLED_EVENT, "%" PRIu32 " %s",
                             chip->common.options->counting.sample_period, sampling->trigger.label);
    return true;
}

const struct pp_e200_method pp_e200_by_event = {"event", start, turn};
