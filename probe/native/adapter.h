/* adapter.h: what the driver of a USB probe provides. native.c makes a pp_probe of it. */
#pragma once
#include "probe/adi/engine.h"
#include "probe/probe.h"

struct pp_adapter;

struct pp_adapter_ops {
    void (*close)(struct pp_adapter *adapter);

    /* Sets the fastest wire clock up to `*hz`, or else the slowest, and says which. */
    bool (*set_clock)(struct pp_adapter *adapter, uint32_t *hz, pp_error *err);

    /* As in pp_probe_ops, except that a capture is always stopped before the next is started, and that
     * `swo_read` only ever sets `*overran`. */
    bool (*swo_start)(struct pp_adapter *adapter, uint32_t *baud, pp_error *err);
    bool (*swo_stop)(struct pp_adapter *adapter, pp_error *err);
    bool (*swo_read)(struct pp_adapter *adapter, struct pp_buffer *bytes, bool *overran, pp_error *err);
    bool (*jtag_shift)(struct pp_adapter *adapter, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err);
};

/* A driver's own struct begins with this. */
struct pp_adapter {
    const struct pp_adapter_ops *ops;
    struct pp_engine *engine;  /* NULL if it was opened for JTAG. */
    struct pp_probe_info info; /* What is known without a target. */
    bool stays_in_swd;         /* On closing, the chip's debug port must be left as it is. */
};

enum {
    PP_USUAL_SWO_BAUD = 2000000
};
