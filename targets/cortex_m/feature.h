/* feature.h: something that a capture does beside sampling the PC. A new one is a file, a line in features.c,
 * and a field in struct pp_feature_request.
 *
 * A feature changes registers only through run->core->journal, and so never undoes anything itself. It adds
 * its events to run->events, which are withdrawn if the core turns out to have been disturbed.
 *
 * Failing with PP_E_UNSUPPORTED or PP_E_ARGUMENT sets it aside, with the error and its hint as a warning, and
 * the run goes on. Unless that was in `start`, it is tried again after a reset. Other failures are the
 * capture's: PP_E_TARGET is a gap, and the rest end the run. */
#pragma once
#include "symbols/symbols.h"
#include "targets/cortex_m/run.h"
#include "targets/feature_request.h"

/* The state of a feature begins with this, and is otherwise all zeros. */
struct pp_feature_setup {
    struct pp_run_context *run;
    const struct pp_feature_request *request;
    struct pp_symbols *symbols; /* May be NULL. */
};

enum pp_trace_state {
    PP_TRACE_STARTING, /* SWO is being tried. */
    PP_TRACE_FLOWING,
    PP_TRACE_ABSENT, /* SWO was given up or not wanted. A feature that can poll does so. */
};

/* Each function but `wanted` is optional. */
struct pp_feature {
    const char *option;      /* "--exceptions", for messages. */
    enum pp_warning warning; /* Its own, for when it is set aside. */
    bool (*wanted)(const struct pp_feature_request *request);
    size_t size; /* Of its state. */

    bool needs_trace; /* It can do nothing without SWO. */
    /* Its packets cannot be estimated from a part of them. They get timestamps, and PC samples give way. */
    bool sends_events;
    /* One event of it nearly fills the chip's queue, so that a PC sample beside it would be its loss. */
    bool fills_queue;

    /* Once, before the target is touched: looks things up in the ELF. */
    bool (*start)(void *state, pp_error *err);
    void (*release)(void *state);

    /* At first, and again after a reset or after someone else changed the settings, when all that it had set
     * up has been undone. SWO is off. Its journal group is PP_CHANGE_FEATURE. */
    bool (*set_up)(void *state, pp_error *err);

    /* Each time that SWO has been opened: turns its packets on. This is undone whenever SWO closes. Its
     * journal group is PP_CHANGE_SAMPLING. */
    bool (*arm)(void *state, pp_error *err);

    /* May change the events of each piece of the trace, to say what they mean. It comes before `take_trace`.
     */
    bool (*translate)(void *state, struct pp_event *events, size_t count, pp_error *err);

    /* Sees each piece of the trace just before it joins run->events, so what it adds comes first. */
    bool (*take_trace)(void *state, const struct pp_batch *trace, pp_error *err);

    /* After each burst of polling, so every few milliseconds. SWO is not drained meanwhile: with it open,
     * work for no longer than `leeway_ns`. A feature that reads DHCSR adds the value to run->status_bits. */
    bool (*step)(void *state, enum pp_trace_state trace, uint64_t leeway_ns, pp_error *err);

    /* Adds its last events. Not called if the run ends in a gap. */
    bool (*finish)(void *state, pp_error *err);
};

extern const struct pp_feature pp_exception_feature, pp_itm_port_feature;
extern const struct pp_feature pp_task_feature, pp_variable_feature;
extern const struct pp_feature pp_stack_feature, pp_branch_feature;
