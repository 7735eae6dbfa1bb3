/* stack_sampler.c: --stacks and --method halt. Stops come at random times, as often as the budget allows. */
#include "targets/cortex_m/stack_sampler.h"

#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "base/thumb.h"
#include "symbols/unwind.h"
#include "targets/cortex_m/data_memory.h"
#include "targets/cortex_m/feature.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/stopper.h"

#define USUAL_BUDGET 0.01
#define BUDGET_AIMED_AT 0.9 /* Leaves room for a stop that takes longer than the last. */
#define RISK "PWM outputs, radios and watchdogs do not stop with the core."

enum {
    FIRST_STACK_BYTES = 1024,
    FRAME_POINTER = 7,
    MOST_KNOWN_STACKS = PP_SNAPSHOT_MOST_RANGES - 3,
    MOST_MISSES = 5,
};

/* Where RAM can be. A stack pointer that has gone wrong must not make us read a device's registers. */
static const struct pp_stack_range MEMORY[] = {{0x00000400, 0x40000000 - 4}, {0x60000000, 0xA0000000 - 4}};

struct stack_sampler {
    struct pp_feature_setup setup;
    bool unwinds, announced;
    struct pp_unwinder unwinder;
    struct pp_snapshot_plan plan;
    struct pp_snapshot snapshot;
    struct pp_stack_range known[MOST_KNOWN_STACKS]; /* Seen to their tops; the latest first. */
    size_t known_count;
    uint64_t stop_ns, halted_ns, next_ns;
    unsigned misses;
    bool too_slow;
};

bool pp_stack_sampler_permit(struct pp_attachment *attachment, pp_error *err)
{
    const struct pp_source_options *options = attachment->options;
    bool for_pcs = options->method == PP_METHOD_HALT, for_stacks = options->features.stacks;
    uint64_t stop_ns;
    if (!for_pcs && !(for_stacks && attachment->probe->ops->snapshot))
        return true;
    return pp_stopper_estimate(attachment->probe, for_stacks ? FIRST_STACK_BYTES : 0, &stop_ns, err) &&
           pp_attachment_permit_halts(attachment, for_stacks ? "--stacks" : "--method halt", stop_ns, RISK,
                                      err);
}

static bool wanted(const struct pp_feature_request *request)
{
    return request->stacks || request->halted_pcs;
}

static bool start(void *state, pp_error *err)
{
    struct stack_sampler *sampler = state;
    struct pp_symbols *symbols = sampler->setup.symbols;
    const struct pp_feature_request *request = sampler->setup.request;
    sampler->unwinds = request->stacks && symbols && pp_symbols_elf_count(symbols);
    sampler->plan.registers = 1U << PP_REGISTER_PC;
    if (!sampler->unwinds && !request->halted_pcs) {
        pp_fail(err, PP_E_ARGUMENT, "stacks cannot be unwound without the firmware's ELF file");
        return pp_hint(err, "give it with --elf");
    }
    if (!sampler->unwinds)
        return true;
    pp_unwinder_init(&sampler->unwinder, symbols, sampler->setup.run->core->identity.kind.fpu);
    sampler->plan.most_bytes = FIRST_STACK_BYTES;
    sampler->plan.registers |= 1U << FRAME_POINTER | 1U << PP_REGISTER_SP | 1U << PP_REGISTER_LR |
                               1U << PP_REGISTER_XPSR | 1U << PP_REGISTER_PSP;
    return true;
}

static bool set_up(void *state, pp_error *err)
{
    struct stack_sampler *sampler = state;
    struct pp_run_context *run = sampler->setup.run;
    sampler->known_count = 0;
    sampler->misses = 0;
    if (sampler->unwinds && !pp_data_use_cache(run, err))
        return false;
    if (sampler->announced)
        return true;
    if (!pp_stopper_estimate(run->probe, sampler->plan.most_bytes, &sampler->stop_ns, err))
        return false;
    sampler->announced = true;
    if (sampler->unwinds)
        pp_event_list_add_text(&run->events, PP_EVENT_SETTING, pp_run_time(run), PP_SETTING_STACKS, "on");
    if (sampler->setup.request->halted_pcs)
        pp_event_list_add_text(&run->events, PP_EVENT_SETTING, pp_run_time(run), PP_SETTING_METHOD, "halt");
    PP_RUN_WARN(run, PP_WARN_CORE_STOPPED, "The core is stopped for samples. " RISK);
    return true;
}

