/* pattern.h: which subjects a budget's section names. */
#pragma once
#include "profile/gate/readings.h"

/* `*` stands for any text and `?` for one byte. Blanks do not count, and neither does a C++ function's list
 * of parameters, unless the pattern has one. */
bool pp_pattern_fits_function(const char *pattern, const char *name, bool any_case);

/* A handler also goes by its exception, and a counter by its other spellings and by EVENT@UNIT. */
bool pp_pattern_fits(const char *pattern, const struct pp_reading *reading, bool any_case);
