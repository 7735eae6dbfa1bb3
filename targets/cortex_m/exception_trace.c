/* exception_trace.c: --exceptions. The DWT sends a packet at each entry, exit and return (Armv7-M ARM,
 * C1.8.4). Handlers are named from the table that the core uses, which may be in RAM or belong to a
 * bootloader. */
#include <string.h>

#include "symbols/vectors.h"
#include "targets/cortex_m/feature.h"
#include "targets/cortex_m/registers.h"

enum {
    EXCEPTIONS = 512,
    NAMES_AT_ONCE = 32,
};

struct exception_trace {
    struct pp_feature_setup setup;
    bool announced;
    bool named[EXCEPTIONS];
};

static bool wanted(const struct pp_feature_request *request)
{
    return request->exceptions;
}

static bool arm(void *state, pp_error *err)
{
    struct exception_trace *trace = state;
    memset(trace->named, 0, sizeof trace->named);
    uint32_t took;
    return pp_journal_change(trace->setup.run->core->journal, PP_CHANGE_SAMPLING, DWT_CTRL,
                             DWT_CTRL_EXCTRCENA, DWT_CTRL_EXCTRCENA, &took, err) &&
           (took || pp_fail(err, PP_E_UNSUPPORTED, "this core's DWT has no exception trace"));
}

/* A table that the debugger may not read, as in Secure memory, leaves the naming to the ELF. */
static bool name_handlers(struct exception_trace *trace, const uint16_t *numbers, size_t count,
                          uint64_t time_ns, pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    uint32_t table, addresses[NAMES_AT_ONCE], vectors[NAMES_AT_ONCE];
    if (!pp_probe_read_word(run->probe, VTOR, &table, err))
        return false;
    for (size_t i = 0; i < count; i++)
        addresses[i] = (table & VTOR_TBLOFF) + 4U * numbers[i];
    pp_error cause;
    if (!run->probe->ops->read_list(run->probe, addresses, vectors, count, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);

    /* Firmware can leave VTOR at 0, where a debugger may see a boot ROM in place of its flash. */
    uint32_t in_elf[EXCEPTIONS] = {0};
    if (!table)
        pp_vector_table(trace->setup.symbols, in_elf, EXCEPTIONS);
    for (size_t i = 0; i < count; i++) {
        const struct pp_function *function = pp_vector_function(trace->setup.symbols, vectors[i]);
        function = function ? function : pp_vector_function(trace->setup.symbols, in_elf[numbers[i]]);
        pp_event_list_add_text(&run->events, PP_EVENT_HANDLER_NAME, time_ns, numbers[i], "%s",
                               function ? function->name : "");
    }
    return true;
}

static bool take_trace(void *state, const struct pp_batch *batch, pp_error *err)
{
    struct exception_trace *trace = state;
    uint64_t time_ns = batch->events[0].time_ns;
    if (!trace->announced)
        pp_event_list_add_text(&trace->setup.run->events, PP_EVENT_SETTING, time_ns, PP_SETTING_EXCEPTIONS,
                               "on");
    trace->announced = true;

    uint16_t numbers[NAMES_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < batch->count && count < NAMES_AT_ONCE && trace->setup.symbols; i++) {
        uint32_t number = batch->events[i].value;
        if (batch->events[i].kind != PP_EVENT_EXCEPTION || !number || number >= EXCEPTIONS ||
            trace->named[number])
            continue;
        trace->named[number] = true;
        numbers[count++] = (uint16_t)number;
    }
    return !count || name_handlers(trace, numbers, count, time_ns, err);
}

const struct pp_feature pp_exception_feature = {
    .option = "--exceptions",
    .warning = PP_WARN_NO_EXCEPTIONS,
    .wanted = wanted,
    .size = sizeof(struct exception_trace),
    .needs_trace = true,
    .sends_events = true,
    .arm = arm,
    .take_trace = take_trace,
};
