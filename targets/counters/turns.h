/* turns.h: which events go on which counters, and in how few turns. */
#pragma once
#include "targets/counters/selection.h"

/* What is to be fitted onto one unit. */
struct pp_turn_problem {
    const struct pp_selection *selection;
    const struct pp_counter_needs *needs; /* By event. */
    pp_event_set wanted;                  /* The events that this unit is to count. */
    uint32_t free;
};

struct pp_turns {
    pp_event_set turns[PP_MOST_COUNTED];
    size_t count;
    pp_event_set misfit; /* The first group that fits no turn, or 0. */
    pp_event_set counted;
};

/* Packs the groups into turns, and then fills the counters that are left with groups of other turns. */
void pp_turns_pack(const struct pp_turn_problem *problem, struct pp_turns *turns);

/* Gives each event a counter. False if they do not fit. The slots are in the order of the events. */
bool pp_turns_assign(const struct pp_turn_problem *problem, pp_event_set events,
                     struct pp_counter_plan *plan);
