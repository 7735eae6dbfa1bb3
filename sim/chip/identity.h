/* identity.h: the numbers by which a chip is recognised, and its ROM table. */
#pragma once
#include "sim/support.h"

struct identity {
    uint32_t idcode; /* DBGMCU_IDCODE */
    uint32_t cpuid, dpidr, ap_idr;
    uint16_t designer; /* JEP106: continuation << 8 | code */
    uint16_t scs_part, tpiu_part;
};

/* NULL for an id that is not modelled. */
const struct identity *identity_find(uint32_t device_id);
const struct identity *identity_select(const uint32_t *faults);

/* A word of the ROM table, or one of the ID words at the end of any CoreSight block. */
uint32_t identity_read(const struct identity *identity, uint32_t address);
