#include "sim/program/guests.h"

#include <strings.h>

const struct guest_kind *const guest_kinds[] = {
    NULL,
};

const struct guest_kind *guest_kind_find(const char *name)
{
    const struct guest_kind *const *kind = guest_kinds;
    while (*kind && strcasecmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}
