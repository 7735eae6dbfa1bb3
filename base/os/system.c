#include "base/os/system.h"

#include <sys/utsname.h>

void pp_system_describe(struct pp_buffer *text)
{
    struct utsname names;
    if (uname(&names) == 0)
        pp_buffer_printf(text, "%s %s %s", names.sysname, names.release, names.machine);
}
