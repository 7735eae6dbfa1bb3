/* enable.h: leaving SWO on for a logic analyser, and putting the target back afterwards. */
#pragma once
#include "api/options.h"
#include "base/event_list.h"
#include "targets/cortex_m/broadcast.h"

struct pp_enabled {
    char target[PP_CHIP_NAME_SIZE], core[48], pin[64]; /* The pin is "" on a chip that has no file. */
    struct pp_broadcast broadcast;
};

/* Both add their warnings to `notes`, even if they fail. A failure leaves the target as it was. */
bool pp_enable(const struct pp_options *options, bool (*interrupted)(void), struct pp_enabled *enabled,
               struct pp_event_list *notes, pp_error *err);

/* Undoes what pp_enable, or a run that was killed, left. If there was something, `notes` has
 * PP_WARN_CLEANED_UP. `*still_sampling` says that PC samples are on nonetheless, by someone else's doing. */
bool pp_disable(const struct pp_options *options, bool *still_sampling, struct pp_event_list *notes,
                pp_error *err);
