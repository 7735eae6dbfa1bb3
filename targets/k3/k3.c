#include "targets/k3/k3.h"

#include <inttypes.h>
#include <stdio.h>

#include "targets/k3/diagnosis.h"
#include "targets/k3/notes.h"
#include "targets/k3/registers.h"

/* The wire gets a sixth of this. The pins set its limit, far below a sixth of the cores' clock, and reading
 * counters waits on round trips anyway. */
#define WIRE_AS_FOR_CORE_HZ 60000000U

static bool prepare_probe(const struct pp_chip *chip, struct pp_probe_options *probe,
                          struct pp_access_port *port, pp_error *err)
{
    struct pp_k3_layout layout;
    if (!pp_k3_layout_read(&layout, chip, err))
        return false;
    *port = (struct pp_access_port){.number = layout.apb_port};
    probe->port = port;
    return true;
}

/* A firewall may hide the ID and leave the counters open, so only a wrong one is refused. */
static bool identify(struct pp_k3 *k3, pp_error *err)
{
    pp_error cause;
    uint32_t id = 0;
    if (k3->layout.id_address &&
        !pp_k3_read(k3->attachment.probe, pp_k3_soc_place(&k3->layout, k3->layout.id_address), &id, &cause))
        return cause.code == PP_E_TARGET || cause.code == PP_E_UNSUPPORTED || pp_pass_on(err, &cause);
    k3->jtag_id = id == UINT32_MAX ? 0 : id;
    if (!k3->jtag_id || (id & K3_ID_MASK) == K3_ID)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "this is no %s: its JTAGID register reads 0x%08" PRIx32 ", not 0x?BB??02F",
            k3->attachment.target_name, id);
    return pp_hint(err, "check --target; if it is right, give a copy of the chip's file without id_address");
}

static bool fail_for_silence(const struct pp_k3 *k3, pp_error *err)
{
    const struct pp_k3_block *last = &k3->blocks[k3->layout.site_count - 1];
    if (k3->jtag_id) {
        pp_fail(err, PP_E_TARGET, "the chip answers, but none of its counter blocks does; %s, %s",
                last->site->name, last->silence);
        return pp_hint(err,
                       "let the firmware power the DSPs up first; docs/am275x.md says which addresses are "
                       "only inferred");
    }
    pp_fail(err, PP_E_TARGET,
            "the debug port answers, but neither the chip's ID nor a counter block can be read: "
            "debugging is probably locked");
    return pp_hint(err, "a high-security part must first be unlocked with its certificate, by TI's tools; "
                        "probeprof never unlocks a chip");
}

static bool find_blocks(struct pp_k3 *k3, pp_error *err)
{
    bool found = false;
    for (size_t i = 0; i < k3->layout.site_count; i++) {
        k3->blocks[i] = (struct pp_k3_block){.probe = k3->attachment.probe, .site = &k3->layout.sites[i]};
        if (!pp_k3_block_find(&k3->blocks[i], &k3->layout, err))
            return false;
        found |= k3->blocks[i].found;
    }
    return found || fail_for_silence(k3, err);
}

static bool open_apb_port(struct pp_k3 *k3, pp_error *err)
{
    struct pp_probe *probe = k3->attachment.probe;
    pp_error cause;
    if (probe->ops->select_port(probe, (struct pp_access_port){.number = k3->layout.apb_port}, &cause))
        return true;
    pp_pass_on(err, &cause);
    return cause.code == PP_E_TARGET && !cause.hint[0] && !probe->info.debug_port_id &&
           pp_hint(err,
                   "check the board's power and wires; the chip may speak only JTAG, so try OpenOCD with "
                   "configs/openocd/am275x.cfg");
}

static bool attach(struct pp_attachment *attachment, pp_error *err)
{
    struct pp_k3 *k3 = (struct pp_k3 *)attachment;
    struct pp_probe *probe = attachment->probe;
    if (!probe->ops->select_port) {
        pp_fail(err, PP_E_UNSUPPORTED, "%s cannot choose an access port, which the %s's counters need",
                probe->info.name, attachment->target_name);
        return pp_hint(err,
                       "use OpenOCD with configs/openocd/am275x.cfg, or a probe that is driven directly");
    }
    if (!pp_k3_layout_read(&k3->layout, &attachment->chip, err) || !open_apb_port(k3, err) ||
        !identify(k3, err) || !find_blocks(k3, err) ||
        (probe->ops->tune_wire && !probe->ops->tune_wire(probe, WIRE_AS_FOR_CORE_HZ, err)))
        return false;
    if (k3->jtag_id)
        pp_event_list_add_text(&attachment->events, PP_EVENT_SETTING, 0, PP_SETTING_CORE,
                               "CTSET2, JTAG ID 0x%08" PRIx32, k3->jtag_id);
    else
        pp_event_list_add_text(&attachment->events, PP_EVENT_SETTING, 0, PP_SETTING_CORE, "CTSET2");
    return !attachment->options->journal_on_disk || pp_k3_notes_take_over(k3, err);
}

static bool chip_answers(struct pp_k3 *k3)
{
    for (struct pp_k3_block *block = k3->blocks; block < k3->blocks + k3->layout.site_count; block++)
        if (block->found && pp_k3_block_check_power(block, NULL))
            return true;
    return false;
}

static bool detach(struct pp_attachment *attachment, pp_error *err)
{
    struct pp_k3 *k3 = (struct pp_k3 *)attachment;
    bool ok = true;
    for (struct pp_k3_block *block = k3->blocks; block < k3->blocks + k3->layout.site_count; block++) {
        pp_error cause;
        if (pp_k3_release(block, block->ours, &cause))
            continue;
        /* A block that alone is silent has lost its power, and our settings with it. */
        if (cause.code != PP_E_TARGET || pp_k3_block_check_power(block, NULL) || !chip_answers(k3))
            ok = pp_pass_on(ok ? err : NULL, &cause);
    }
    pp_k3_notes_store(k3, NULL);
    pp_file_close(k3->notes);
    return ok;
}

static bool examine(struct pp_attachment *attachment, size_t index, struct pp_finding *finding)
{
    struct pp_k3 *k3 = (struct pp_k3 *)attachment;
    if (index > k3->layout.site_count)
        return false;
    if (index) {
        pp_k3_examine_block(&k3->blocks[index - 1], finding);
        return true;
    }
    finding->name = "JTAG ID";
    if (k3->jtag_id)
        snprintf(finding->text, sizeof finding->text, "0x%08" PRIx32, k3->jtag_id);
    else
        snprintf(finding->text, sizeof finding->text, "not read, so --target is taken on trust");
    return true;
}

const struct pp_architecture pp_k3 = {
    .name = "k3",
    .title = "a TI K3 chip",
    .prepare_probe = prepare_probe,
    .attachment_size = sizeof(struct pp_k3),
    .attach = attach,
    .detach = detach,
    .examine = examine,
    .counters = &pp_ctset_engine,
};
