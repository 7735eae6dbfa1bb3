#include "targets/cortex_m/cortex_m.h"

#include <elf.h>

#include "targets/cortex_m/core_set.h"
#include "targets/cortex_m/stack_sampler.h"

static bool attach(struct pp_attachment *attachment, pp_error *err)
{
    const struct pp_source_options *options = attachment->options;
    const struct pp_core_options core_options = {options->target, options->journal_on_disk,
                                                 options->take_swo_pin};
    return pp_core_set_attach(attachment->probe, options->cores, &core_options,
                              &((struct pp_cortex_m_attachment *)attachment)->core, err);
}

static bool detach(struct pp_attachment *attachment, pp_error *err)
{
    return pp_core_set_detach(pp_cortex_m_core(attachment), err);
}

static void free_sampler(void *sampler)
{
    for (struct pp_capture *capture = sampler, *next; capture; capture = next) {
        next = pp_capture_next(capture);
        pp_capture_free(capture);
    }
}

/* While one core is polled nothing would drain another's SWO, so several cores are all polled. */
static void *start_sampler(struct pp_attachment *attachment, const struct pp_counted_event *trigger,
                           pp_error *err)
{
    (void)trigger;
    const struct pp_source_options *options = attachment->options;
    struct pp_core *core = pp_cortex_m_core(attachment);
    if (core->next && options->method == PP_METHOD_SWO) {
        pp_fail(err, PP_E_ARGUMENT,
                "--method swo cannot go with --core all: several cores are polled in turn");
        pp_hint(err, "leave out --method, or choose one core");
        return NULL;
    }
    if (!pp_stack_sampler_permit(attachment, err))
        return NULL;
    struct pp_capture_options capture_options = {
        .method = core->next && options->method != PP_METHOD_HALT ? PP_METHOD_PCSR : options->method,
        .features = options->features,
        .clock_hz = options->clock_hz,
        .baud = options->baud,
        .samples_per_s = options->samples_per_s,
        .symbols = options->symbols,
        .seed = options->seed,
    };
    capture_options.features.max_halt_ns = options->max_halt_ns;
    struct pp_capture *first = pp_capture_new(core, &capture_options, err);
    capture_options.follows = first;
    capture_options.clock_hz = 0;
    capture_options.features.beside_first_core = true;
    while (capture_options.follows && (core = core->next)) {
        capture_options.seed++;
        capture_options.follows = pp_capture_new(core, &capture_options, err);
    }
    if (capture_options.follows)
        return first;
    free_sampler(first);
    return NULL;
}

static bool step_sampler(void *sampler, struct pp_sink sink, pp_error *err)
{
    for (struct pp_capture *capture = sampler; capture; capture = pp_capture_next(capture))
        if (!pp_capture_step(capture, sink, err))
            return false;
    return true;
}

static bool finish_sampler(void *sampler, struct pp_sink sink, pp_error *err)
{
    bool ok = true;
    for (struct pp_capture *capture = sampler; capture; capture = pp_capture_next(capture))
        ok = pp_capture_finish(capture, sink, ok ? err : NULL) && ok;
    return ok;
}

static const struct pp_sampler_ops sampler = {
    .start = start_sampler,
    .step = step_sampler,
    .finish = finish_sampler,
    .free = free_sampler,
};

const struct pp_architecture pp_cortex_m = {
    .name = "cortex-m",
    .title = "a Cortex-M",
    .elf_machine = EM_ARM,
    .attachment_size = sizeof(struct pp_cortex_m_attachment),
    .attach = attach,
    .detach = detach,
    .sampler = &sampler,
    .counters = &pp_cortex_m_counters,
};
