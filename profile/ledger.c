#include "profile/ledger.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/event_list.h"

enum {
    /* The shortest stretch: long beside a burst of polled reads, and a whole fraction of a half second. */
    STEP_NS = 125 * 1000 * 1000,
    STEP_SAMPLES = 256,                     /* The same, for input without times. */
    UNCLOCKED_HOLD_NS = 1000 * 1000 * 1000, /* Unclocked sleep is reported at least this often. */
};

static bool reserve_units(struct pp_ledger *ledger, size_t count)
{
    for (size_t i = 0; i < PP_SAMPLERS; i++) {
        struct pp_tally *tally = &ledger->tallies[i];
        if (!PP_RESERVE(tally->slice, tally->slice_capacity, count) ||
            !PP_RESERVE(tally->posted, tally->posted_capacity, count))
            return false;
    }
    return PP_RESERVE(ledger->units, ledger->unit_capacity, count);
}

struct pp_ledger *pp_ledger_new(struct pp_symbols *symbols, const struct pp_pace *pace, uint64_t start_ns)
{
    struct pp_ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    ledger->symbols = symbols;
    ledger->pace = pp_pace_restarted(pace);
    ledger->start_ns = ledger->now_ns = ledger->slice_start_ns = start_ns;
    ledger->step_end_ns = start_ns + STEP_NS;
    ledger->unit_count = PP_UNIT_FIRST_FUNCTION;
    if (!reserve_units(ledger, ledger->unit_count) ||
        !pp_pc_counts_init(&ledger->tallies[PP_SAMPLER_SWO].pcs, pp_symbols_image(symbols)) ||
        !pp_pc_counts_init(&ledger->tallies[PP_SAMPLER_POLLING].pcs, (struct pp_image){0})) {
        pp_ledger_free(ledger);
        return NULL;
    }
    return ledger;
}

void pp_ledger_free(struct pp_ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < PP_SAMPLERS; i++) {
        pp_pc_counts_free(&ledger->tallies[i].pcs);
        free(ledger->tallies[i].posted);
        free(ledger->tallies[i].slice);
    }
    pp_stretches_free(&ledger->stretches);
    free(ledger->units);
    free(ledger->unit_of_function);
    free(ledger);
}

/* Adds the open slice to a stretch and to the times. */
static bool post_slice(const struct pp_ledger *ledger, struct pp_stretch *stretch,
                       struct pp_ledger_times *times)
{
    const struct pp_tally *swo = &ledger->tallies[PP_SAMPLER_SWO];
    const struct pp_tally *polling = &ledger->tallies[PP_SAMPLER_POLLING];
    bool slept_through = ledger->pace.swo_running && ledger->slice_start_ns < ledger->unclocked_until_ns;
    bool swo_on = swo->slice_total || slept_through;
    uint64_t length_ns = ledger->now_ns - ledger->slice_start_ns;
    if (ledger->pace.open_gap) {
        times->gap_ns += length_ns;
    } else if (swo_on || polling->slice_total) {
        times->sampled_ns += length_ns;
        times->swo_ns += swo_on ? length_ns : 0;
    }

    stretch->unclocked_s += (double)ledger->slice_unclocked_us / 1e6;
    if (swo->slice_total) {
        double weight = pp_pace_weight(&ledger->pace);
        times->least_weight = times->most_weight > 0 ? PP_MIN(times->least_weight, weight) : weight;
        times->most_weight = PP_MAX(times->most_weight, weight);
        if (!pp_stretch_add(stretch, PP_CHANNEL_SWO, swo->slice, ledger->unit_count, weight))
            return false;
    }
    return !polling->slice_total || pp_stretch_add(stretch, swo_on ? PP_CHANNEL_BESIDE : PP_CHANNEL_ALONE,
                                                   polling->slice, ledger->unit_count, 1);
}

static void note_load(struct pp_ledger *ledger)
{
    const struct pp_tally *swo = &ledger->tallies[PP_SAMPLER_SWO];
    const struct pp_tally *polling = &ledger->tallies[PP_SAMPLER_POLLING];
    double weight = pp_pace_weight(&ledger->pace);
    struct pp_load_bin bin = {
        .swo_awake = weight * (double)(swo->slice_total - swo->slice[PP_UNIT_SLEEP]),
        .swo_total = weight * (double)swo->slice_total,
        .unclocked_s = (double)ledger->slice_unclocked_us / 1e6,
        .polled_awake = (double)(polling->slice_total - polling->slice[PP_UNIT_SLEEP]),
        .polled_total = (double)polling->slice_total,
    };
    pp_load_history_add(&ledger->load, ledger->slice_start_ns - ledger->start_ns, &bin);
}

static void close_slice(struct pp_ledger *ledger)
{
    struct pp_stretch *stretch = &ledger->stretches.items[ledger->stretches.open];
    ledger->out_of_memory |= !post_slice(ledger, stretch, &ledger->times);
    note_load(ledger);
    for (size_t i = 0; i < PP_SAMPLERS; i++) {
        struct pp_tally *tally = &ledger->tallies[i];
        for (size_t unit = 0, count = tally->slice_total ? ledger->unit_count : 0; unit < count; unit++) {
            tally->posted[unit] += tally->slice[unit];
            tally->slice[unit] = 0;
        }
        tally->slice_total = 0;
    }
    ledger->slice_unclocked_us = 0;
    ledger->slice_start_ns = ledger->now_ns;
}

