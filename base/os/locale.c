#include "base/os/locale.h"

#include <locale.h>
#include <stddef.h>

void *pp_locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void pp_locale_leave(void *outer)
{
    if (outer)
        freelocale(uselocale(outer));
}
