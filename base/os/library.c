#include "base/os/library.h"

#include <dlfcn.h>

void *pp_library_load(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

pp_any_function *pp_library_function(void *library, const char *name)
{
    return (pp_any_function *)dlsym(library, name);
}
