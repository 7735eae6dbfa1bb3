#include "targets/cortex_m/core_set.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/warning.h"

/* The chip is identified through the core that the probe finds first. */
static bool change_to_core(struct pp_core **cores, uint32_t index, const struct pp_core_options *options,
                           pp_error *err)
{
    struct pp_core *first = *cores;
    size_t count = PP_MAX(first->chip.core_count, 1);
    if (index >= count) {
        pp_fail(err, PP_E_ARGUMENT, "there is no core %" PRIu32 ": %s has %zu, counted from 0", index,
                first->target_name, count);
        return pp_hint(err, "further cores need a [cores] section in a chip file (see docs/chips.md)");
    }
    pp_error cause;
    struct pp_core *other = pp_core_attach_other(first, index, options, &cause);
    if (!other) {
        pp_fail(err, cause.code, "core %" PRIu32 " cannot be reached: %s", index, cause.message);
        return pp_hint(err, "%s", cause.hint);
    }
    *cores = other;
    return pp_core_detach(first, err);
}

/* A family's smaller parts lack some cores, and firmware may keep one powered down. */
static bool add_other_cores(struct pp_core *first, const struct pp_core_options *options, pp_error *err)
{
    struct pp_core *last = first;
    for (unsigned index = 0; index < first->chip.core_count; index++) {
        if (index == first->index)
            continue;
        pp_error cause;
        struct pp_core *other = pp_core_attach_other(first, index, options, &cause);
        if (other)
            last = last->next = other;
        else if (cause.code == PP_E_TARGET || cause.code == PP_E_UNSUPPORTED)
            pp_event_list_add_text(&first->notes, PP_EVENT_WARNING, 0, PP_WARN_CORE_LEFT_OUT,
                                   "Core %u is left out, and may be absent or powered down: %s.", index,
                                   cause.message);
        else
            return pp_pass_on(err, &cause);
    }
    return true;
}

bool pp_core_set_attach(struct pp_probe *probe, struct pp_core_choice choice,
                        const struct pp_core_options *options, struct pp_core **cores, pp_error *err)
{
    *cores = pp_core_attach(probe, options, err);
    if (!*cores)
        return false;
    if (choice.which == PP_CORES_ALL)
        return add_other_cores(*cores, options, err) && pp_core_select(*cores, err);
    return choice.which == PP_CORES_USUAL || choice.index == (*cores)->index ||
           (change_to_core(cores, choice.index, options, err) && pp_core_select(*cores, err));
}

/* The first core goes last, since its settings keep the others reachable in sleep. */
bool pp_core_set_detach(struct pp_core *cores, pp_error *err)
{
    bool restored = true;
    while (cores && cores->next) {
        struct pp_core *other = cores->next;
        cores->next = other->next;
        restored = pp_core_detach(other, restored ? err : NULL) && restored;
    }
    return pp_core_detach(cores, restored ? err : NULL) && restored;
}
