#include "targets/e200/pmu.h"

#include <inttypes.h>

#include "base/os/clock.h"
#include "targets/counters/engine.h"

#define WAY_TO_VECTOR (2 * PP_MS)

enum {
    ATTEMPTS_TO_DISARM = 20
};

bool pp_e200_pmu_encode(const struct pp_counted_event *event, struct pp_e200_counter *counter, pp_error *err)
{
    const struct pp_event_filter *threshold = pp_event_filter(event, "threshold");
    uint32_t cycles = threshold ? threshold->value : 0;
    uint32_t shift = 0;
    while (cycles >> shift > PMLCB_THRESHOLD)
        shift++;
    *counter = (struct pp_e200_counter){
        .a = (event->code << PMLCA_EVENT_SHIFT & PMLCA_EVENT) | (event->filter_bits & PMLCA_FILTERS) |
             PP_PMLCA_SIGNATURE,
        .b = shift << PMLCB_THRESHMUL_SHIFT | cycles >> shift,
    };
    uint32_t lower = cycles >> shift << shift;
    if (lower == cycles)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "%s: a threshold is a number up to 63, times a power of two", event->label);
    return pp_hint(err, "the nearest are %" PRIu32 " and %" PRIu32, lower, lower + (1U << shift));
}

uint32_t pp_e200_pmu_able(const struct pp_counted_event *event)
{
    if (event->code >= EVENT_FIRST_WITH_THRESHOLD && event->code <= EVENT_LAST_WITH_THRESHOLD)
        return 0x3;
    uint32_t wrapping = event->code - EVENT_PMC0_WRAP;
    return PP_TAKEN_COUNTERS & ~(wrapping < E200_COUNTERS ? 1U << wrapping : 0);
}

static bool is_taken(const struct pp_e200_core *core, unsigned counter)
{
    return core->notes.taken >> counter & 1;
}

void pp_e200_pmu_read(struct pp_e200_core *core, bool all, struct pp_e200_pmu *found)
{
    *found = (struct pp_e200_pmu){0};
    pp_e200_read_pmr(core, PMR_PMGC0, &found->global);
    for (unsigned i = 0; i < E200_COUNTERS; i++) {
        if (!all && !is_taken(core, i))
            continue;
        pp_e200_read_pmr(core, PMR_PMC0 + i, &found->counters[i].count);
        pp_e200_read_pmr(core, PMR_PMLCA0 + i, &found->counters[i].a);
        if (all)
            pp_e200_read_pmr(core, PMR_PMLCB0 + i, &found->counters[i].b);
    }
}

uint32_t pp_e200_pmu_changed(const struct pp_e200_core *core, const struct pp_e200_pmu *found)
{
    uint32_t changed = 0;
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        if (is_taken(core, i) && found->counters[i].a != core->notes.written.counters[i].a)
            changed |= 1U << i;
    return changed;
}

/* A signed counter that was not written as noted is one whose request failed half-way. */
uint32_t pp_e200_pmu_held(const struct pp_e200_core *core, const struct pp_e200_pmu *found)
{
    uint32_t held = 0;
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        if (found->counters[i].a & PMLCA_EVENT &&
            !(is_taken(core, i) && pp_e200_is_signed(found->counters[i].a)))
            held |= 1U << i;
    return held;
}

static void change(struct pp_e200_core *core, unsigned number, uint32_t found, uint32_t wanted)
{
    if (found != wanted)
        pp_e200_write_pmr(core, number, wanted);
}

/* PMLCa goes last: as long as it is signed, a later attempt knows the counter for ours. The counts wait until
 * every event is off, since writing one can look like a wrap to its neighbour. */
static void put_back(struct pp_e200_core *core, const struct pp_e200_pmu *found, uint32_t counters)
{
    const struct pp_e200_notes *notes = &core->notes;
    uint32_t held = pp_e200_pmu_held(core, found);
    for (unsigned i = 0; i < E200_COUNTERS; i++) {
        const struct pp_e200_counter *now = &found->counters[i];
        if (!((counters & notes->taken) >> i & 1))
            continue;
        bool b_is_ours = !((now->b ^ notes->written.counters[i].b) & ~(uint32_t)PMLCB_TRIGGERED);
        if (b_is_ours || !(held >> i & 1))
            change(core, PMR_PMLCB0 + i, now->b, notes->old.counters[i].b);
        if (!(held >> i & 1))
            change(core, PMR_PMLCA0 + i, now->a, notes->old.counters[i].a);
    }
    for (unsigned i = 0; i < E200_COUNTERS; i++)
        if ((counters & notes->taken & ~held) >> i & 1)
            change(core, PMR_PMC0 + i, found->counters[i].count, notes->old.counters[i].count);
}

