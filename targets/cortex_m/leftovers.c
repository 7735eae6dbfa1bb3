#include "targets/cortex_m/leftovers.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/os/path.h"
#include "base/warning.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/registers.h"
#include "targets/state_file.h"

struct search {
    struct pp_core *core;
    const char *own_path;
    bool cleaned;
};

/* The killed run may have reached this board another way, and so have kept its notes under another name. They
 * are this board's if they are for the same core, left samples running, and every register still agrees. */
static bool describes_this_board(const struct pp_core *core)
{
    struct pp_journal *journal = core->journal;
    struct pp_probe *probe = core->probe;
    uint32_t bits;
    uint32_t control;
    uint32_t changed;
    return pp_journal_original(journal, pp_core_output_register(core, TPIU_ACPR), &bits) &&
           pp_chip_check_block_clocks(&core->chip, probe, journal, &changed, NULL) && !changed &&
           pp_probe_read_word(probe, DWT_CTRL, &control, NULL) && control & DWT_CTRL_PCSAMPLENA &&
           pp_journal_check(journal, PP_CHANGE_SAMPLING, &changed, NULL) && !changed &&
           pp_journal_check(journal, PP_JOURNAL_ALL_GROUPS, &changed, NULL) && !changed;
}

static bool try_orphan(void *context, const char *path)
{
    struct search *search = context;
    struct pp_core *core = search->core;
    if (pp_path_same(path, search->own_path))
        return true;
    struct pp_file *file = pp_file_claim(path, NULL);
    struct pp_journal *own = core->journal;
    core->journal = file ? pp_journal_new(core->probe, file, NULL) : NULL;
    if (core->journal && describes_this_board(core) && pp_core_undo(core, 0, NULL)) {
        search->cleaned = true;
        pp_path_remove(path);
    }
    pp_journal_free(core->journal);
    core->journal = own;
    pp_file_close(file);
    return !search->cleaned;
}

bool pp_leftovers_take_over(struct pp_core *core, bool on_disk, pp_error *err)
{
    char folder[PP_PATH_SIZE];
    char which[24] = "";
    char suffix[64];
    if (core->index)
        snprintf(which, sizeof which, "-core%u", core->index);
    snprintf(suffix, sizeof suffix, "-%08" PRIx32 "-%03" PRIx32 "-%03" PRIx32 "%s.journal",
             core->identity.cpuid, core->identity.designer, core->identity.rom_part, which);
    if (on_disk && !pp_state_file_claim(core->probe, suffix, folder, &core->journal_file, &core->notes, err))
        return false;
    core->journal = pp_journal_new(core->probe, core->journal_file, err);
    if (!core->journal || !core->journal_file)
        return core->journal;

    struct search search = {core, pp_file_path(core->journal_file), pp_journal_depth(core->journal)};
    if (!pp_core_undo(core, 0, err))
        return false;
    if (!search.cleaned)
        pp_path_list(folder, suffix, try_orphan, &search);
    if (!search.cleaned)
        return true;
    core->probe->found_left_over = true;
    if (core->probe->info.swo_usual_baud)
        core->probe->ops->swo_stop(core->probe, NULL);
    pp_event_list_add_text(&core->notes, PP_EVENT_WARNING, 0, PP_WARN_CLEANED_UP,
                           "`probeprof enable`, or a run that was killed, had left the target's settings "
                           "changed. They are put back now.");
    return true;
}

bool pp_leftovers_begin_identifying(struct pp_core *core, bool on_disk, pp_error *err)
{
    char folder[PP_PATH_SIZE];
    char suffix[32];
    snprintf(suffix, sizeof suffix, "-%08" PRIx32 ".identifying", core->identity.cpuid);
    /* The journal proper warns if there is no place for it. */
    struct pp_event_list warnings = {0};
    bool ok =
        !on_disk || pp_state_file_claim(core->probe, suffix, folder, &core->journal_file, &warnings, err);
    pp_event_list_free(&warnings);
    core->journal = ok ? pp_journal_new(core->probe, core->journal_file, err) : NULL;
    core->probe->found_left_over |= core->journal && pp_journal_depth(core->journal);
    return core->journal;
}

void pp_leftovers_end_identifying(struct pp_core *core)
{
    if (core->journal_file)
        pp_path_remove(pp_file_path(core->journal_file));
    pp_journal_free(core->journal);
    pp_file_close(core->journal_file);
    core->journal = NULL;
    core->journal_file = NULL;
}
