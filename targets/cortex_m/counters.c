/* counters.c: the Cortex-M's counter engine. Each core is a unit, whose counters are the DWT's five, CYCCNT,
 * and then the PMU's. A PMU may share its counters with the DWT's five, so a core that has one uses only
 * that. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/cortex_m/cortex_m.h"
#include "targets/cortex_m/dwt_counters.h"
#include "targets/cortex_m/pmu.h"
#include "targets/cortex_m/registers.h"

enum {
    CYCLE_COUNTER = PP_DWT_COUNTERS,
    FIRST_PMU_COUNTER = 8,
    PMU_EVENT_CYCLES = 0x11,
};

#define FASTEST_CLOCK_HZ 1.2e9

struct unit {
    struct pp_core *core; /* NULL if it was not chosen. */
    struct pp_pmu pmu;
    struct pp_counter_plan plan;
    uint32_t wanted;                   /* The counters that any event may go on. */
    uint32_t values[PP_MOST_COUNTERS]; /* By counter, as last read. */
    uint32_t rewritten;                /* The counters that the firmware has been seen to write. */
    uint64_t read_ns;
    bool was_reset;
};

struct engine {
    struct pp_attachment *attachment;
    struct pp_counter_hardware *hardware;
    struct unit units[PP_MOST_UNITS];
    struct pp_dwt_counters dwt; /* Of the first unit that was chosen. */
    bool has_pmu, connected, told_bounds;
};

static bool look_at(struct engine *engine, struct pp_core *core, pp_error *err)
{
    struct unit *unit = &engine->units[core->index];
    struct pp_counter_unit *described = &engine->hardware->units[core->index];
    bool first = !engine->hardware->unit_count;
    unit->core = unit->pmu.core = core;
    engine->hardware->unit_count = PP_MAX(engine->hardware->unit_count, core->index + 1);
    snprintf(described->name, sizeof described->name, "core%u", core->index);
    if (!engine->attachment->sampling) {
        struct pp_batch notes = pp_event_list_batch(&core->notes, PP_TIMES_ESTIMATED, 0);
        pp_event_list_add_batch(&engine->attachment->events, &notes);
    }
    uint32_t status; /* Reading it clears the mark of an earlier reset. */
    if (!pp_core_select(core, err) || !pp_core_prepare(core, err) || !pp_pmu_look(&unit->pmu, err) ||
        (!engine->attachment->sampling && !pp_probe_read_word(core->probe, PP_DHCSR, &status, err)))
        return false;
    if (first) {
        engine->has_pmu = unit->pmu.counters;
        pp_dwt_counters_init(&engine->dwt, engine->attachment, core);
    }
    const char *obstacle = !core->has_cycle_counter ? "this core has no cycle counter, or it does not start"
                           : engine->has_pmu && unit->pmu.free + 1 != 1U << unit->pmu.counters
                               ? "the firmware is using the PMU, or the DWT's event counters"
                           : !engine->has_pmu && core->next && first
                               ? "the DWT's event counters need SWO, which works with one core at a time"
                           : !engine->has_pmu && !first ? "only one core is routed to the SWO pin"
                                                        : "";
    snprintf(described->obstacle, sizeof described->obstacle, "%s", obstacle);
    if (!*obstacle && !engine->has_pmu &&
        !pp_dwt_counters_find_obstacle(&engine->dwt, described->obstacle, err))
        return false;
    described->free = (uint32_t)core->has_cycle_counter << CYCLE_COUNTER |
                      (engine->has_pmu          ? unit->pmu.free << FIRST_PMU_COUNTER
                       : described->obstacle[0] ? 0U
                                                : PP_DWT_ALL);
    return true;
}

static bool close_engine(void *state, pp_error *err)
{
    struct engine *engine = state;
    bool ok = !engine->dwt.stream.open || pp_dwt_counters_disconnect(&engine->dwt, err);
    pp_dwt_counters_free(&engine->dwt);
    free(engine);
    return ok;
}

static void *open_engine(struct pp_attachment *attachment, const struct pp_gate *gate,
                         struct pp_counter_hardware *hardware, pp_error *err)
{
    (void)gate;
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        pp_fail_memory(err);
        return NULL;
    }
    engine->attachment = attachment;
    engine->hardware = hardware;
    for (struct pp_core *core = pp_cortex_m_core(attachment); core && core->index < PP_MOST_UNITS;
         core = core->next) {
        if (!look_at(engine, core, err)) {
            close_engine(engine, NULL);
            return NULL;
        }
    }
    if (!attachment->sampling && attachment->probe->ops->take_news)
        attachment->probe->ops->take_news(attachment->probe);
    hardware->table = engine->has_pmu ? "armv8-1-m" : "cortex-m";
    return engine;
}

