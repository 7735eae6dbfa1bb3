/* k3_probe.h: a probe on the virtual AM275x's JTAG pins and clock, with faults of its own. */
#pragma once
#include "probe/probe.h"
#include "tests/sim/k3/k3_rig.h"

struct k3_probe {
    struct pp_probe probe;
    struct k3_rig *rig;

    unsigned accesses, list_reads, group_writes;
    uint64_t latency_ns;  /* Added to each access. */
    unsigned dead_from;   /* That access and all later ones fail; 0 for none. */
    uint32_t forbidden;   /* An address that must not be accessed. */
    bool narrow_group;    /* CTGNBL0 has only its lowest eight bits, as in TI's header. */
    uint32_t group_extra; /* Bits of CTGNBL0 that read as set. */
};

void k3_probe_init(struct k3_probe *probe, struct k3_rig *rig);
