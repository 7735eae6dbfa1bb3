#include "targets/counters/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/text.h"

#define PATIENCE_WITH_ZERO PP_SECOND
#define SHORTEST_CLOCK_WINDOW (200 * PP_MS)

enum {
    MOST_TAMPERINGS_IN_A_ROW = 8,
    CLOCK_WINDOW_PER_DOUBT = 500, /* So that a reading of the clock is within 0.2%. */
};

static struct pp_counter_unit *hardware_of(const struct pp_counting_unit *unit)
{
    return &unit->run->hardware.units[unit->index];
}

static void add_event(struct pp_counting_unit *unit, enum pp_event_kind kind, uint32_t value, size_t detail)
{
    struct pp_attachment *attachment = unit->run->attachment;
    pp_event_list_add(&attachment->events, kind, pp_attachment_time(attachment), value, (uint16_t)detail);
    pp_event_list_set_core(&attachment->events, unit->index);
}

/* Behind a gate the clock's cycles are not the user's, so they stay out of the counts. */
static bool is_reported(const struct pp_counting_unit *unit, size_t index)
{
    const struct pp_selection *selection = &unit->run->selection;
    return selection->events[index].role != PP_ROLE_CLOCK || !selection->events[0].counted.gated;
}

static void declare(struct pp_counting_unit *unit, size_t index)
{
    static const char *const roles[] = {[PP_ROLE_SHOWN] = "shown",
                                        [PP_ROLE_TERM] = "hidden",
                                        [PP_ROLE_CLOCK] = "hidden",
                                        [PP_ROLE_PASSES] = "passes"};
    const struct pp_selected_event *event = &unit->run->selection.events[index];
    struct pp_attachment *attachment = unit->run->attachment;
    if (!is_reported(unit, index))
        return;
    pp_event_list_add_text(&attachment->events, PP_EVENT_COUNTER, pp_attachment_time(attachment),
                           (uint16_t)index, "%s|%s|%s|%s|%u|%s|%s", hardware_of(unit)->name,
                           event->counted.label, event->asked, roles[event->role], unit->needs[index].step,
                           event->sum ? event->sum : "", unit->events[index].note);
    pp_event_list_set_core(&attachment->events, unit->index);
}

bool pp_unit_lacks(const struct pp_counting_unit *unit, size_t event)
{
    const struct pp_selected_event *selected = &unit->run->selection.events[event];
    return selected->sum ? (selected->terms & ~unit->turns.counted) != 0
                         : !pp_event_set_has(unit->turns.counted, event);
}

static const char *note_for(const struct pp_counting_unit *unit, size_t index)
{
    const struct pp_unit_event *event = &unit->events[index];
    const char *obstacle = hardware_of(unit)->obstacle;
    if (!pp_unit_lacks(unit, index))
        return event->counted_ns && !event->has_counted_some ? event->zero_cause : "";
    return unit->needs[index].obstacle[0] ? unit->needs[index].obstacle
           : obstacle[0]                  ? obstacle
                                          : "too few counters are free";
}

static void update_notes(struct pp_counting_unit *unit, bool first)
{
    for (size_t i = 0; i < unit->run->selection.count; i++) {
        struct pp_unit_event *event = &unit->events[i];
        const char *note = note_for(unit, i);
        if (!pp_event_set_has(unit->listed, i) || (!first && strcmp(note, event->note) == 0))
            continue;
        snprintf(event->note, sizeof event->note, "%s", note);
        declare(unit, i);
        unit->run->notes_changed = true;
    }
}

static void plan_turns(struct pp_counting_unit *unit)
{
    unit->problem.free = hardware_of(unit)->free;
    pp_turns_pack(&unit->problem, &unit->turns);
    unit->turn = 0;
    unit->stale = true;
}

static bool refuse_misfit(const struct pp_counting_unit *unit, pp_error *err)
{
    const struct pp_selection *selection = &unit->run->selection;
    struct pp_buffer names = {0};
    bool has_passes = false;
    for (size_t i = 0; i < selection->count; i++) {
        has_passes |= selection->events[i].role == PP_ROLE_PASSES;
        if (pp_event_set_has(unit->turns.misfit, i))
            pp_buffer_printf(&names, "%s%s", names.size ? "," : "", selection->events[i].counted.label);
    }
    pp_fail(err, PP_E_ARGUMENT, "the group {%.120s} does not fit the %d counters of %s",
            pp_buffer_text(&names), __builtin_popcount(unit->problem.free), hardware_of(unit)->name);
    pp_buffer_free(&names);
    return pp_hint(err,
                   "split it, and the parts take turns. A chained event takes two counters, and some events "
                   "work only on certain ones%s",
                   has_passes ? "; --between takes one to count the passes" : "");
}

