#include "targets/state_file.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/warning.h"

static uint64_t hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    return hash;
}

bool pp_state_file_claim(const struct pp_probe *probe, const char *suffix, char folder[PP_PATH_SIZE],
                         struct pp_file **file, struct pp_event_list *notes, pp_error *err)
{
    pp_error cause;
    *file = NULL;
    if (pp_path_state(folder, &cause)) {
        char path[PP_PATH_SIZE + 64];
        snprintf(path, sizeof path, "%s/%016" PRIx64 "%s", folder, hash_text(probe->info.identity), suffix);
        *file = pp_file_claim(path, &cause);
    }
    if (*file)
        return true;
    if (cause.code == PP_E_BUSY) {
        pp_fail(err, PP_E_BUSY, "another probeprof is profiling this core");
        return pp_hint(err, "end that one first: two would overwrite each other's settings");
    }
    pp_event_list_add_text(
        notes, PP_EVENT_WARNING, 0, PP_WARN_NO_JOURNAL,
        "The target's old settings cannot be noted on disk (%s), so after kill -9 only a power "
        "cycle would put them back. Set XDG_STATE_HOME to a folder that you may write to.",
        cause.message);
    return true;
}
