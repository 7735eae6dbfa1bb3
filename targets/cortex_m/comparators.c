#include "targets/cortex_m/comparators.h"

#include "base/array.h"
#include "targets/cortex_m/registers.h"

#define DWT_CTRL_NUMCOMP(word) ((word) >> 28)
#define DWT_COMP(n) (DWT + 0x020U + 16U * (n))
#define DWT_MASK(n) (DWT + 0x024U + 16U * (n))
#define DWT_FUNCTION(n) (DWT + 0x028U + 16U * (n))

#define FUNCTION_KIND 0xFU /* 0 if it is off. */

#define V7_MASK_BITS 0x1FU
#define V7_SETTINGS 0x1AFU /* FUNCTION, EMITRANGE, CYCMATCH and DATAVMATCH. */
#define V7_DATAVMATCH (1U << 8)
#define V7_LNK1ENA (1U << 9)
#define V7_DATAVADDR0(word) ((word) >> 12 & 0xFU)
#define V7_DATAVADDR1(word) ((word) >> 16 & 0xFU)

#define V8_SETTINGS 0xC3FU /* MATCH, ACTION and DATAVSIZE. */
#define V8_ACTION(with_pc) ((with_pc) ? 3U << 4 : 2U << 4)
#define V8_DATAVSIZE(bytes) ((bytes) / 2 << 10)
#define V8_MATCHES_DATA (1U << 30)

enum {
    MOST_COMPARATORS = 15
};

/* On Armv7-M, one that holds the address for another's match on a value is in use, though it reads as off. */
static uint32_t free_ones(const uint32_t *functions, unsigned count, bool v8)
{
    uint32_t free = 0, linked = 0;
    for (unsigned n = 0; n < count; n++) {
        uint32_t function = functions[n];
        if (!(function & FUNCTION_KIND) && (!v8 || function & V8_MATCHES_DATA))
            free |= 1U << n;
        if (!v8 && function & FUNCTION_KIND && function & V7_DATAVMATCH)
            linked |=
                1U << V7_DATAVADDR0(function) | (function & V7_LNK1ENA ? 1U << V7_DATAVADDR1(function) : 0);
    }
    return free & ~linked;
}

static uint32_t function_for(const struct pp_data_trace *trace, bool v8)
{
    bool both = trace->reads && trace->writes;
    if (v8)
        return (both            ? 0xCU
                : trace->writes ? 0xDU
                                : 0xEU) |
               V8_ACTION(trace->with_pc) | V8_DATAVSIZE(trace->size);
    if (both)
        return trace->with_pc ? 0x3 : 0x2;
    return (trace->with_pc ? 0xEU : 0xCU) + trace->writes;
}

static bool set(struct pp_core *core, uint32_t address, uint32_t mask, uint32_t value, bool *took,
                pp_error *err)
{
    uint32_t read_back = value;
    bool ok =
        !*took || pp_journal_change(core->journal, PP_CHANGE_SAMPLING, address, mask, value, &read_back, err);
    *took &= read_back == value;
    return ok;
}

static bool program(struct pp_core *core, unsigned n, const struct pp_data_trace *trace, bool *took,
                    pp_error *err)
{
    bool v8 = core->identity.kind.v8;
    size_t depth = pp_journal_depth(core->journal);
    *took = true;
    return set(core, DWT_COMP(n), UINT32_MAX, trace->address, took, err) &&
           (v8 || set(core, DWT_MASK(n), V7_MASK_BITS, trace->size / 2, took, err)) &&
           set(core, DWT_FUNCTION(n), v8 ? V8_SETTINGS : V7_SETTINGS, function_for(trace, v8), took, err) &&
           (*took || pp_journal_undo(core->journal, depth, err));
}

/* Debuggers give out watchpoints from the first one up, so the search goes down. */
bool pp_comparator_take(struct pp_core *core, const struct pp_data_trace *trace, unsigned *comparator,
                        pp_error *err)
{
    uint32_t control, addresses[MOST_COMPARATORS], functions[MOST_COMPARATORS] = {0};
    if (!pp_probe_read_word(core->probe, DWT_CTRL, &control, err))
        return false;
    unsigned count = DWT_CTRL_NUMCOMP(control), tracing = PP_MIN(count, (unsigned)PP_TRACING_COMPARATORS);
    if (!count)
        return pp_fail(err, PP_E_UNSUPPORTED, "this core's DWT has no comparators");
    for (unsigned n = 0; n < count; n++)
        addresses[n] = DWT_FUNCTION(n);
    if (!core->probe->ops->read_list(core->probe, addresses, functions, count, err))
        return false;
    uint32_t free = free_ones(functions, count, core->identity.kind.v8);
    for (unsigned n = tracing; n-- > 0;) {
        bool took = false;
        if (free >> n & 1 && !program(core, n, trace, &took, err))
            return false;
        if (took) {
            *comparator = n;
            return true;
        }
    }
    return pp_fail(err, PP_E_UNSUPPORTED, "none of the DWT's %u comparators is free to trace data", tracing);
}
