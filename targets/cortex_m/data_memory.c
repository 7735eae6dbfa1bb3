#include "targets/cortex_m/data_memory.h"

#include "symbols/variables.h"

#define FIRST_PERIPHERAL 0x40000000U

bool pp_data_may_follow(struct pp_symbols *symbols, uint32_t address, uint32_t size)
{
    char name[8];
    uint32_t start;
    return address && ((uint64_t)address + size <= FIRST_PERIPHERAL ||
                       pp_variable_at(symbols, address, name, sizeof name, &start));
}

bool pp_data_read(struct pp_probe *probe, uint32_t address, uint8_t *bytes, size_t size, bool *readable,
                  pp_error *err)
{
    uint32_t words[PP_MOST_DATA_BYTES / 4 + 1] = {0};
    size_t skipped = address % 4;
    pp_error cause;
    *readable = probe->ops->read(probe, address & ~3U, words, (skipped + size + 3) / 4, &cause);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(words[(skipped + i) / 4] >> (skipped + i) % 4 * 8);
    return *readable || cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
}

bool pp_data_use_cache(struct pp_run_context *run, pp_error *err)
{
    if (!run->core->identity.kind.data_cache)
        return true;
    pp_error cause = {.code = PP_E_UNSUPPORTED};
    if (run->probe->ops->use_cache && run->probe->ops->use_cache(run->probe, &cause))
        return true;
    if (cause.code != PP_E_UNSUPPORTED)
        return pp_pass_on(err, &cause);
    PP_RUN_WARN(
        run, PP_WARN_CACHE_BYPASSED,
        "This probe may read memory behind the core's data cache. If the cache is on, polled values, "
        "tasks and stacks can be stale. A probe on USB reads through it, and so does OpenOCD with any driver "
        "but hla.");
    return true;
}
