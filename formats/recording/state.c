#include "formats/recording/state.h"

#include <string.h>

#include "base/lane_event.h"

enum {
    MAX_RESTATED = 1024,
};

/* Lanes and their names can be too many to restate, so their source repeats those that are in use. */
static bool stays_in_force(const struct pp_event *event)
{
    return event->kind == PP_EVENT_CLOCK || event->kind == PP_EVENT_PERIOD ||
           event->kind == PP_EVENT_GAP_BEGIN || (pp_event_has_text(event) && !pp_event_is_of_lanes(event));
}

static bool replaces(const struct pp_batch *batch, const struct pp_event *event, const struct pp_batch *state,
                     const struct pp_event *old)
{
    if (event->core != old->core)
        return false;
    switch (event->kind) {
    case PP_EVENT_GAP_END:
        return old->kind == PP_EVENT_GAP_BEGIN;
    case PP_EVENT_REGION:
        return old->kind == event->kind &&
               strcmp(pp_event_text(batch, event), pp_event_text(state, old)) == 0;
    default:
        return old->kind == event->kind && (!pp_event_has_text(event) || old->detail == event->detail);
    }
}

static void add_one(struct pp_event_list *list, struct pp_batch batch, const struct pp_event *event)
{
    batch.events = event;
    batch.count = 1;
    pp_event_list_add_batch(list, &batch);
}

void pp_recording_state_note(struct pp_event_list *state, const struct pp_batch *batch,
                             const struct pp_event *event)
{
    if (!stays_in_force(event) && event->kind != PP_EVENT_GAP_END)
        return;
    struct pp_batch old = pp_event_list_batch(state, PP_TIMES_ABSENT, 0);
    struct pp_event_list updated = {.out_of_memory = state->out_of_memory};
    for (size_t i = 0; i < old.count; i++) {
        if (!replaces(batch, event, &old, &old.events[i]))
            add_one(&updated, old, &old.events[i]);
    }
    if (stays_in_force(event) && updated.count < MAX_RESTATED)
        add_one(&updated, *batch, event);
    pp_event_list_free(state);
    *state = updated;
}
