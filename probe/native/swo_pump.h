/* swo_pump.h: keeps a probe's small SWO buffer from filling, by moving its bytes to the host in time. */
#pragma once
#include "probe/native/adapter.h"

/* Start with `adapter`, and zeros. */
struct pp_swo_pump {
    struct pp_adapter *adapter;
    bool running, overran;
    uint64_t interval_ns, drained_ns;
    struct pp_buffer bytes;
};

bool pp_swo_pump_start(struct pp_swo_pump *pump, uint32_t *baud, pp_error *err);
bool pp_swo_pump_stop(struct pp_swo_pump *pump, pp_error *err);

/* Drains the probe if that is due. Then other work may take up to `interval_ns`. */
bool pp_swo_pump_tend(struct pp_swo_pump *pump, pp_error *err);

/* Drains the probe, and hands over everything. */
bool pp_swo_pump_take(struct pp_swo_pump *pump, struct pp_buffer *bytes, bool *overran, pp_error *err);

bool pp_swo_pump_wait(struct pp_swo_pump *pump, uint64_t ns, pp_error *err);