static bool assess(struct pp_counting_unit *unit, size_t index, pp_error *err)
{
    struct pp_counting_run *run = unit->run;
    const struct pp_selected_event *event = &run->selection.events[index];
    struct pp_counter_needs *needs = &unit->needs[index];
    *needs = (struct pp_counter_needs){
        .counters = event->counted.counters, .bits = 32, .most_per_s = 1000000000, .step = 1};
    unit->listed |= (pp_event_set)1 << index;
    if (event->sum)
        return true;
    if (!run->engine->assess(run->state, unit->index, &event->counted, needs, err))
        return false;
    if (!needs->obstacle[0])
        unit->problem.wanted |= (pp_event_set)1 << index;
    return true;
}

bool pp_unit_bind(struct pp_counting_unit *unit, pp_error *err)
{
    const struct pp_selection *selection = &unit->run->selection;
    unit->problem = (struct pp_turn_problem){.selection = selection, .needs = unit->needs};
    for (size_t i = 0; i < selection->count; i++) {
        const struct pp_selected_event *event = &selection->events[i];
        /* The scheduler's own events come last, and only where the user's are. */
        bool here = hardware_of(unit)->name[0] &&
                    (!event->units[0] || pp_text_has_word(event->units, hardware_of(unit)->name)) &&
                    (event->role < PP_ROLE_CLOCK || unit->listed);
        if (here && !assess(unit, i, err))
            return false;
    }
    plan_turns(unit);
    if (unit->turns.misfit && !hardware_of(unit)->obstacle[0])
        return refuse_misfit(unit, err);
    return true;
}

void pp_unit_announce(struct pp_counting_unit *unit)
{
    plan_turns(unit);
    update_notes(unit, true);
}

static size_t event_of(const struct pp_counting_unit *unit, size_t slot)
{
    /* A selected event begins with the counted one. */
    return (size_t)((const struct pp_selected_event *)unit->plan.slots[slot].event -
                    unit->run->selection.events);
}

static double wrap_ns(const struct pp_counter_needs *needs)
{
    return ldexp(1e9, (int)needs->bits) / (double)needs->most_per_s;
}

uint64_t pp_unit_safe_ns(const struct pp_counting_unit *unit)
{
    double safe_ns = 60e9; /* Which also keeps a span and a window of the clock within their fields. */
    for (size_t slot = 0; slot < unit->plan.count; slot++)
        safe_ns = fmin(safe_ns, wrap_ns(&unit->needs[event_of(unit, slot)]) / 2);
    return (uint64_t)safe_ns;
}

static void tell_clock(struct pp_counting_unit *unit, bool last)
{
    const struct pp_clock_window *window = &unit->clock;
    bool sure =
        window->ns >= SHORTEST_CLOCK_WINDOW && window->ns / CLOCK_WINDOW_PER_DOUBT >= window->doubt_ns;
    if (!window->ns || !(sure || (last && !unit->told_clock)))
        return;
    double hz = (double)window->cycles * 1e9 / (double)window->ns;
    add_event(unit, PP_EVENT_CLOCK_READING, (uint32_t)fmin(round(hz), UINT32_MAX),
              PP_MIN(window->ns / PP_MS + 1, UINT16_MAX));
    unit->told_clock = true;
    unit->clock = (struct pp_clock_window){0};
}

/* Between readings with no stop, the doubt of one end cancels that of the next beginning. Turns and stops add
 * errors of either sign, so only the worst is kept. */
static void add_to_clock(struct pp_counting_unit *unit, uint64_t cycles, uint64_t ns, uint64_t doubt_ns)
{
    struct pp_clock_window *window = &unit->clock;
    uint64_t first_doubt_ns = window->ns ? window->doubt_ns : unit->last_doubt_ns;
    *window = (struct pp_clock_window){window->cycles + cycles, window->ns + ns, first_doubt_ns + doubt_ns};
    tell_clock(unit, false);
    if (window->ns)
        window->doubt_ns = first_doubt_ns;
}

static void take_reading(struct pp_counting_unit *unit, size_t slot, const struct pp_exchange *result)
{
    size_t index = event_of(unit, slot);
    const struct pp_counter_needs *needs = &unit->needs[index];
    uint64_t ns = result->ended_ns - unit->last_ns;
    uint64_t count =
        (result->ended[slot].value - unit->last[slot].value) & (UINT64_MAX >> (64 - needs->bits));
    bool at_least = result->ended[slot].state == PP_READING_AT_LEAST || (double)ns >= wrap_ns(needs);
    unit->events[index].has_counted_some |= count != 0;
    unit->events[index].counted_ns += ns;
    if (unit->run->selection.events[index].is_clock && !at_least)
        add_to_clock(unit, count, ns, result->doubt_ns);
    if (!is_reported(unit, index))
        return;
    if (count >> 32)
        add_event(unit, PP_EVENT_COUNT_HIGH, (uint32_t)(count >> 32), index);
    add_event(unit, PP_EVENT_COUNT, (uint32_t)count, index | (at_least ? PP_COUNT_AT_LEAST : 0U));
}

static bool is_usable(const struct pp_counting_unit *unit, size_t slot, const struct pp_exchange *result)
{
    return unit->last[slot].state != PP_READING_VOID && result->ended[slot].state != PP_READING_VOID;
}

