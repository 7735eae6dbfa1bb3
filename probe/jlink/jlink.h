/* jlink.h: SEGGER's J-Link, through libjaylink. */
#pragma once
#include "probe/native/adapter.h"
#include "probe/usb/discovery.h"

/* PP_E_UNSUPPORTED if libjaylink does not know the model. */
struct pp_adapter *pp_jlink_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err);
