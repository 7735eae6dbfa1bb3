/* counters.c: the performance monitor as a counter engine. Counters are never loaded: a turn starts from what
 * they hold, which saves injections and leaves no moment in which an event could be missed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "targets/counters/engine.h"
#include "targets/e200/e200.h"
#include "targets/e200/pmu.h"

enum {
    MOST_EVENTS_IN_A_CYCLE = 2, /* For long. A burst of 4 is covered by reading twice in each wrap. */
};

struct engine {
    struct pp_e200_attachment *chip;
    const struct pp_gate *gate;
    struct pp_counter_hardware *hardware;
    struct pp_counter_plan plans[PP_E200_MOST_CORES];
};

/* One exchange. */
struct job {
    struct engine *engine;
    const struct pp_counter_plan *next;
    struct pp_e200_pmu found;
    uint32_t in_use, changed, used;
    uint32_t begun[E200_COUNTERS];
};

static void *open_engine(struct pp_attachment *attachment, const struct pp_gate *gate,
                         struct pp_counter_hardware *hardware, pp_error *err)
{
    struct pp_e200_attachment *chip = pp_e200_of(attachment);
    if (!pp_e200_estimate_stop(chip, PP_E200_REQUESTS_IN_A_TURN, PP_E200_REGISTERS_IN_A_TURN,
                               &hardware->halt_ns, err))
        return NULL;
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        pp_fail_memory(err);
        return NULL;
    }
    *engine = (struct engine){.chip = chip, .gate = gate, .hardware = hardware};
    hardware->halt_risk = pp_e200_halt_risk;
    hardware->pass_code = EVENT_WATCHPOINT0;
    for (unsigned i = 0; i < chip->family.core_count; i++) {
        if (!pp_e200_is_chosen(chip, i))
            continue;
        snprintf(hardware->units[i].name, sizeof hardware->units[i].name, "core%u", i);
        hardware->units[i].free = PP_TAKEN_COUNTERS;
        hardware->unit_count = i + 1;
    }
    return engine;
}

static bool assess(void *state, unsigned unit, const struct pp_counted_event *event,
                   struct pp_counter_needs *needs, pp_error *err)
{
    (void)unit;
    const struct engine *engine = state;
    uint32_t given_hz = engine->chip->common.options->clock_hz;
    needs->most_per_s =
        (uint64_t)MOST_EVENTS_IN_A_CYCLE * (given_hz ? given_hz : engine->chip->family.most_hz);
    uint32_t able = pp_e200_pmu_able(event);
    needs->counters = needs->counters ? needs->counters & able : able;
    if (pp_event_filter(event, "chain")) {
        needs->chained = true;
        needs->bits = 64;
    }
    struct pp_e200_counter unused;
    return pp_e200_pmu_encode(event, &unused, err);
}

static uint32_t counters_of(const struct pp_counter_slot *slot)
{
    return (slot->chained ? 3U : 1U) << slot->counter;
}

/* A new turn may begin in the middle of a pass. */
static bool is_gate_open(const struct pp_e200_core *core, const struct job *job)
{
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        if ((job->in_use & ~job->changed) >> i & 1 &&
            core->notes.written.counters[i].b & PMLCB_FROM_IAC1_TO_IAC2)
            return job->found.counters[i].b & PMLCB_TRIGGERED;
    return false;
}

static void find_free_counters(struct pp_e200_core *core, const struct job *job, struct pp_counter_unit *unit)
{
    uint32_t held = pp_e200_pmu_held(core, &job->found);
    bool may_freeze = held && job->found.global & (PMGC0_FAC | PMGC0_FCECE);
    unit->free = may_freeze ? 0 : PP_TAKEN_COUNTERS & ~held;
    unit->obstacle[0] = '\0';
    if (may_freeze)
        snprintf(unit->obstacle, sizeof unit->obstacle,
                 "the firmware uses the performance monitor, and freezes all of it through PMGC0");
    else if (held)
        snprintf(unit->obstacle, sizeof unit->obstacle, "the firmware holds %d of the %d counters",
                 __builtin_popcount(held), E200_COUNTERS);
}

static bool start_turn(struct pp_e200_core *core, struct job *job, pp_error *err)
{
    const struct pp_gate *gate = job->engine->gate;
    struct pp_counter_unit *unit = &job->engine->hardware->units[core->index];
    find_free_counters(core, job, unit);
    uint32_t trigger = PMLCB_FROM_IAC1_TO_IAC2 | (is_gate_open(core, job) ? PMLCB_TRIGGERED : 0);
    struct pp_e200_pmu wanted = {.global = job->found.global};
    for (const struct pp_counter_slot *slot = job->next->slots; slot < job->next->slots + job->next->count;
         slot++) {
        if (counters_of(slot) & ~unit->free)
            continue;
        struct pp_e200_counter *counter = &wanted.counters[slot->counter];
        if (!pp_e200_pmu_encode(slot->event, counter, err))
            return false;
        counter->b |= slot->event->gated ? trigger : 0;
        if (slot->chained)
            counter[1].a = (EVENT_PMC0_WRAP + slot->counter) << PMLCA_EVENT_SHIFT | PP_PMLCA_SIGNATURE;
        job->used |= counters_of(slot);
        wanted.global &= ~(PMGC0_FAC | PMGC0_FCECE);
    }
    if (gate->kind == PP_GATE_BETWEEN) {
        pp_e200_clear_compare_modes(core);
        pp_once_write(&core->once, ONCE_IAC1, gate->start);
        pp_once_write(&core->once, ONCE_IAC1 + 1, gate->end);
    }
    if (!pp_e200_pmu_program(core, &job->found, &wanted, job->used, err))
        return false;
    /* A few events go on in a stop, so the counts that were read belong to the old turn alone. */
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        if (job->used >> i & 1)
            pp_e200_read_pmr(core, PMR_PMC0 + i, &job->begun[i]);
    return true;
}