static void end_step(struct pp_ledger *ledger, uint64_t steps)
{
    close_slice(ledger);
    ledger->out_of_memory |= !pp_stretches_advance(&ledger->stretches, steps);
}

/* Time never goes back: an event that is a little late counts as if it came now. */
static void pass_time(struct pp_ledger *ledger, uint64_t time_ns)
{
    if (time_ns >= ledger->step_end_ns) {
        ledger->now_ns = PP_MAX(ledger->now_ns, ledger->step_end_ns);
        end_step(ledger, 1);
        ledger->now_ns = PP_MAX(ledger->now_ns, time_ns - (time_ns - ledger->step_end_ns) % STEP_NS);
        close_slice(ledger);
        ledger->step_end_ns = ledger->now_ns + STEP_NS;
    }
    ledger->now_ns = PP_MAX(ledger->now_ns, time_ns);
}

/* 0 if memory ran out. */
static uint32_t unit_of(struct pp_ledger *ledger, const struct pp_function *function)
{
    if (!PP_RESERVE(ledger->unit_of_function, ledger->function_capacity, function->index + (size_t)1))
        return 0;
    uint32_t *unit = &ledger->unit_of_function[function->index];
    if (!*unit && reserve_units(ledger, ledger->unit_count + 1)) {
        *unit = (uint32_t)ledger->unit_count++;
        ledger->units[*unit].function = function;
    }
    return *unit;
}

static bool assign_unit(struct pp_ledger *ledger, struct pp_pc_counts *pcs, uint32_t address)
{
    const struct pp_function *function =
        address == PP_PC_HIDDEN ? NULL : pp_symbols_function_at(ledger->symbols, address);
    if (!function)
        return pp_pc_counts_assign(pcs, address, PP_UNIT_FIRST_AREA + pp_area_of(address), address,
                                   address + 1);
    uint32_t unit = unit_of(ledger, function);
    return unit && pp_pc_counts_assign(pcs, address, unit, function->start, function->end);
}

static void count_pc(struct pp_ledger *ledger, struct pp_tally *tally, uint32_t address, uint32_t samples)
{
    uint32_t unit = pp_pc_counts_add(&tally->pcs, address, samples);
    if (!unit && assign_unit(ledger, &tally->pcs, address))
        unit = pp_pc_counts_add(&tally->pcs, address, samples);
    ledger->out_of_memory |= !unit;
    tally->slice[unit] += samples;
}

/* Takes the fast path for some of `most` events, and adds its samples to `*total`. Returns how many it took.
 */
static size_t count_run(struct pp_ledger *ledger, const struct pp_event *events, size_t most, unsigned core,
                        uint64_t *total)
{
    size_t count = ledger->timed ? 0 : PP_MIN(most, PP_RUN_EVENTS);
    while (count < PP_MIN(most, PP_RUN_EVENTS) && events[count].time_ns < ledger->step_end_ns)
        count++;
    struct pp_tally *tally = &ledger->tallies[PP_SAMPLER_SWO];
    struct pp_sample_run run;
    pp_pc_counts_add_run(&tally->pcs, events, count, core, tally->slice, &run);
    for (size_t i = 0; i < run.missed_count; i++)
        count_pc(ledger, tally, run.missed[i], 1);
    ledger->other_events += run.events - run.samples;
    *total += run.samples;
    return run.events;
}

/* Counts one sampler's events, and passes over exceptions and timestamps, until another kind or core comes or
 * the step is over. Returns the first event that it left. */
static const struct pp_event *count_samples(struct pp_ledger *ledger, const struct pp_event *event,
                                            const struct pp_event *end)
{
    bool swo = event->kind <= PP_EVENT_SWO_SLEEP;
    unsigned pc_kind = swo ? PP_EVENT_SWO_PC : PP_EVENT_POLLED_PC;
    unsigned sleep_kind = swo ? PP_EVENT_SWO_SLEEP : PP_EVENT_POLLED_SLEEP;
    unsigned core = event->core;
    struct pp_tally *tally = &ledger->tallies[swo ? PP_SAMPLER_SWO : PP_SAMPLER_POLLING];
    uint64_t until_ns = ledger->timed ? ledger->step_end_ns : UINT64_MAX;
    uint64_t step_samples = (uint64_t)STEP_SAMPLES << ledger->stretches.merges;
    uint64_t room = ledger->timed ? UINT64_MAX : step_samples - PP_MIN(step_samples, tally->slice_total);
    uint64_t total = 0;
    do {
        if (event->kind == PP_EVENT_TRACE_TIME || event->kind == PP_EVENT_EXCEPTION) {
            ledger->other_events++;
        } else if (event->kind == pc_kind) {
            count_pc(ledger, tally, event->value, event->detail);
            total += event->detail;
        } else if (event->kind == sleep_kind) {
            tally->slice[PP_UNIT_SLEEP] += event->detail;
            total += event->detail;
        } else {
            break;
        }
        bool has_cell = swo && pp_pc_counts_covers(&tally->pcs, event->value);
        event++;
        if (has_cell && total < room)
            event += count_run(ledger, event, PP_MIN((size_t)(end - event), room - total), core, &total);
    } while (event < end && event->core == core && event->time_ns < until_ns && total < room);

    tally->sleep = pp_tally_of_unit(tally, PP_UNIT_SLEEP);
    tally->slice_total += total;
    tally->total += total;
    ledger->pace.has_samples |= swo;
    if (total >= room)
        end_step(ledger, step_samples / STEP_SAMPLES);
    return event;
}

