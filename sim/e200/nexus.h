/* nexus.h: the Nexus 3 registers behind OnCE, and their reads and writes of memory. */
#pragma once
#include "sim/support.h"

struct z7;

struct nexus {
    bool selected; /* The next scan is of data. */
    unsigned index;
    bool writes;
    uint32_t dc1, rwcs, rwa, rwd;
    unsigned transfers_left;
};

unsigned nexus_scan_bits(const struct nexus *nexus);
uint32_t nexus_capture(const struct z7 *core);
void nexus_update(struct z7 *core, uint32_t value);
