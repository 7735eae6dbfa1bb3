#include "targets/cortex_m/core.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/warning.h"
#include "targets/catalog.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/leftovers.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/rom_table.h"

const char *pp_register_name(uint32_t address, char name[32])
{
#define NAMED(register)     \
    {                       \
#register, register \
    }
    static const struct {
        const char *name;
        uint32_t address;
    } names[] = {NAMED(DEMCR),      NAMED(DWT_CTRL),  NAMED(ITM_TER),   NAMED(ITM_TCR),
                 NAMED(TPIU_CSPSR), NAMED(TPIU_ACPR), NAMED(TPIU_SPPR), NAMED(TPIU_FFCR)};
    for (size_t i = 0; i < PP_COUNT(names); i++)
        if (names[i].address == address)
            return names[i].name;
    snprintf(name, 32, "the register at 0x%08" PRIx32, address);
    return name;
}

uint32_t pp_core_output_register(const struct pp_core *core, uint32_t of_tpiu)
{
    return core->chip.swo_block ? core->chip.swo_block + (of_tpiu - TPIU) : of_tpiu;
}

static bool refuse_other_family(struct pp_core *core, const char *why, pp_error *err)
{
    struct pp_chip found;
    enum pp_match match;
    if (!pp_identify_family(core->probe, &core->identity, &found, &match, err))
        return false;
    pp_fail(err, PP_E_UNSUPPORTED, "the chip is no %s: %s", core->target_name, why);
    if (match == PP_MATCH_NONE)
        return pp_hint(
            err, "check which board is attached, or leave out --target to profile it as a plain Cortex-M");
    return pp_hint(err, "it seems to be of the %s family: give --target %s, or leave --target out",
                   found.family, found.family);
}

/* A probe that reaches only one debug port of a multidrop wire need not know its TARGETSEL value. */
static bool same_port(struct pp_access_port a, struct pp_access_port b)
{
    return a.number == b.number &&
           (!a.target_select || !b.target_select || a.target_select == b.target_select);
}

static bool choose_chip(struct pp_core *core, bool named, pp_error *err)
{
    enum pp_match match;
    if (named) {
        char why[96];
        if (!pp_identify_match(core->probe, &core->identity, &core->chip, true, &match, why, err))
            return false;
        if (match == PP_MATCH_NONE)
            return refuse_other_family(core, why, err);
    } else {
        if (!pp_identify_family(core->probe, &core->identity, &core->chip, &match, err))
            return false;
        snprintf(core->target_name, sizeof core->target_name, "%s", match ? core->chip.family : "cortex-m");
    }
    core->chip_known = match != PP_MATCH_NONE;
    core->clone = match == PP_MATCH_CLONE;
    for (size_t i = core->chip.core_count; i-- > 0;)
        if (same_port(core->chip.core_ports[i], core->port))
            core->index = (unsigned)i;
    return core->chip_known || pp_rom_table_omits(core->probe, TPIU, &core->lacks_tpiu, err);
}

static void describe(struct pp_core *core)
{
    struct pp_event_list *notes = &core->notes;
    const struct pp_probe_info *info = &core->probe->info;
    pp_event_list_add_text(notes, PP_EVENT_SETTING, 0, PP_SETTING_TARGET, "%s", core->target_name);
    pp_event_list_add_text(notes, PP_EVENT_SETTING, 0, PP_SETTING_CORE, "%s", core->identity.core_name);
    pp_event_list_add_text(notes, PP_EVENT_SETTING, 0, PP_SETTING_PROBE, "%s", info->name);
    if (info->opening_halt_ns)
        pp_event_list_add(notes, PP_EVENT_HALT, 0, (uint32_t)(info->opening_halt_ns / PP_US), 0);
    for (const struct pp_chip_region *region = core->chip.regions;
         region < core->chip.regions + core->chip.region_count; region++)
        pp_event_list_add_text(notes, PP_EVENT_REGION, 0, 0, "%s=0x%08" PRIx32 "-0x%08" PRIx32, region->name,
                               region->start, region->end);
    if (core->identity.hides_secure_code)
        pp_event_list_add_text(
            notes, PP_EVENT_WARNING, 0, PP_WARN_SECURE_HIDDEN,
            "The chip forbids sampling its Secure code, so time spent there has no address.");
    if (core->clone)
        pp_event_list_add_text(notes, PP_EVENT_WARNING, 0, PP_WARN_CLONE,
                               "This is a clone of the %s (its ROM table names designer 0x%03" PRIx32
                               "). It is set up like the original, which its SWO may not follow.",
                               core->target_name, core->identity.designer);
    if (!core->chip_known)
        pp_event_list_add_text(
            notes, PP_EVENT_WARNING, 0, PP_WARN_UNKNOWN_CHIP,
            "No chip file matches this %s (designer 0x%03" PRIx32 ", part 0x%03" PRIx32
            "), so only Arm's standard registers are set. Polling works; SWO may stay silent.",
            core->identity.core_name, core->identity.designer, core->identity.rom_part);
    struct pp_buffer oddities = {0};
    if (info->advice[0])
        pp_buffer_printf(&oddities, " Polling is slow: %s.", info->advice);
    if (info->knows_voltage && (info->target_millivolts < 1500 || info->target_millivolts > 5500))
        pp_buffer_printf(
            &oddities,
            " The probe measures %.2f V on the target, yet the chip answers. If reads fail, check "
            "the board's supply and the probe's reference wire.",
            info->target_millivolts / 1000.0);
    if (oddities.size)
        pp_event_list_add_text(notes, PP_EVENT_WARNING, 0, PP_WARN_PROBE, "%s",
                               pp_buffer_text(&oddities) + 1);
    pp_buffer_free(&oddities);
}

