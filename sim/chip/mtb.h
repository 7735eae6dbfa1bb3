/* mtb.h: the Micro Trace Buffer (CoreSight MTB-M0+ TRM). */
#pragma once
#include "sim/chip/registers.h"

#define MTB_ENABLE BIT(31)

enum {
    MTB_EXCEPTION = 1 /* in a record's source */
};

/* Does nothing unless the MTB is on. */
void mtb_record(struct chip *chip, uint32_t source, uint32_t destination, const char *kind);