static void count_loss(struct pp_ledger *ledger, const struct pp_event *event)
{
    if (event->detail == PP_LOST_IN_CHIP)
        ledger->lost_in_chip += event->value;
    else if (event->detail == PP_LOST_IN_PROBE)
        ledger->lost_in_probe += event->value;
    else if (event->detail == PP_LOST_IN_HOST)
        ledger->lost_in_host += event->value;
}

static void change_pace(struct pp_ledger *ledger, const struct pp_event *event)
{
    bool refines_clock = event->kind == PP_EVENT_CLOCK && !ledger->pace.gap_since_clock;
    if (!refines_clock)
        close_slice(ledger);
    pp_pace_take(&ledger->pace, event);
}

static void take_other(struct pp_ledger *ledger, const struct pp_event *event)
{
    switch (event->kind) {
    case PP_EVENT_OVERFLOW:
        ledger->overflows += event->value;
        break;
    case PP_EVENT_LOST:
        count_loss(ledger, event);
        break;
    case PP_EVENT_DAMAGED:
        ledger->damaged += event->value;
        ledger->damaged_bytes += event->detail;
        break;
    case PP_EVENT_CLOCK:
    case PP_EVENT_PERIOD:
    case PP_EVENT_GAP_BEGIN:
    case PP_EVENT_GAP_END:
        change_pace(ledger, event);
        break;
    case PP_EVENT_UNCLOCKED_SLEEP:
        if (ledger->pace.period_cycles && !ledger->pace.swo_running)
            break;
        ledger->slice_unclocked_us += event->value;
        ledger->unclocked_until_ns = ledger->now_ns + UNCLOCKED_HOLD_NS;
        break;
    case PP_EVENT_HALT:
        ledger->halts++;
        ledger->halted_us += event->value;
        ledger->longest_halt_us = PP_MAX(ledger->longest_halt_us, event->value);
        break;
    default:
        break;
    }
}

/* Takes the event at `index`, and maybe more. Returns the index of the first that it left. */
static size_t take(struct pp_ledger *ledger, const struct pp_batch *batch, size_t index,
                   struct pp_notes *notes)
{
    const struct pp_event *event = &batch->events[index];
    bool timed = batch->timing != PP_TIMES_ABSENT;
    if (timed)
        pass_time(ledger, event->time_ns);
    if (event->kind >= PP_EVENT_SWO_PC && event->kind <= PP_EVENT_POLLED_SLEEP) {
        event = count_samples(ledger, event, batch->events + batch->count);
        if (timed)
            pass_time(ledger, event[-1].time_ns);
        return (size_t)(event - batch->events);
    }
    ledger->other_events++;
    if (!pp_event_has_text(event))
        take_other(ledger, event);
    else if (notes && !pp_notes_take(notes, event, pp_event_text(batch, event)))
        ledger->out_of_memory = true;
    return index + 1;
}

void pp_ledger_add(struct pp_ledger *ledger, const struct pp_batch *batch, struct pp_notes *notes)
{
    ledger->timed |= batch->timing != PP_TIMES_ABSENT;
    for (size_t i = 0; i < batch->count && !ledger->out_of_memory;)
        i = take(ledger, batch, i, notes);
    if (batch->timing != PP_TIMES_ABSENT)
        pass_time(ledger, batch->end_ns);
}

size_t pp_ledger_add_routine(struct pp_ledger *ledger, const struct pp_batch *batch, unsigned core)
{
    ledger->timed |= batch->timing != PP_TIMES_ABSENT;
    size_t i = 0;
    while (i < batch->count && !ledger->out_of_memory && batch->events[i].core == core &&
           pp_event_is_routine(&batch->events[i]))
        i = take(ledger, batch, i, NULL);
    return i;
}

bool pp_ledger_view_open(struct pp_ledger_view *view, const struct pp_ledger *ledger)
{
    *view = (struct pp_ledger_view){.ledger = ledger, .times = ledger->times};
    for (size_t i = 0; i <= ledger->stretches.open; i++)
        view->stretches[view->stretch_count++] = &ledger->stretches.items[i];
    view->stretches[view->stretch_count++] = &view->open_slice;
    return !ledger->out_of_memory && post_slice(ledger, &view->open_slice, &view->times);
}

void pp_ledger_view_close(struct pp_ledger_view *view)
{
    pp_stretch_free(&view->open_slice);
}