static bool enable_trace(struct pp_core *core, pp_error *err)
{
    return pp_journal_change(core->journal, PP_CHANGE_TRACE_ENABLE, DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, NULL,
                             err);
}

/* The notes of a killed run hold one family's addresses, so the chip is identified before they are opened. */
static bool identify_chip(struct pp_core *core, const struct pp_core_options *options, pp_error *err)
{
    if (!pp_leftovers_begin_identifying(core, options->journal_on_disk, err) || !enable_trace(core, err) ||
        !pp_identify_designer(core->probe, &core->identity, err) ||
        !choose_chip(core, options->target, err) || !pp_journal_undo(core->journal, 0, err))
        return false;
    pp_leftovers_end_identifying(core);
    return true;
}

struct pp_core *pp_core_attach(struct pp_probe *probe, const struct pp_core_options *options, pp_error *err)
{
    struct pp_core *core = calloc(1, sizeof *core);
    if (!core) {
        pp_fail_memory(err);
        return NULL;
    }
    core->probe = probe;
    core->take_swo_pin = options->take_swo_pin;
    bool ok = (!options->target || pp_catalog_find(options->target, &core->chip, core->target_name, err)) &&
              pp_identify_core(probe, &core->identity, err);
    core->port = probe->info.port;
    if (!ok || !identify_chip(core, options, err) ||
        !pp_leftovers_take_over(core, options->journal_on_disk, err) || !enable_trace(core, err)) {
        pp_core_detach(core, NULL);
        return NULL;
    }
    describe(core);
    return core;
}

bool pp_core_select(const struct pp_core *core, pp_error *err)
{
    struct pp_probe *probe = core->probe;
    return same_port(probe->info.port, core->port) || probe->ops->select_port(probe, core->port, err);
}

static bool reach(struct pp_core *core, const struct pp_core *known, pp_error *err)
{
    struct pp_probe *probe = core->probe;
    if (!probe->ops->select_port)
        return pp_fail(err, PP_E_UNSUPPORTED, "this probe reaches only one core");
    if (!probe->ops->select_port(probe, core->chip.core_ports[core->index], err))
        return false;
    core->port = probe->info.port;
    if (!same_port(core->port, known->port)) {
        bool ok = pp_identify_core(probe, &core->identity, err);
        core->identity.designer = known->identity.designer;
        core->identity.rom_part = known->identity.rom_part;
        return ok;
    }
    pp_fail(err, PP_E_UNSUPPORTED, "the probe is set up for only one core");
    return pp_hint(err, "give OpenOCD a config file that creates a target for each core");
}

struct pp_core *pp_core_attach_other(const struct pp_core *known, unsigned index,
                                     const struct pp_core_options *options, pp_error *err)
{
    struct pp_core *core = malloc(sizeof *core);
    if (!core) {
        pp_fail_memory(err);
        return NULL;
    }
    *core = (struct pp_core){.probe = known->probe,
                             .chip = known->chip,
                             .index = index,
                             .chip_known = true,
                             .take_swo_pin = options->take_swo_pin};
    memcpy(core->target_name, known->target_name, sizeof core->target_name);
    if (!reach(core, known, err) || !pp_leftovers_take_over(core, options->journal_on_disk, err)) {
        pp_core_detach(core, NULL);
        return NULL;
    }
    describe(core);
    return core;
}

bool pp_core_detach(struct pp_core *core, pp_error *err)
{
    if (!core)
        return true;
    bool undoes = core->journal && !core->keeps_changes;
    bool ok = !undoes || (pp_core_select(core, err) && pp_core_undo(core, 0, err));
    if (ok && undoes && core->journal_file)
        pp_path_remove(pp_file_path(core->journal_file));
    pp_journal_free(core->journal);
    pp_file_close(core->journal_file);
    pp_event_list_free(&core->notes);
    free(core);
    return ok;
}