static bool assess(void *state, unsigned index, const struct pp_counted_event *event,
                   struct pp_counter_needs *needs, pp_error *err)
{
    struct engine *engine = state;
    needs->most_per_s = (uint64_t)FASTEST_CLOCK_HZ;
    if (event->code == (engine->has_pmu ? PMU_EVENT_CYCLES : CYCLE_COUNTER)) {
        needs->counters = 1U << CYCLE_COUNTER;
    } else if (engine->has_pmu) {
        needs->counters = UINT32_MAX << FIRST_PMU_COUNTER;
        needs->chained = true;
    } else if (event->code < PP_DWT_COUNTERS) {
        *needs = (struct pp_counter_needs){
            .counters = 1U << event->code, .bits = 64, .most_per_s = needs->most_per_s, .step = PP_DWT_STEP};
    } else {
        return pp_fail(err, PP_E_ARGUMENT, "the DWT has no counter %" PRIu32 " for %s", event->code,
                       event->label);
    }
    engine->units[index].wanted |= needs->counters;
    return true;
}

static bool give_up_on_dwt(struct engine *engine, const pp_error *cause, pp_error *err)
{
    if (cause->code != PP_E_UNSUPPORTED)
        return pp_pass_on(err, cause);
    struct pp_counter_unit *described = &engine->hardware->units[engine->dwt.run.core->index];
    described->free &= ~(uint32_t)PP_DWT_ALL;
    snprintf(described->obstacle, sizeof described->obstacle, "the DWT's event counters need SWO, and %.190s",
             cause->message);
    return pp_dwt_counters_disconnect(&engine->dwt, err);
}

/* Changes are undone in the order of the journal, so beside a sampler the PMU must come before its own. */
static bool warm_up(void *state, pp_error *err)
{
    struct engine *engine = state;
    for (size_t i = 0; i < engine->hardware->unit_count; i++) {
        struct unit *unit = &engine->units[i];
        uint32_t wanted = unit->wanted & engine->hardware->units[i].free;
        pp_error cause;
        if (wanted & PP_DWT_ALL) {
            engine->connected = pp_dwt_counters_connect(&engine->dwt, &cause);
            if (!engine->connected && !give_up_on_dwt(engine, &cause, err))
                return false;
        }
        for (unsigned pair = 0; engine->attachment->sampling && pair < unit->pmu.counters; pair += 2)
            if (wanted >> FIRST_PMU_COUNTER >> pair & 1 &&
                !(pp_core_select(unit->core, err) && pp_pmu_claim(&unit->pmu, pair, err)))
                return false;
    }
    return true;
}

static uint32_t counters_of(const struct pp_counter_plan *plan)
{
    uint32_t counters = 0;
    for (size_t slot = 0; slot < plan->count; slot++)
        counters |= 1U << plan->slots[slot].counter;
    return counters;
}

static void report(struct pp_exchange *result, enum pp_warning trouble, const char *cause)
{
    if (result->trouble)
        return;
    result->trouble = trouble;
    snprintf(result->cause, sizeof result->cause, "%s", cause);
}

/* Reading DHCSR clears its mark of a reset, so beside a sampler that is left to the sampler. */
static bool look_for_reset(struct engine *engine, struct unit *unit, struct pp_exchange *result,
                           pp_error *err)
{
    struct pp_attachment *attachment = engine->attachment;
    struct pp_probe *probe = attachment->probe;
    const uint32_t addresses[] = {DEMCR, DWT_CTRL, PP_DHCSR};
    uint32_t words[PP_COUNT(addresses)] = {0};
    if (!probe->ops->read_list(probe, addresses, words, attachment->sampling ? 2 : 3, err))
        return false;
    unsigned news = !attachment->sampling && probe->ops->take_news ? probe->ops->take_news(probe) : 0;
    if (unit->was_reset || words[2] & PP_DHCSR_WAS_RESET || news & PP_NEWS_RESET)
        report(result, PP_WARN_TARGET_RESET, "the target was reset");
    unit->was_reset = false;
    if (words[2] & PP_DHCSR_HALTED || news & PP_NEWS_HALT)
        PP_ATTACHMENT_WARN(attachment, PP_WARN_TARGET_HALTED,
                           "Another debugger had the core halted at %.1f s. Nothing counts meanwhile, so the "
                           "clock reads low.",
                           (double)pp_attachment_time(attachment) / 1e9);
    if (!unit->core->has_cycle_counter || (words[0] & DEMCR_TRCENA && words[1] & DWT_CTRL_CYCCNTENA))
        return true;
    report(result, PP_WARN_COUNTERS_CHANGED, "the firmware or another tool stopped the DWT");
    return pp_core_prepare(unit->core, err);
}

