/* rp2.h: the second core of an RP2040 or RP2350. */
#pragma once
#include "cortex_m.h"

/* It shares the first core's vectors. */
void launch_core1(void (*entry)(void));
