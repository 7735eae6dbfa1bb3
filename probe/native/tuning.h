/* tuning.h: sets and tries the wire's clock, as wire_clock.h decides. */
#pragma once
#include "probe/native/state.h"

bool pp_native_set_clock(struct pp_native *native, uint32_t hz);

/* Takes the fastest clock up to `hz` that reads back correctly. A port must be in use. */
bool pp_native_tune(struct pp_native *native, uint32_t hz);

/* After a failure. Returns whether contact had been lost, and is back at a slower clock. */
bool pp_native_connect_slower(struct pp_native *native);

/* After `words` were moved. Lowers the clock if the wire's errors are too many. */
bool pp_native_watch_errors(struct pp_native *native, size_t words);
