/* library.h: shared libraries that are loaded only when they are needed. */
#pragma once

typedef void pp_any_function(void);

/* NULL if it cannot be loaded. It stays for as long as the program runs. */
void *pp_library_load(const char *path);

/* Also searches the libraries that this one needs. NULL if none has it. */
pp_any_function *pp_library_function(void *library, const char *name);
