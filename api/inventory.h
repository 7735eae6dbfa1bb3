/* inventory.h: the chips, events and probes that this build knows, as text tables. */
#pragma once
#include "base/buffer.h"

bool pp_inventory_targets(struct pp_buffer *out, pp_error *err);
/* With no `target`, those of a Cortex-M. `event_files` is ended by NULL. */
bool pp_inventory_events(const char *target, const char *const *event_files, struct pp_buffer *out,
                         pp_error *err);
bool pp_inventory_probes(struct pp_buffer *out, pp_error *err);

/* Only the names that --target and --probe take, each after a blank. */
void pp_inventory_target_names(struct pp_buffer *out);
void pp_inventory_probe_names(struct pp_buffer *out);