static void plan_ranges(struct stack_sampler *sampler)
{
    struct pp_snapshot_plan *plan = &sampler->plan;
    uint32_t top = sampler->unwinder.initial_sp;
    plan->range_count = sampler->known_count;
    memcpy(plan->ranges, sampler->known, sampler->known_count * sizeof *plan->ranges);
    if (top > plan->most_bytes)
        plan->ranges[plan->range_count++] = (struct pp_stack_range){top - plan->most_bytes, top};
    for (size_t i = 0; i < PP_COUNT(MEMORY); i++)
        plan->ranges[plan->range_count++] = MEMORY[i];
}

/* Drops the known stacks that overlap `range`. If one of them has the same top, `range` grows to hold it. */
static bool forget_stacks(struct stack_sampler *sampler, struct pp_stack_range *range)
{
    size_t kept = 0, count = sampler->known_count;
    for (size_t i = 0; i < count; i++) {
        struct pp_stack_range known = sampler->known[i];
        if (known.top == range->top)
            range->low = PP_MIN(range->low, known.low);
        else if (known.top < range->low || known.low > range->top)
            sampler->known[kept++] = known;
    }
    sampler->known_count = kept;
    return kept < count;
}

/* A stack that has once been unwound to its end is from then on read only that far. */
static void learn(struct stack_sampler *sampler, enum pp_stack_end end, const struct pp_unwind_advice *advice)
{
    sampler->plan.registers |= advice->missed_registers;
    for (size_t i = 0; i < PP_STACK_WINDOWS; i++) {
        const struct pp_stack_window *window = &sampler->snapshot.core.windows[i];
        struct pp_stack_range range = {window->address, PP_MAX(advice->tops[i], window->address)};
        bool filled = 4 * window->word_count == sampler->plan.most_bytes;
        if (advice->tops[i] > window->address) {
            forget_stacks(sampler, &range);
            sampler->known_count = PP_MIN(sampler->known_count + 1, MOST_KNOWN_STACKS);
            memmove(sampler->known + 1, sampler->known, (sampler->known_count - 1) * sizeof range);
            sampler->known[0] = range;
        } else if (!advice->tops[i] && end != PP_STACK_COMPLETE) {
            forget_stacks(sampler, &range);
            if (end == PP_STACK_CUT && filled && !advice->missed_registers)
                sampler->plan.most_bytes = PP_MIN(2 * sampler->plan.most_bytes, PP_WINDOW_MOST_BYTES);
        }
    }
}

/* A halt wakes the core, which then stands just after its WFI or WFE. */
static bool was_asleep(const struct pp_image *code, uint32_t pc)
{
    struct pp_thumb instruction;
    for (uint32_t back = 0; back <= 4; back += 2)
        if (pp_thumb_fetch(code, pc - back, &instruction) && (!back || instruction.size == back) &&
            pp_thumb_sleeps(instruction))
            return true;
    return false;
}

static void emit(struct stack_sampler *sampler)
{
    struct pp_run_context *run = sampler->setup.run;
    uint64_t time_ns = pp_run_time(run);
    uint32_t pc = sampler->snapshot.core.registers[PP_REGISTER_PC] & ~1U;
    bool asleep = was_asleep(&run->code, pc);
    if (sampler->setup.request->halted_pcs)
        pp_event_list_add(&run->events, asleep ? PP_EVENT_POLLED_SLEEP : PP_EVENT_POLLED_PC, time_ns,
                          asleep ? 0 : pc, 1);
    if (!sampler->unwinds)
        return;
    struct pp_stack stack;
    struct pp_unwind_advice advice;
    pp_unwind(&sampler->unwinder, &sampler->snapshot.core, &stack, &advice);
    if (stack.depth < PP_MOST_FRAMES)
        learn(sampler, stack.end, &advice);
    pp_event_list_add(
        &run->events, PP_EVENT_STACK, time_ns, stack.exception,
        (uint16_t)(stack.depth | stack.end << PP_STACK_END_SHIFT | (asleep ? PP_STACK_ASLEEP : 0)));
    for (size_t i = 0; i < stack.depth; i++)
        pp_event_list_add(&run->events, PP_EVENT_FRAME, time_ns, stack.frames[i].address,
                          stack.frames[i].calling);
}

