#include "api/rig.h"

#include "base/os/clock.h"
#include "targets/catalog.h"

bool pp_rig_open_probe(struct pp_rig *rig, const struct pp_options *options, const atomic_bool *hurry,
                       pp_error *err)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    if (options->target && !pp_catalog_find(options->target, &chip, name, err))
        return false;
    struct pp_probe_options probe_options = options->probe;
    probe_options.hurry = hurry;
    rig->probe = pp_probe_open(&probe_options, err);
    return rig->probe;
}

bool pp_rig_attach(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                   pp_error *err)
{
    const struct pp_core_options core_options = {options->target, !options->throwaway_target};
    const struct pp_capture_options capture_options = {
        .method = options->method,
        .clock_hz = options->clock_hz,
        .baud = options->baud,
        .samples_per_s = options->samples_per_s,
        .symbols = symbols,
        .seed = pp_now_ns(),
    };
    rig->core = pp_core_attach(rig->probe, &core_options, err);
    rig->capture = rig->core ? pp_capture_new(rig->core, &capture_options, err) : NULL;
    return rig->capture;
}

bool pp_rig_detach(struct pp_rig *rig, struct pp_sink sink, pp_error *err)
{
    /* Whatever fails here, detaching tries again. */
    if (rig->capture)
        pp_capture_finish(rig->capture, sink, NULL);
    pp_capture_free(rig->capture);
    pp_error cause;
    bool restored = pp_core_detach(rig->core, &cause);
    *rig = (struct pp_rig){.probe = rig->probe};
    if (restored)
        return true;
    pp_fail(err, cause.code, "the target's settings could not be put back: %s", cause.message);
    return pp_hint(
        err, "check the board's power and the probe; the next run puts them back, as does a power cycle");
}

void pp_rig_close(struct pp_rig *rig)
{
    pp_capture_free(rig->capture);
    pp_core_detach(rig->core, NULL);
    pp_probe_close(rig->probe);
    *rig = (struct pp_rig){0};
}
