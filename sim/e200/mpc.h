/* mpc.h: an MPC5674F or MPC5676R as the board's guest: e200z7 cores on one bus, behind a JTAG controller. */
#pragma once
#include "sim/e200/jtagc.h"
#include "sim/e200/z7.h"
#include "sim/guest.h"

enum {
    MPC_MOST_CORES = 2
};

enum mpc_fault {
    MPC_FAULT_CENSORED,
    MPC_FAULT_VLE,
    MPC_FAULT_FIRMWARE_PMU,
    MPC_FAULT_PC_INVALID,
    MPC_FAULT_TORN_DBCNT,
    MPC_FAULT_SPIN_HZ,
    MPC_FAULT_SLOW_STEP,
    MPC_FAULT_STRICT_EDM,
    MPC_FAULT_COUNT
};

struct mpc_model {
    unsigned core_count;
    uint32_t idcode, once_id, pvr;
};

struct mpc {
    struct guest guest;
    const struct mpc_model *model;
    uint32_t faults[MPC_FAULT_COUNT];
    uint64_t random, cycle;
    uint64_t bus_cycles[MPC_MOST_CORES]; /* each core's total when the present slice began */
    struct jtagc jtagc;
    struct z7 cores[MPC_MOST_CORES];
    struct program program;
    uint8_t *ram;
};

extern const struct guest_kind guest_mpc5674f, guest_mpc5676r;

void mpc_add_truth(struct guest *guest, struct json_t *truth);
