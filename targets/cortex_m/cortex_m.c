#include "targets/cortex_m/cortex_m.h"

#include <elf.h>

static bool attach(struct pp_attachment *attachment, pp_error *err)
{
    const struct pp_source_options *options = attachment->options;
    const struct pp_core_options core_options = {options->target, options->journal_on_disk};
    struct pp_core *core = pp_core_attach(attachment->probe, &core_options, err);
    ((struct pp_cortex_m_attachment *)attachment)->core = core;
    return core;
}

static bool detach(struct pp_attachment *attachment, pp_error *err)
{
    return pp_core_detach(pp_cortex_m_core(attachment), err);
}

static void *start_sampler(struct pp_attachment *attachment, const struct pp_counted_event *trigger,
                           pp_error *err)
{
    (void)trigger;
    const struct pp_source_options *options = attachment->options;
    const struct pp_capture_options capture_options = {
        .method = options->method,
        .clock_hz = options->clock_hz,
        .baud = options->baud,
        .samples_per_s = options->samples_per_s,
        .symbols = options->symbols,
        .seed = options->seed,
    };
    return pp_capture_new(pp_cortex_m_core(attachment), &capture_options, err);
}

static bool step_sampler(void *sampler, struct pp_sink sink, pp_error *err)
{
    return pp_capture_step(sampler, sink, err);
}

static bool finish_sampler(void *sampler, struct pp_sink sink, pp_error *err)
{
    return pp_capture_finish(sampler, sink, err);
}

static void free_sampler(void *sampler)
{
    pp_capture_free(sampler);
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
};
