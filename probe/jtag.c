#include "probe/jtag.h"

#include <stdlib.h>

#include "base/array.h"
#include "protocols/bits.h"

/* The TMS bits on the way to Shift, and on the way back from Exit1 (IEEE 1149.1, figure 6-1). */
static const struct route {
    uint8_t there, there_clocks, back, back_clocks;
} routes[] = {
    [PP_JTAG_IR] = {0x3, 4, 0x1, 2},        [PP_JTAG_DR] = {0x1, 3, 0x1, 2},
    [PP_JTAG_DR_PAUSED] = {0x1, 3, 0x6, 4}, [PP_JTAG_IDLE] = {0, 0, 0, 0},
    [PP_JTAG_RESET] = {0x1F, 6, 0, 0},
};

static size_t clocks_of(const struct pp_jtag_scan *scan)
{
    return (size_t)routes[scan->move].there_clocks + scan->bits + routes[scan->move].back_clocks;
}

static bool shifts(const struct pp_jtag_scan *scan)
{
    return routes[scan->move].back_clocks;
}

/* The streams come zeroed. */
static void encode(const struct pp_jtag_scan *scan, uint8_t *tms, uint8_t *tdi, size_t at)
{
    const struct route *route = &routes[scan->move];
    pp_bits_put(tms, at, route->there, route->there_clocks);
    if (!shifts(scan))
        return;
    at += route->there_clocks;
    for (unsigned done = 0; done < scan->bits; done += 32)
        pp_bits_put(tdi, at + done, scan->words[done / 32], PP_MIN(scan->bits - done, 32));
    pp_bits_put(tms, at + scan->bits - 1, (uint64_t)route->back << 1 | 1, route->back_clocks + 1U);
}

static void decode(struct pp_jtag_scan *scan, const uint8_t *tdo, size_t at)
{
    at += routes[scan->move].there_clocks;
    for (unsigned done = 0; shifts(scan) && done < scan->bits; done += 32)
        scan->words[done / 32] = (uint32_t)pp_bits_get(tdo, at + done, PP_MIN(scan->bits - done, 32));
}

bool pp_jtag_run(struct pp_probe *probe, struct pp_jtag_scan *scans, size_t count, pp_error *err)
{
    if (pp_jtag_is_served(probe))
        return probe->ops->jtag_scan(probe, scans, count, err);
    size_t clocks = 0;
    for (size_t i = 0; i < count; i++)
        clocks += clocks_of(&scans[i]);
    size_t size = pp_bits_bytes(clocks) + 1;
    uint8_t *tms = calloc(3, size);
    if (!tms)
        return pp_fail_memory(err);
    uint8_t *tdi = tms + size;
    uint8_t *tdo = tdi + size;
    for (size_t i = 0, at = 0; i < count; at += clocks_of(&scans[i++]))
        encode(&scans[i], tms, tdi, at);
    bool ok = probe->ops->jtag_shift(probe, tms, tdi, tdo, clocks, err);
    for (size_t i = 0, at = 0; ok && i < count; at += clocks_of(&scans[i++]))
        decode(&scans[i], tdo, at);
    free(tms);
    return ok;
}
