/* guests.h: the chips for --chip that are no Cortex-M. */
#pragma once
#include "sim/guest.h"

extern const struct guest_kind *const guest_kinds[]; /* ends with NULL */

/* NULL if there is none. */
const struct guest_kind *guest_kind_find(const char *name);
