/* am275x.h: a TI AM275x: its debug port and CTSET2 counters, over a synthetic workload. */
#pragma once
#include "sim/guest.h"

extern const struct guest_kind guest_am275x;
