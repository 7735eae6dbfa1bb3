#include "probe/native/swo_pump.h"

#include "base/array.h"
#include "base/os/clock.h"

enum {
    BITS_PER_BYTE = 10,
    MOST_HELD_BYTES = 16 << 20,
    MOST_DRAINS_IN_A_ROW = 4,
    DRAINS_PER_FILL = 6, /* A drain can be two intervals late, and the rest is for a host that stalls. */
};

static bool drain(struct pp_swo_pump *pump, pp_error *err)
{
    if (pump->bytes.size > MOST_HELD_BYTES) {
        pp_buffer_clear(&pump->bytes);
        pump->overran = true;
    }
    /* A well filled buffer means that the host is being held up, so other work waits while SWO catches up. */
    struct pp_adapter *adapter = pump->adapter;
    bool ok = true;
    bool behind = true;
    for (int round = 0; ok && behind && round < MOST_DRAINS_IN_A_ROW; round++) {
        size_t before = pump->bytes.size;
        pump->drained_ns = pp_now_ns();
        ok = adapter->ops->swo_read(adapter, &pump->bytes, &pump->overran, err);
        behind = pump->bytes.size - before > adapter->info.swo_buffer_bytes / 2;
    }
    return ok && (!pump->bytes.out_of_memory || pp_fail_memory(err));
}

bool pp_swo_pump_start(struct pp_swo_pump *pump, uint32_t *baud, pp_error *err)
{
    struct pp_adapter *adapter = pump->adapter;
    if (!adapter->info.swo_usual_baud)
        return pp_fail(err, PP_E_UNSUPPORTED, "%s", adapter->info.swo_obstacle);
    if (!pp_swo_pump_stop(pump, err) || !adapter->ops->swo_start(adapter, baud, err))
        return false;
    uint64_t fill_ns = (uint64_t)adapter->info.swo_buffer_bytes * BITS_PER_BYTE * PP_SECOND / *baud;
    pump->interval_ns = PP_MAX(fill_ns / DRAINS_PER_FILL, 100 * PP_US);
    pump->drained_ns = pp_now_ns();
    pump->running = true;
    return true;
}

bool pp_swo_pump_stop(struct pp_swo_pump *pump, pp_error *err)
{
    bool was_running = pump->running;
    pump->running = pump->overran = false;
    pp_buffer_free(&pump->bytes);
    return !was_running || pump->adapter->ops->swo_stop(pump->adapter, err);
}

bool pp_swo_pump_tend(struct pp_swo_pump *pump, pp_error *err)
{
    return !pump->running || pp_now_ns() - pump->drained_ns < pump->interval_ns || drain(pump, err);
}

bool pp_swo_pump_take(struct pp_swo_pump *pump, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    if (pump->running && !drain(pump, err))
        return false;
    if (pump->bytes.size)
        pp_buffer_append(bytes, pump->bytes.data, pump->bytes.size);
    pp_buffer_clear(&pump->bytes);
    *overran |= pump->overran;
    pump->overran = false;
    return true;
}

bool pp_swo_pump_wait(struct pp_swo_pump *pump, uint64_t ns, pp_error *err)
{
    uint64_t end_ns = pp_now_ns() + ns;
    do {
        if (!pp_swo_pump_tend(pump, err))
            return false;
        uint64_t now_ns = pp_now_ns();
        uint64_t wake_ns = pump->running ? PP_MIN(end_ns, pump->drained_ns + pump->interval_ns) : end_ns;
        if (wake_ns > now_ns)
            pp_sleep_ns(wake_ns - now_ns);
    } while (pp_now_ns() < end_ns);
    return true;
}
