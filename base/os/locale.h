/* locale.h: numbers are read and written with a point, whatever the locale of a program that links this. */
#pragma once

/* For the calling thread, until the result is given to pp_locale_leave. */
void *pp_locale_enter(void);
void pp_locale_leave(void *outer);
