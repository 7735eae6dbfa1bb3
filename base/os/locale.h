/* locale.h: how numbers are written, and which characters a terminal has. */
#pragma once
#include <stdbool.h>

/* Numbers are read and written with a point, whatever the locale of a program that links this. That holds for
 * the calling thread, until the result is given to pp_locale_leave. */
void *pp_locale_enter(void);
void pp_locale_leave(void *outer);

/* Of the character set that the program has chosen. */
bool pp_locale_is_utf8(void);
