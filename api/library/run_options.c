/* run_options.c: a caller's pp_run_options, as the options of the core. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "api/library/run.h"
#include "base/array.h"
#include "base/os/clock.h"
#include "base/text.h"

enum {
    KNOWN_CAPTURES =
        PP_CAPTURE_PC | PP_CAPTURE_EXCEPTIONS | PP_CAPTURE_TASKS | PP_CAPTURE_STACKS | PP_CAPTURE_BRANCHES
};

static bool take_method(const char *text, enum pp_method *method, pp_error *err)
{
    static const char *const names[] = {[PP_METHOD_AUTO] = "auto",
                                        [PP_METHOD_SWO] = "swo",
                                        [PP_METHOD_PCSR] = "pcsr",
                                        [PP_METHOD_HALT] = "halt"};
    for (unsigned i = 0; text && i < PP_COUNT(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *method = i;
            return true;
        }
    }
    return !text || pp_fail(err, PP_E_ARGUMENT, "method is auto, swo, pcsr or halt, not '%s'", text);
}

static bool take_context(const pp_run_options *given, struct pp_context *context, pp_error *err)
{
    if (given->task && given->context)
        return pp_fail(err, PP_E_ARGUMENT, "samples can be filtered by task or by context, not by both");
    const char *name = given->task ? given->task : given->context;
    if (name && !pp_context_parse(name, context))
        return pp_fail(err, PP_E_ARGUMENT, "'%.140s' cannot be the name of a task or a context", name);
    if (given->task)
        context->kind = PP_IN_TASK;
    return true;
}

static bool take_watches(pp_run *run, const char *list, pp_error *err)
{
    for (size_t count = 0; list; count++) {
        char text[256];
        size_t length = strcspn(list, ",");
        if (count == PP_MOST_WATCHES)
            return pp_fail(err, PP_E_ARGUMENT, "at most %d variables can be watched", PP_MOST_WATCHES);
        snprintf(text, sizeof text, "%.*s", (int)PP_MIN(length, sizeof text), list);
        const char *name = pp_text_trim(text);
        if (!*name || length >= sizeof text)
            return pp_fail(err, PP_E_ARGUMENT, "watch has a name that is %s", *name ? "too long" : "empty");
        run->watches[count] = pp_strings_keep(&run->strings, name);
        list = list[length] ? list + length + 1 : NULL;
    }
    return true;
}

static bool check(const pp_run_options *given, pp_error *err)
{
    uint64_t unknown = given->capture & ~(uint64_t)KNOWN_CAPTURES;
    if (unknown)
        return pp_fail(err, PP_E_UNSUPPORTED, "this library does not know the captures 0x%" PRIx64, unknown);
    if (!(given->capture & PP_CAPTURE_PC) &&
        (given->task || given->context || given->rate_hz || given->period))
        return pp_fail(err, PP_E_ARGUMENT,
                       "task, context, rate_hz and period are of PC samples, so they need PP_CAPTURE_PC");
    if (given->branch_buffer && !(given->capture & PP_CAPTURE_BRANCHES))
        return pp_fail(err, PP_E_ARGUMENT, "branch_buffer needs PP_CAPTURE_BRANCHES");
    if (given->period && (given->between || given->condition || given->interval_ns))
        return pp_fail(err, PP_E_ARGUMENT,
                       "period takes samples and no counts, so it cannot go with between, condition or "
                       "interval_ns");
    if (given->interval_ns && given->interval_ns < 10 * PP_MS)
        return pp_fail(err, PP_E_ARGUMENT, "interval_ns is %" PRIu64 ", which is under 10 ms",
                       given->interval_ns);
    if (given->halt_budget != 0 && !(given->halt_budget >= 1e-5 && given->halt_budget <= 0.5))
        return pp_fail(err, PP_E_ARGUMENT, "halt_budget is %g, not a fraction from 0.00001 to 0.5",
                       given->halt_budget);
    return true;
}

bool pp_run_take_options(pp_run *run, const pp_run_options *options, pp_error *err)
{
    pp_run_options given;
    if (!pp_sized_take(&given, sizeof given, options, "pp_run_options", err) || !check(&given, err))
        return false;
    struct pp_strings *strings = &run->strings;
    struct pp_options *own = &run->options;
    *own = run->target->options;
    run->capture = given.capture;
    run->events[0] = pp_strings_keep(strings, given.events);
    own->cores = (struct pp_core_choice){given.core == PP_ALL_CORES ? PP_CORES_ALL : PP_CORES_ONE,
                                         given.core == PP_ALL_CORES ? 0 : given.core};
    own->duration_ns = given.duration_ns;
    own->record_path = pp_strings_keep(strings, given.record_path);
    own->unrecorded = !given.record_path;
    own->counting.counts_only = !given.capture && !given.watch && !given.itm_ports;
    own->counting.events = run->events;
    own->counting.interval_ns = given.interval_ns;
    own->counting.between = pp_strings_keep(strings, given.between);
    own->counting.condition = pp_strings_keep(strings, given.condition);
    own->features = (struct pp_feature_request){.exceptions = given.capture & PP_CAPTURE_EXCEPTIONS,
                                                .tasks = given.capture & PP_CAPTURE_TASKS,
                                                .stacks = given.capture & PP_CAPTURE_STACKS,
                                                .branches = given.capture & PP_CAPTURE_BRANCHES,
                                                .mtb_buffer = pp_strings_keep(strings, given.branch_buffer),
                                                .halt_budget = given.halt_budget,
                                                .itm_ports = given.itm_ports,
                                                .watches = run->watches};
    if (given.capture & PP_CAPTURE_PC && !pp_source_gives_samples(own->target)) {
        pp_fail(err, PP_E_UNSUPPORTED, "the %s gives no PC samples", own->target);
        return pp_hint(err, "its events can be counted");
    }
    return take_method(given.method, &own->method, err) && take_context(&given, &own->context, err) &&
           take_watches(run, given.watch, err) &&
           pp_narrow_option(given.rate_hz, "rate_hz", &own->samples_per_s, err) &&
           pp_narrow_option(given.period, "period", &own->counting.sample_period, err) &&
           (!strings->out_of_memory || pp_fail_memory(err));
}
