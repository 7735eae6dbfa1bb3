/* inventory.h: the chips and probes that this build knows, as text tables. */
#pragma once
#include "base/buffer.h"

bool pp_inventory_targets(struct pp_buffer *out, pp_error *err);
bool pp_inventory_probes(struct pp_buffer *out, pp_error *err);
