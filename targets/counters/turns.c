#include "targets/counters/turns.h"

#define EVEN_COUNTERS 0x55555555U

enum {
    MOST_TRIES = 20000 /* Giving up costs a turn, and no correctness. */
};

/* The counters at which an event can begin. */
static uint32_t places(const struct pp_counter_needs *needs, uint32_t free)
{
    return needs->counters & (needs->chained ? free & free >> 1 & EVEN_COUNTERS : free);
}

static uint32_t taken_by(const struct pp_counter_slot *slot)
{
    return (slot->chained ? 3U : 1U) << slot->counter;
}

/* Backtracks over the slots in `order`. */
static bool search(struct pp_counter_plan *plan, const struct pp_counter_needs *const *needs,
                   const size_t *order, uint32_t free)
{
    uint32_t tried[PP_MOST_COUNTERS + 1] = {0};
    size_t depth = 0;
    for (unsigned tries = 0; depth < plan->count && tries < MOST_TRIES; tries++) {
        uint32_t options = places(needs[order[depth]], free) & ~tried[depth];
        if (options) {
            struct pp_counter_slot *slot = &plan->slots[order[depth]];
            slot->counter = (unsigned)__builtin_ctz(options);
            tried[depth] |= 1U << slot->counter;
            free &= ~taken_by(slot);
            tried[++depth] = 0;
        } else if (depth) {
            free |= taken_by(&plan->slots[order[--depth]]);
        } else {
            break;
        }
    }
    return depth == plan->count;
}

bool pp_turns_assign(const struct pp_turn_problem *problem, pp_event_set events, struct pp_counter_plan *plan)
{
    const struct pp_counter_needs *needs[PP_MOST_COUNTERS];
    size_t order[PP_MOST_COUNTERS]; /* The choosiest first. */
    int room = __builtin_popcount(problem->free);
    plan->count = 0;
    for (size_t i = 0; i < problem->selection->count; i++) {
        if (!pp_event_set_has(events, i))
            continue;
        const struct pp_counter_needs *its = &problem->needs[i];
        room -= its->chained ? 2 : 1;
        if (room < 0)
            return false;
        size_t slot = plan->count++, place = slot;
        plan->slots[slot] = (struct pp_counter_slot){.event = &problem->selection->events[i].counted,
                                                     .chained = its->chained};
        needs[slot] = its;
        for (; place && __builtin_popcount(places(needs[order[place - 1]], problem->free)) >
                            __builtin_popcount(places(its, problem->free));
             place--)
            order[place] = order[place - 1];
        order[place] = slot;
    }
    return search(plan, needs, order, problem->free);
}

static bool try_to_join(const struct pp_turn_problem *problem, pp_event_set *turn, pp_event_set group)
{
    struct pp_counter_plan plan;
    if (!pp_turns_assign(problem, *turn | group, &plan))
        return false;
    *turn |= group;
    return true;
}

static pp_event_set with_role(const struct pp_turn_problem *problem, enum pp_event_role role)
{
    pp_event_set set = 0;
    for (size_t i = 0; i < problem->selection->count; i++)
        set |= (pp_event_set)(problem->selection->events[i].role == role) << i;
    return set & problem->wanted;
}

static void place_group(const struct pp_turn_problem *problem, struct pp_turns *turns, pp_event_set group)
{
    size_t turn = 0;
    while (turn < turns->count && !try_to_join(problem, &turns->turns[turn], group))
        turn++;
    pp_event_set fresh = with_role(problem, PP_ROLE_PASSES);
    if (turn < turns->count)
        return;
    if (try_to_join(problem, &fresh, group))
        turns->turns[turns->count++] = fresh;
    else if (!turns->misfit)
        turns->misfit = group;
}

void pp_turns_pack(const struct pp_turn_problem *problem, struct pp_turns *turns)
{
    const struct pp_selection *selection = problem->selection;
    *turns = (struct pp_turns){0};
    for (int size = PP_MOST_COUNTED; size > 0; size--)
        for (size_t i = 0; i < selection->group_count; i++)
            if (__builtin_popcountll(selection->groups[i] & problem->wanted) == size)
                place_group(problem, turns, selection->groups[i] & problem->wanted);
    for (size_t turn = 0; turn < turns->count; turn++) {
        try_to_join(problem, &turns->turns[turn], with_role(problem, PP_ROLE_CLOCK));
        for (size_t i = 0; i < selection->group_count; i++)
            try_to_join(problem, &turns->turns[turn], selection->groups[i] & problem->wanted);
        turns->counted |= turns->turns[turn];
    }
}
