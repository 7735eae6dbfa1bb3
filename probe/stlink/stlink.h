/* stlink.h: ST-Link V2, V2-1 and V3, whose firmware does SWD itself. */
#pragma once
#include "probe/native/adapter.h"
#include "probe/usb/discovery.h"

struct pp_adapter *pp_stlink_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err);
