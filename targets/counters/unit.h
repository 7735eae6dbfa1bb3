/* unit.h: the counting on one core or block: its turns, and its readings turned into events. */
#pragma once
#include "targets/counters/turns.h"

/* What the units of a run share. */
struct pp_counting_run {
    struct pp_attachment *attachment;
    const struct pp_counter_engine *engine;
    void *state; /* The engine's. */
    struct pp_counter_hardware hardware;
    struct pp_selection selection;
    bool notes_changed;
};

struct pp_unit_event {
    bool has_counted_some, diagnosed;
    uint64_t counted_ns;
    char zero_cause[PP_REASON_SIZE];
    char note[PP_REASON_SIZE]; /* As last told: why it is not counted, or why it stays at 0. */
};

/* Start with one that is all zeros but for `run` and `index`. */
struct pp_counting_unit {
    struct pp_counting_run *run;
    unsigned index;
    pp_event_set listed; /* Asked of this unit, whether it can count them or not. */
    struct pp_counter_needs needs[PP_MOST_COUNTED];
    struct pp_unit_event events[PP_MOST_COUNTED];
    struct pp_turn_problem problem;
    struct pp_turns turns;
    size_t turn;

    pp_event_set in_force;
    struct pp_counter_plan plan;
    struct pp_counter_reading last[PP_MOST_COUNTERS];
    uint64_t last_ns, last_doubt_ns;
    bool touched;  /* It has been exchanged with, and not yet put back. */
    bool spanning; /* Its time has begun. */
    bool stale;    /* The plan must be programmed again. */
    unsigned troubles_in_a_row, tamperings;

    struct pp_clock_window {
        uint64_t cycles, ns, doubt_ns;
    } clock;
    bool told_clock;
};

/* Decides what the unit counts, and refuses a group that the hardware is too small for. */
bool pp_unit_bind(struct pp_counting_unit *unit, pp_error *err);

/* Plans for the counters that are free by now, and declares the events. */
void pp_unit_announce(struct pp_counting_unit *unit);

enum pp_unit_move {
    PP_UNIT_READ,
    PP_UNIT_NEXT_TURN,
    PP_UNIT_RELEASE,
};

/* One exchange with the engine. After PP_E_TARGET it may be tried again. */
bool pp_unit_exchange(struct pp_counting_unit *unit, enum pp_unit_move move, pp_error *err);

/* The longest time until the next reading in which no counter can come near a wrap. */
uint64_t pp_unit_safe_ns(const struct pp_counting_unit *unit);

/* Whether an event has gone from the turns, and so has its note for the reason. */
bool pp_unit_lacks(const struct pp_counting_unit *unit, size_t event);

static inline bool pp_unit_is_busy(const struct pp_counting_unit *unit)
{
    return unit->turns.count || unit->touched;
}
