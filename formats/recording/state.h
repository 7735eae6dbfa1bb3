/* state.h: the events that stay in force: clock, period, settings, warnings, regions and an open
 * gap. Every chunk restates them, so that they outlive a damaged one. */
#pragma once
#include "base/event_list.h"

/* Updates `state` with an event of `batch`. */
void pp_recording_state_note(struct pp_event_list *state, const struct pp_batch *batch,
                             const struct pp_event *event);