/* Such a counter keeps its settings, so only a leap that no clock could make gives the firmware away. */
static void take_value(struct unit *unit, size_t slot, uint32_t value, struct pp_exchange *result)
{
    unsigned counter = unit->plan.slots[slot].counter;
    double most = FASTEST_CLOCK_HZ * (double)(result->ended_ns - unit->read_ns + 100 * PP_MS) / 1e9;
    if (value - unit->values[counter] > most && !result->trouble) {
        unit->rewritten |= 1U << counter;
        report(result, PP_WARN_COUNTERS_CHANGED,
               counter == CYCLE_COUNTER ? "the firmware wrote to the cycle counter"
                                        : "the firmware wrote to a PMU counter");
    }
    unit->values[counter] = value;
    result->ended[slot] = (struct pp_counter_reading){
        value, unit->rewritten >> counter & 1 ? PP_READING_AT_LEAST : PP_READING_GOOD};
}

static void tell_of_bounds(struct engine *engine)
{
    const struct pp_swo_stream *stream = &engine->dwt.stream;
    if (engine->told_bounds)
        return;
    engine->told_bounds = true;
    if (engine->dwt.silent)
        PP_ATTACHMENT_WARN(engine->attachment, PP_WARN_COUNT_BOUNDS,
                           "SWO fell silent, so the DWT's counts are lower bounds. Check its wire, and "
                           "whether the firmware has taken its pin.");
    else
        PP_ATTACHMENT_WARN(engine->attachment, PP_WARN_COUNT_BOUNDS,
                           "SWO lost packets at %.3g Mbaud, so the DWT's counts are lower bounds, and what "
                           "is worked out from them "
                           "is marked too. A counter that steps in every cycle, as sleep_cycles can, needs "
                           "%.3g Mbaud: raise "
                           "--baud, or count fewer events.",
                           stream->link.baud / 1e6, stream->settings.core_hz * 20.0 / PP_DWT_STEP / 1e6);
}

static bool read_plan(struct engine *engine, struct unit *unit, bool ends, struct pp_exchange *result,
                      pp_error *err)
{
    struct pp_attachment *attachment = engine->attachment;
    struct pp_dwt_counters *dwt = &engine->dwt;
    bool by_swo = counters_of(&unit->plan) & PP_DWT_ALL && dwt->running;
    uint32_t cycles = 0, lost, counts[PP_PMU_MOST_COUNTERS] = {0};
    uint64_t before_ns = pp_attachment_time(attachment);
    if (counters_of(&unit->plan) >> FIRST_PMU_COUNTER
            ? !pp_pmu_read(&unit->pmu, &cycles, counts, err)
            : unit->core->has_cycle_counter &&
                  !pp_probe_read_word(attachment->probe, DWT_CYCCNT, &cycles, err))
        return false;
    result->doubt_ns = (pp_attachment_time(attachment) - before_ns) / 2;
    result->ended_ns = before_ns + result->doubt_ns;
    if ((by_swo && !pp_dwt_counters_drain(dwt, err)) || !look_for_reset(engine, unit, result, err) ||
        !pp_pmu_check(&unit->pmu, &lost, err) ||
        (by_swo && !result->trouble &&
         !pp_dwt_counters_check(dwt, cycles - unit->values[CYCLE_COUNTER], &result->trouble, result->cause,
                                err)))
        return false;
    if (by_swo && ends) {
        if (!pp_dwt_counters_stop(dwt, &cycles, err))
            return false;
        result->ended_ns = dwt->switched_ns;
    }
    if (lost)
        report(result, PP_WARN_COUNTERS_CHANGED, "the firmware reprogrammed the PMU");
    for (size_t slot = 0; slot < unit->plan.count; slot++) {
        unsigned counter = unit->plan.slots[slot].counter;
        if (counter >= PP_DWT_COUNTERS)
            take_value(unit, slot, counter == CYCLE_COUNTER ? cycles : counts[counter - FIRST_PMU_COUNTER],
                       result);
        else
            result->ended[slot] = (struct pp_counter_reading){dwt->wraps[counter] * PP_DWT_STEP,
                                                              !by_swo       ? PP_READING_VOID
                                                              : dwt->missed ? PP_READING_AT_LEAST
                                                                            : PP_READING_GOOD};
    }
    if (by_swo && dwt->missed && !result->trouble)
        tell_of_bounds(engine);
    dwt->missed &= !by_swo;
    unit->values[CYCLE_COUNTER] = cycles;
    unit->read_ns = result->ended_ns;
    for (size_t slot = 0; result->trouble && slot < unit->plan.count; slot++)
        result->ended[slot].state = PP_READING_VOID;
    return true;
}

