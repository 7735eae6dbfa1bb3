#include "sim/program/guests.h"

#include <strings.h>

#include "sim/e200/mpc.h"
#include "sim/k3/am275x.h"

const struct guest_kind *const guest_kinds[] = {
    &guest_am275x,
    &guest_mpc5674f,
    &guest_mpc5676r,
    NULL,
};

const struct guest_kind *guest_kind_find(const char *name)
{
    const struct guest_kind *const *kind = guest_kinds;
    while (*kind && strcasecmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}