static void add_span(struct pp_counting_unit *unit, uint64_t begin_ns, uint64_t end_ns)
{
    uint64_t us = end_ns / PP_US - begin_ns / PP_US;
    for (; us > UINT32_MAX; us -= UINT32_MAX)
        add_event(unit, PP_EVENT_COUNT_SPAN, UINT32_MAX, 0);
    add_event(unit, PP_EVENT_COUNT_SPAN, (uint32_t)us, 0);
}

/* The unit's time begins with its first count, so that a slow start does not make every count an estimate. */
static void take_readings(struct pp_counting_unit *unit, const struct pp_exchange *result)
{
    for (size_t slot = 0; slot < unit->plan.count; slot++)
        unit->spanning |= unit->last[slot].state != PP_READING_VOID;
    if (!unit->spanning)
        return;
    add_span(unit, unit->last_ns, result->ended_ns);
    for (size_t slot = 0; slot < unit->plan.count; slot++)
        if (is_usable(unit, slot, result))
            take_reading(unit, slot, result);
}

static void diagnose_zeros(struct pp_counting_unit *unit, bool last)
{
    struct pp_counting_run *run = unit->run;
    for (size_t slot = 0; run->engine->diagnose && slot < unit->plan.count; slot++) {
        struct pp_unit_event *event = &unit->events[event_of(unit, slot)];
        if (event->has_counted_some || event->diagnosed || (!last && event->counted_ns < PATIENCE_WITH_ZERO))
            continue;
        event->diagnosed = true;
        run->engine->diagnose(run->state, unit->index, &unit->plan.slots[slot], event->zero_cause);
    }
}

static void note_trouble(struct pp_counting_unit *unit, const struct pp_exchange *result)
{
    struct pp_counter_unit *hardware = hardware_of(unit);
    struct pp_attachment *attachment = unit->run->attachment;
    bool tampered = result->trouble == PP_WARN_COUNTERS_CHANGED;
    unit->troubles_in_a_row = tampered ? unit->troubles_in_a_row + 1 : 0;
    if (!result->trouble)
        return;
    unit->stale = true;
    PP_ATTACHMENT_WARN(
        attachment, (uint16_t)result->trouble,
        "On %s at %.1f s, %s. What was counted since the reading before is left out, and those "
        "counts are scaled from the rest of the run.",
        hardware->name, (double)result->ended_ns / 1e9, result->cause);
    if (unit->troubles_in_a_row < MOST_TAMPERINGS_IN_A_ROW)
        return;
    hardware->free = 0;
    snprintf(hardware->obstacle, sizeof hardware->obstacle, "the firmware keeps reprogramming the counters");
}

bool pp_unit_exchange(struct pp_counting_unit *unit, enum pp_unit_move move, pp_error *err)
{
    struct pp_counting_run *run = unit->run;
    if (move == PP_UNIT_NEXT_TURN && !unit->stale && unit->turns.count)
        unit->turn = (unit->turn + 1) % unit->turns.count;
    pp_event_set wanted = move == PP_UNIT_RELEASE || !unit->turns.count ? 0 : unit->turns.turns[unit->turn];
    bool changing = unit->stale || wanted != unit->in_force || !wanted;
    struct pp_counter_plan next = {0};
    if (changing)
        pp_turns_assign(&unit->problem, wanted, &next);
    diagnose_zeros(unit, move == PP_UNIT_RELEASE);

    struct pp_exchange result = {0};
    bool ok = run->engine->exchange(run->state, unit->index, changing ? &next : NULL, &result, err);
    if (result.halted_ns)
        pp_attachment_note_halt(run->attachment, unit->index, result.halted_ns);
    if (!ok) {
        result = (struct pp_exchange){.ended_ns = pp_attachment_time(run->attachment)};
        for (size_t slot = 0; slot < PP_MOST_COUNTERS; slot++)
            result.ended[slot].state = PP_READING_VOID;
    }
    result.ended_ns = PP_MAX(result.ended_ns, unit->last_ns);
    take_readings(unit, &result);
    /* A core that was not stopped ran on, uncounted, while its counters were programmed. */
    if (unit->spanning && wanted && !result.halted_ns && result.begun_ns > result.ended_ns)
        add_span(unit, result.ended_ns, result.begun_ns);
    memcpy(unit->last, ok && changing ? result.begun : result.ended, sizeof unit->last);
    unit->last_ns = PP_MAX(result.begun_ns, result.ended_ns);
    unit->last_doubt_ns = result.doubt_ns;
    unit->stale = !ok;
    if (ok && changing) {
        unit->plan = next;
        unit->in_force = wanted;
        unit->touched = wanted;
    }
    note_trouble(unit, &result);
    if (move == PP_UNIT_RELEASE)
        tell_clock(unit, true);
    else if (hardware_of(unit)->free != unit->problem.free)
        plan_turns(unit);
    update_notes(unit, false);
    return ok;
}
