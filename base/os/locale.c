#include "base/os/locale.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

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

bool pp_locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}