static bool start_cycle_counter(struct pp_core *core, pp_error *err)
{
    uint32_t control;
    if (!pp_journal_unlock(core->journal, PP_CHANGE_ACCESS, DWT, err) ||
        !pp_probe_read_word(core->probe, DWT_CTRL, &control, err))
        return false;
    core->has_trace_packets = !(control & (DWT_CTRL_NOCYCCNT | DWT_CTRL_NOTRCPKT));
    if (!(control & (DWT_CTRL_NOCYCCNT | DWT_CTRL_CYCCNTENA)) &&
        !(pp_probe_write_word(core->probe, DWT_CTRL, control | DWT_CTRL_CYCCNTENA, err) &&
          pp_probe_read_word(core->probe, DWT_CTRL, &control, err)))
        return false;
    core->has_cycle_counter = control & DWT_CTRL_CYCCNTENA;
    return !core->has_cycle_counter || pp_journal_forget(core->journal, PP_CHANGE_TRACE_ENABLE, err);
}

bool pp_core_prepare(struct pp_core *core, pp_error *err)
{
    /* The chip file's addresses are those of the first core's bus. */
    if (!enable_trace(core, err) ||
        (core->index == 0 &&
         !pp_chip_apply(&core->chip, PP_STEP_FOR_SLEEP, core->probe, core->journal, PP_CHANGE_ACCESS, err)))
        return false;
    return core->identity.kind.baseline || start_cycle_counter(core, err);
}

/* Firmware that set up the ITM during the run may have written some registers with the very values that we
 * did. Putting those back would silence it, or hang it in its next print. */
static bool firmware_took_output(struct pp_core *core, bool *took, pp_error *err)
{
    *took = false;
    uint32_t original;
    if (!pp_journal_original(core->journal, ITM_TCR, &original) || original & ITM_TCR_ITMENA)
        return true;
    const uint32_t addresses[] = {ITM_TCR, ITM_TER};
    uint32_t words[2];
    if (!core->probe->ops->read_list(core->probe, addresses, words, 2, err))
        return false;
    if (!(words[0] & ITM_TCR_ITMENA) || !words[1])
        return true;
    uint32_t changed;
    if (!pp_journal_check(core->journal, PP_CHANGE_OUTPUT, &changed, err))
        return false;
    *took = changed;
    return true;
}

/* If the firmware has cleared TRCENA, the trace registers read as anything and drop writes. Only changes to
 * DWT_CTRL need it back, and those are made only where the cycle counter keeps it set for good. */
static bool regain_trace_access(struct pp_core *core, bool *regained, pp_error *err)
{
    uint32_t word;
    *regained = false;
    if (!pp_journal_original(core->journal, DWT_CTRL, &word))
        return true;
    if (!pp_probe_read_word(core->probe, DEMCR, &word, err))
        return false;
    *regained = !(word & DEMCR_TRCENA);
    return !*regained || pp_probe_write_word(core->probe, DEMCR, word | DEMCR_TRCENA, err);
}

/* A loss of power clears it too, and then there is no cycle counter to keep it for. */
static bool give_up_trace_access(struct pp_core *core, pp_error *err)
{
    const uint32_t addresses[] = {DWT_CTRL, DEMCR};
    uint32_t words[2];
    return core->probe->ops->read_list(core->probe, addresses, words, 2, err) &&
           (words[0] & DWT_CTRL_CYCCNTENA ||
            pp_probe_write_word(core->probe, DEMCR, words[1] & ~DEMCR_TRCENA, err));
}

bool pp_core_undo(struct pp_core *core, size_t depth, pp_error *err)
{
    bool took, regained;
    uint32_t changed;
    bool has_steps = core->chip_known && !core->index;
    pp_error cause;
    if (!pp_journal_pay(core->journal, PP_CHANGE_HALT, &cause)) {
        pp_fail(err, cause.code, "the core " PP_MAY_BE_HALTED "%s", cause.message);
        return pp_hint(err, "%s", cause.hint);
    }
    if ((has_steps && !pp_chip_check_block_clocks(&core->chip, core->probe, core->journal, &changed, err)) ||
        !regain_trace_access(core, &regained, err) || !firmware_took_output(core, &took, err))
        return false;
    if (took)
        pp_journal_forget(core->journal, PP_CHANGE_OUTPUT, NULL);
    return pp_journal_undo(core->journal, depth, err) &&
           (depth || !regained || give_up_trace_access(core, err));
}
