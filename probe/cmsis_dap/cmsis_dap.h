/* cmsis_dap.h: probes that speak Arm's CMSIS-DAP. The commands that can reset a chip are never sent. */
#pragma once
#include "probe/cmsis_dap/transport.h"
#include "probe/native/adapter.h"

struct pp_adapter *pp_cmsis_dap_adapter(const struct pp_usb_probe *probe, bool jtag_only, pp_error *err);

/* Takes over the transport, even on failure. */
struct pp_adapter *pp_cmsis_dap_over(struct pp_dap_transport *transport, bool jtag_only, pp_error *err);
