#include "api/rig.h"

#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/swo_from.h"
#include "targets/catalog.h"

static struct pp_source_options source_options(const struct pp_options *options, struct pp_symbols *symbols)
{
    struct pp_feature_request features = options->features;
    features.task_hotspots = options->context.kind == PP_IN_TASK;
    features.tasks |= features.task_hotspots;
    features.exceptions |= options->context.kind != PP_ANYWHERE && options->context.kind != PP_IN_TASK;
    return (struct pp_source_options){
        .target = options->target,
        .symbols = symbols,
        .cores = options->cores,
        .take_swo_pin = options->take_swo_pin,
        .journal_on_disk = !options->throwaway_target,
        .attach_only = options->attach_only,
        .seed = pp_now_ns(),
        .duration_ns = options->duration_ns,
        .method = options->method,
        .clock_hz = options->clock_hz,
        .baud = options->baud,
        .samples_per_s = options->samples_per_s,
        .counting = options->counting,
        .features = features,
        .allow_halt = options->allow_halt,
        .allow_interrupt = options->allow_interrupt,
        .max_halt_ns = options->max_halt_ns,
        .announce = options->announce,
    };
}

bool pp_rig_open_probe(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                       const atomic_bool *hurry, pp_error *err)
{
    const struct pp_source_options wanted = source_options(options, symbols);
    struct pp_access_port port;
    struct pp_probe_options probe_options = options->probe;
    uint32_t target_selects[PP_CHIP_MOST_CORES];
    probe_options.target_selects = target_selects;
    if (!pp_catalog_target_selects(options->target, target_selects, PP_COUNT(target_selects), err) ||
        !pp_source_plan(&wanted, &probe_options, &port, err))
        return false;
    if (options->lent_probe) {
        *rig = (struct pp_rig){.probe = options->lent_probe, .borrows_probe = true};
        return true;
    }
    probe_options.hurry = hurry;
    probe_options.allow_halt = options->allow_halt;
    probe_options.max_halt_ns = options->max_halt_ns;
    probe_options.announce = options->announce;
    rig->probe = options->swo_from
                     ? pp_probe_open_with_swo_from(options->swo_from, options->baud, &probe_options, err)
                     : pp_probe_open(&probe_options, err);
    if (rig->probe && options->only_probe && strcmp(rig->probe->info.identity, options->only_probe) != 0)
        return pp_fail(err, PP_E_PROBE, "%s is not the probe that was in use", rig->probe->info.name);
    return rig->probe;
}

bool pp_rig_attach(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                   pp_error *err)
{
    const struct pp_source_options wanted = source_options(options, symbols);
    rig->source = pp_source_attach(rig->probe, &wanted, err);
    return rig->source;
}

bool pp_rig_detach(struct pp_rig *rig, struct pp_sink sink, pp_error *err)
{
    /* Whatever fails here, detaching tries again. */
    if (rig->source)
        pp_source_finish(rig->source, sink, NULL);
    pp_error cause;
    bool restored = pp_source_detach(rig->source, &cause);
    rig->source = NULL;
    if (restored)
        return true;
    pp_fail(err, cause.code, "the target's settings could not be put back: %s", cause.message);
    return pp_hint(
        err, "check the board's power and the probe; the next run puts them back, as does a power cycle");
}

void pp_rig_close(struct pp_rig *rig)
{
    pp_source_detach(rig->source, NULL);
    if (!rig->borrows_probe)
        pp_probe_close(rig->probe);
    *rig = (struct pp_rig){0};
}