static bool work(struct pp_e200_core *core, void *context, pp_error *err)
{
    struct job *job = context;
    pp_e200_pmu_read(core, job->next, &job->found);
    if (!job->next)
        return true;
    if (!pp_e200_flush(core, err))
        return false;
    job->changed = pp_e200_pmu_changed(core, &job->found);
    if (job->next->count)
        return start_turn(core, job, err);
    pp_e200_pmu_release(core, &job->found);
    return true;
}

static void find_trouble(const struct job *job, struct pp_exchange *result)
{
    bool all_cleared = job->changed == job->in_use && !job->found.global;
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        all_cleared &= !(job->in_use >> i & 1) || !(job->found.counters[i].a | job->found.counters[i].count);
    if (job->changed && all_cleared) {
        result->trouble = PP_WARN_TARGET_RESET;
        snprintf(result->cause, sizeof result->cause, "the counters were found cleared, as by a reset");
    } else if (job->changed) {
        result->trouble = PP_WARN_COUNTERS_CHANGED;
        snprintf(result->cause, sizeof result->cause, "the firmware reprogrammed PMC%d%s",
                 __builtin_ctz(job->changed), job->changed & (job->changed - 1) ? " and others" : "");
    } else if (job->in_use && job->found.global & PMGC0_FAC) {
        result->trouble = PP_WARN_COUNTERS_CHANGED;
        snprintf(result->cause, sizeof result->cause, "the firmware froze the counters through PMGC0");
    }
}

static struct pp_counter_reading reading_of(const struct pp_counter_slot *slot,
                                            const uint32_t counts[E200_COUNTERS], uint32_t good)
{
    if (counters_of(slot) & ~good)
        return (struct pp_counter_reading){.state = PP_READING_VOID};
    uint64_t upper = slot->chained ? counts[slot->counter + 1] : 0;
    return (struct pp_counter_reading){.value = upper << 32 | counts[slot->counter]};
}

static bool exchange(void *state, unsigned unit, const struct pp_counter_plan *next,
                     struct pp_exchange *result, pp_error *err)
{
    struct engine *engine = state;
    struct pp_e200_attachment *chip = engine->chip;
    struct pp_e200_core *core = &chip->cores[unit];
    struct pp_counter_plan *plan = &engine->plans[unit];
    struct job job = {.engine = engine, .next = next, .in_use = core->notes.taken & PP_TAKEN_COUNTERS};
    bool ok = pp_e200_visit(core, work, &job, err);
    const struct pp_e200_stop *stop = &core->stop;
    result->halted_ns = stop->happened ? stop->ended_ns - stop->asked_ns : 0;
    if (!ok)
        return false;

    /* The core stops early in the first request, and resumes late in the last. */
    uint64_t one_way_ns = PP_MIN(chip->request_ns, stop->seen_ns - stop->asked_ns) / 2;
    result->ended_ns = stop->asked_ns + one_way_ns - chip->common.start_ns;
    result->begun_ns = stop->ended_ns - one_way_ns - chip->common.start_ns;
    result->doubt_ns = one_way_ns;
    if (!next)
        job.changed = pp_e200_pmu_changed(core, &job.found);
    find_trouble(&job, result);
    uint32_t counts[E200_COUNTERS];
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        counts[i] = job.found.counters[i].count;
    for (size_t i = 0; i < plan->count; i++)
        result->ended[i] = reading_of(&plan->slots[i], counts, result->trouble ? 0 : job.in_use);
    if (!next)
        return true;
    pp_e200_pmu_settle(core, job.used);
    *plan = *next;
    for (size_t i = 0; i < plan->count; i++)
        result->begun[i] = reading_of(&plan->slots[i], job.begun, job.used);
    return true;
}

static void diagnose(void *state, unsigned unit, const struct pp_counter_slot *slot,
                     char reason[PP_REASON_SIZE])
{
    (void)unit;
    const struct pp_gate *gate = ((const struct engine *)state)->gate;
    uint32_t code = slot->event->code;
    if (gate->kind == PP_GATE_BETWEEN && code == EVENT_WATCHPOINT0)
        snprintf(reason, PP_REASON_SIZE, "the core never reached START, at 0x%08" PRIx32, gate->start);
    else if (code >= EVENT_WATCHPOINT0 && code <= EVENT_LAST_WATCHPOINT)
        snprintf(reason, PP_REASON_SIZE,
                 "its comparator may not be set up; --between sets those of watchpoints 0 and 1");
}

/* Detaching gives back whatever the last exchanges have not. */
static bool close_engine(void *state, pp_error *err)
{
    (void)err;
    free(state);
    return true;
}

static const char *const tables[] = {"e200z7", NULL};

const struct pp_counter_engine pp_e200_counters = {
    .tables = tables,
    .gates = PP_GATE_BETWEEN,
    .open = open_engine,
    .assess = assess,
    .exchange = exchange,
    .diagnose = diagnose,
    .close = close_engine,
};
