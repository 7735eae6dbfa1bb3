#include "api/enable.h"

#include <stdio.h>

#include "api/firmware.h"
#include "api/rig.h"
#include "targets/catalog.h"
#include "targets/cortex_m/cortex_m.h"

static bool find_architecture(const char *target, const struct pp_architecture **architecture, pp_error *err)
{
    struct pp_chip chip = {0};
    char name[PP_CHIP_NAME_SIZE];
    *architecture =
        !target || pp_catalog_find(target, &chip, name, err) ? pp_architecture_of(&chip, err) : NULL;
    return *architecture;
}

static void take_notes(void *notes, const struct pp_batch *batch)
{
    pp_event_list_add_batch(notes, batch);
}

static bool attach(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                   pp_error *err)
{
    return pp_rig_open_probe(rig, options, symbols, NULL, err) && pp_rig_attach(rig, options, symbols, err);
}

static bool leave(struct pp_rig *rig, bool is_cortex_m, struct pp_event_list *notes, pp_error *err)
{
    struct pp_core *core =
        rig->source && is_cortex_m ? pp_cortex_m_core(pp_source_attachment(rig->source)) : NULL;
    for (; core; core = core->next) {
        struct pp_batch batch = pp_event_list_batch(&core->notes, PP_TIMES_ABSENT, 0);
        take_notes(notes, &batch);
    }
    bool ok = pp_rig_detach(rig, (struct pp_sink){take_notes, notes}, err);
    pp_rig_close(rig);
    return ok;
}

static bool start(struct pp_core *core, const struct pp_options *options, struct pp_symbols *symbols,
                  bool (*interrupted)(void), struct pp_enabled *enabled, pp_error *err)
{
    const struct pp_broadcast_request request = {
        .manchester = options->line_code == PP_SEND_MANCHESTER,
        .clock_hz = options->clock_hz,
        .baud = options->baud,
        .samples_per_s = options->samples_per_s,
        .features = options->features,
        .symbols = symbols,
        .interrupted = interrupted,
    };
    snprintf(enabled->target, sizeof enabled->target, "%s", core->target_name);
    snprintf(enabled->core, sizeof enabled->core, "%s", core->identity.core_name);
    snprintf(enabled->pin, sizeof enabled->pin, "%s", core->chip.swo_pin);
    return pp_broadcast_start(core, &request, &enabled->broadcast, err);
}

bool pp_enable(const struct pp_options *options, bool (*interrupted)(void), struct pp_enabled *enabled,
               struct pp_event_list *notes, pp_error *err)
{
    const struct pp_architecture *architecture;
    if (!find_architecture(options->target, &architecture, err))
        return false;
    if (architecture != &pp_cortex_m)
        return pp_fail(err, PP_E_UNSUPPORTED, "only a Cortex-M has SWO, and %s is %s", options->target,
                       architecture->title);
    struct pp_options quiet = *options;
    quiet.attach_only = true;
    struct pp_rig rig = {0};
    struct pp_symbols *symbols = pp_firmware_load(options, err);
    bool ok = symbols && attach(&rig, &quiet, symbols, err) &&
              start(pp_cortex_m_core(pp_source_attachment(rig.source)), options, symbols, interrupted,
                    enabled, err);
    ok = leave(&rig, true, notes, ok ? err : NULL) && ok;
    pp_symbols_free(symbols);
    return ok;
}

bool pp_disable(const struct pp_options *options, bool *still_sampling, struct pp_event_list *notes,
                pp_error *err)
{
    const struct pp_architecture *architecture;
    if (!find_architecture(options->target, &architecture, err))
        return false;
    bool is_cortex_m = architecture == &pp_cortex_m;
    struct pp_options quiet = *options;
    quiet.attach_only = true;
    if (is_cortex_m)
        quiet.cores.which = PP_CORES_ALL;
    struct pp_rig rig = {0};
    *still_sampling = false;
    bool ok = attach(&rig, &quiet, NULL, err) &&
              (!is_cortex_m ||
               pp_broadcast_is_on(pp_cortex_m_core(pp_source_attachment(rig.source)), still_sampling, err));
    return leave(&rig, is_cortex_m, notes, ok ? err : NULL) && ok;
}