static bool start_dwt(struct engine *engine, uint32_t set, uint32_t *cycles, pp_error *err)
{
    pp_error cause;
    bool ok = (engine->connected || pp_dwt_counters_connect(&engine->dwt, &cause)) &&
              pp_dwt_counters_start(&engine->dwt, set, cycles, &cause);
    engine->connected = false;
    return ok || give_up_on_dwt(engine, &cause, err);
}

static bool start_plan(struct engine *engine, struct unit *unit, struct pp_exchange *result, pp_error *err)
{
    const struct pp_counter_plan *plan = &unit->plan;
    uint32_t *values = unit->values, set = counters_of(plan) & PP_DWT_ALL;
    bool uses_pmu = counters_of(plan) >> FIRST_PMU_COUNTER;
    for (size_t slot = 0; slot < plan->count; slot++) {
        unsigned pair = plan->slots[slot].counter - FIRST_PMU_COUNTER;
        if (pair < PP_PMU_MOST_COUNTERS && unit->pmu.free >> pair & 1 &&
            !pp_pmu_program(&unit->pmu, pair, plan->slots[slot].event->code, err))
            return false;
    }
    uint64_t before_ns = pp_attachment_time(engine->attachment);
    if ((set && !start_dwt(engine, set, &values[CYCLE_COUNTER], err)) ||
        (uses_pmu && !pp_pmu_read(&unit->pmu, &values[CYCLE_COUNTER], &values[FIRST_PMU_COUNTER], err)))
        return false;
    if (uses_pmu || (set && engine->dwt.running))
        unit->read_ns = result->begun_ns =
            uses_pmu ? (before_ns + pp_attachment_time(engine->attachment)) / 2 : engine->dwt.switched_ns;
    for (size_t slot = 0; slot < plan->count; slot++) {
        unsigned counter = plan->slots[slot].counter, pair = counter - FIRST_PMU_COUNTER;
        bool started = counter < PP_DWT_COUNTERS ? engine->dwt.running
                                                 : counter == CYCLE_COUNTER || unit->pmu.claimed >> pair & 1;
        result->begun[slot] = (struct pp_counter_reading){
            counter < PP_DWT_COUNTERS ? engine->dwt.wraps[counter] * PP_DWT_STEP : values[counter],
            started ? PP_READING_GOOD : PP_READING_VOID};
    }
    return true;
}

static bool exchange(void *state, unsigned index, const struct pp_counter_plan *next,
                     struct pp_exchange *result, pp_error *err)
{
    struct engine *engine = state;
    struct unit *unit = &engine->units[index];
    struct pp_counter_unit *described = &engine->hardware->units[index];
    if (!pp_core_select(unit->core, err) || !read_plan(engine, unit, next != NULL, result, err))
        return false;
    if (described->free >> FIRST_PMU_COUNTER & ~unit->pmu.free) {
        described->free &= ~(~unit->pmu.free << FIRST_PMU_COUNTER);
        snprintf(described->obstacle, sizeof described->obstacle, "the firmware is using the PMU");
    }
    if (!next)
        return true;
    unit->plan = *next;
    return start_plan(engine, unit, result, err);
}

static bool tend(void *state, uint64_t ns, pp_error *err)
{
    struct engine *engine = state;
    struct pp_probe *probe = engine->attachment->probe;
    return (!ns || probe->ops->wait(probe, ns, err)) &&
           (!engine->dwt.running || pp_dwt_counters_drain(&engine->dwt, err));
}

static void observe(void *state, const struct pp_batch *batch)
{
    struct engine *engine = state;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++)
        if (event->kind == PP_EVENT_GAP_BEGIN && event->detail == PP_GAP_RESET && event->core < PP_MOST_UNITS)
            engine->units[event->core].was_reset = true;
}

static void diagnose(void *state, unsigned index, const struct pp_counter_slot *slot,
                     char reason[PP_REASON_SIZE])
{
    (void)state, (void)index;
    if (slot->counter == CYCLE_COUNTER)
        snprintf(reason, PP_REASON_SIZE, "the core is halted, or asleep with its clock stopped");
    else if (slot->counter >= FIRST_PMU_COUNTER)
        snprintf(reason, PP_REASON_SIZE, "a PMU also reads 0 for an event that its core does not implement");
}

const struct pp_counter_engine pp_cortex_m_counters = {
    .tables = (const char *const[]){"cortex-m", "armv8-1-m", NULL},
    .open = open_engine,
    .assess = assess,
    .warm_up = warm_up,
    .exchange = exchange,
    .tend = tend,
    .observe = observe,
    .diagnose = diagnose,
    .close = close_engine,
};
