/* native.h: the probe interface on top of a USB probe's driver. */
#pragma once
#include "probe/native/adapter.h"

/* Takes over the adapter, even on failure. A chip that cannot be reached does not fail this, but each access
 * until it can be. */
struct pp_probe *pp_native_open(struct pp_adapter *adapter, const struct pp_probe_options *options,
                                pp_error *err);
