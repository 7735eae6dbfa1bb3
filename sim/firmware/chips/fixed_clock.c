#include "cortex_m.h"

/* The core runs at its one rate from reset. */
void start_clock(void)
{
}