static double time_per_halted_time(const struct stack_sampler *sampler)
{
    double budget = sampler->setup.request->halt_budget;
    return 1 / (BUDGET_AIMED_AT * (budget > 0 ? budget : USUAL_BUDGET));
}

/* Unspent budget is not saved up, so stops never come in a burst. */
static void pay_for_stop(struct stack_sampler *sampler, uint64_t begin_ns)
{
    sampler->stop_ns = sampler->snapshot.halted_ns;
    sampler->halted_ns += sampler->stop_ns;
    uint64_t mean_ns = (uint64_t)((double)sampler->stop_ns * time_per_halted_time(sampler));
    sampler->next_ns =
        begin_ns + pp_random_between(&sampler->setup.run->random, mean_ns / 2, mean_ns * 3 / 2);
}

static bool refuse_long_stops(const struct stack_sampler *sampler, pp_error *err)
{
    pp_fail(err, sampler->setup.request->halted_pcs ? PP_E_NEEDS_HALT : PP_E_UNSUPPORTED,
            "a stop took %.3g ms, and --max-halt allows %.3g ms, so no more were made",
            (double)sampler->stop_ns / PP_MS, (double)sampler->setup.request->max_halt_ns / PP_MS);
    return pp_hint(
        err, "a higher --speed, a probe that is driven directly, or a less busy computer shortens them");
}

static bool step(void *state, enum pp_trace_state trace, uint64_t leeway_ns, pp_error *err)
{
    (void)trace;
    (void)leeway_ns; /* A stopped core sends no trace. */
    struct stack_sampler *sampler = state;
    struct pp_run_context *run = sampler->setup.run;
    const struct pp_feature_request *request = sampler->setup.request;
    if (sampler->too_slow)
        return refuse_long_stops(sampler, err);
    uint64_t now_ns = pp_run_time(run);
    double earned_at_ns = (double)(sampler->halted_ns + sampler->stop_ns) * time_per_halted_time(sampler);
    if (!run->may_stop || now_ns < sampler->next_ns || (double)now_ns < earned_at_ns)
        return true;

    /* The host's ticks are whole milliseconds, as the firmware's are. */
    if (!run->probe->ops->wait(run->probe, pp_random_between(&run->random, 0, PP_MS), err))
        return false;
    plan_ranges(sampler);
    sampler->snapshot.halted_ns = 0;
    bool ok = pp_stopper_take(run, &sampler->plan, &sampler->snapshot, err);
    if (sampler->snapshot.halted_ns)
        pay_for_stop(sampler, now_ns);
    if (!ok || sampler->snapshot.outcome == PP_SNAPSHOT_FOREIGN)
        return ok;
    sampler->too_slow = request->max_halt_ns && sampler->stop_ns > request->max_halt_ns;
    sampler->misses = sampler->snapshot.outcome == PP_SNAPSHOT_TAKEN ? 0 : sampler->misses + 1;
    if (!sampler->misses)
        emit(sampler);
    if (sampler->misses < MOST_MISSES)
        return !sampler->too_slow || refuse_long_stops(sampler, err);
    pp_fail(err, request->halted_pcs ? PP_E_NEEDS_HALT : PP_E_UNSUPPORTED,
            "the core does not stop when asked to");
    return pp_hint(
        err, "the chip may forbid halting, as it can for Secure code; sampling by SWO or PCSR needs none");
}

const struct pp_feature pp_stack_feature = {
    .option = "--stacks",
    .warning = PP_WARN_NO_STACKS,
    .wanted = wanted,
    .size = sizeof(struct stack_sampler),
    .start = start,
    .set_up = set_up,
    .step = step,
};