bool pp_e200_pmu_program(struct pp_e200_core *core, const struct pp_e200_pmu *found,
                         const struct pp_e200_pmu *wanted, uint32_t used, pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    put_back(core, found, ~used);
    for (unsigned i = 0; i < E200_COUNTERS; i++) {
        if (!(used >> i & 1))
            continue;
        if (!is_taken(core, i))
            notes->old.counters[i] = found->counters[i];
        notes->written.counters[i] = wanted->counters[i];
        change(core, PMR_PMLCB0 + i, found->counters[i].b, wanted->counters[i].b);
        change(core, PMR_PMLCA0 + i, found->counters[i].a, wanted->counters[i].a);
    }
    if (found->global != wanted->global) {
        if (!(notes->taken & PP_TAKEN_PMGC0))
            notes->old.global = found->global;
        notes->written.global = wanted->global;
        notes->taken |= PP_TAKEN_PMGC0;
        pp_e200_write_pmr(core, PMR_PMGC0, wanted->global);
    }
    notes->taken |= used;
    return pp_e200_save_notes(core, err);
}

void pp_e200_pmu_settle(struct pp_e200_core *core, uint32_t used)
{
    core->notes.taken &= used | ~(uint32_t)PP_TAKEN_COUNTERS;
    pp_e200_save_notes(core, NULL);
}

void pp_e200_pmu_release(struct pp_e200_core *core, const struct pp_e200_pmu *found)
{
    const struct pp_e200_notes *notes = &core->notes;
    if (notes->taken & PP_TAKEN_PMGC0) {
        /* Freezing everything again would also stop the counters that the firmware has started since. */
        bool as_written = !((found->global ^ notes->written.global) & ~(uint32_t)PMGC0_PMIE);
        uint32_t armed = notes->written.global & PMGC0_PMIE;
        pp_e200_write_pmr(core, PMR_PMGC0,
                          as_written && !pp_e200_pmu_held(core, found) ? notes->old.global
                                                                       : found->global & ~armed);
    }
    put_back(core, found, PP_TAKEN_COUNTERS);
    pp_e200_leave(core);
}

/* A critical interrupt can come between the counter's interrupt and its vector. */
static bool is_on_way_to_vector(const struct pp_e200_core *core, const struct pp_e200_pmu *found)
{
    const struct pp_e200_counter *counter = &found->counters[core->notes.vector_counter];
    return core->notes.taken & PP_TAKEN_VECTOR && core->stop.vector == PP_VECTOR_NOT_REACHED &&
           !(found->global & PMGC0_PMIE) && pp_e200_is_signed(counter->a) && counter->count & PMC_OV &&
           !(core->notes.resume[CPUSCR_MSR] & MSR_EE);
}

static bool release_all(struct pp_e200_core *core, void *may_wait, pp_error *err)
{
    struct pp_e200_pmu found;
    pp_e200_pmu_read(core, true, &found);
    if (!pp_e200_flush(core, err))
        return false;
    if (!*(bool *)may_wait || !is_on_way_to_vector(core, &found))
        pp_e200_pmu_release(core, &found);
    return true;
}

bool pp_e200_give_back(struct pp_e200_core *core, pp_error *err)
{
    struct pp_probe *probe = core->once.probe;
    core->stop = (struct pp_e200_stop){0};
    for (int attempt = 1; pp_e200_notes_are_open(&core->notes); attempt++) {
        bool may_wait = attempt < ATTEMPTS_TO_DISARM;
        bool pmu_changed = core->notes.taken & PP_TAKEN_PMU;
        core->leaving = !pmu_changed;
        if ((attempt > 1 && !probe->ops->wait(probe, WAY_TO_VECTOR, err)) ||
            !pp_e200_visit(core, pmu_changed ? release_all : NULL, &may_wait, err))
            return false;
    }
    return true;
}
