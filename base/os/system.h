/* system.h: what this program runs on. */
#pragma once
#include "base/buffer.h"

/* Appends the like of "Linux 6.1.0 x86_64", which does not name the computer. */
void pp_system_describe(struct pp_buffer *text);
