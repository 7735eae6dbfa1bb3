/* k3_rig.h: a virtual AM275x on the test's own clock, and a JTAG debugger for it. */
#pragma once
#include <jansson.h>

#include "sim/board_parts.h"
#include "tests/test.h"

#define DSP0 UINT32_C(0x94008000)
#define DSP1 UINT32_C(0x98008000)
#define SYSTEM UINT32_C(0x9C022000)
#define ROUND_NS UINT64_C(500000000)

enum {
    APB = 1,
    AXI = 2,
    DPACC = 0xA,
    APACC = 0xB,
    JTAG_OK = 2,
    JTAG_WAIT = 1,
    POWER_UP = 0x50000000,
    STICKYERR = 0x20
};

struct k3_rig {
    struct sim_board *board;
    json_t *truth;
};

/* cmocka fixtures. The debug port is powered, the truth marked, and a nanosecond is a cycle. */
int k3_rig_new(void **state);
int k3_rig_free(void **state);
#define k3_test(name) cmocka_unit_test_setup_teardown(name, k3_rig_new, k3_rig_free)

void k3_pass(struct k3_rig *rig, uint64_t ns);
void k3_fault(struct k3_rig *rig, const char *fault, bool on);

/* These start and end in Run-Test/Idle. */
void k3_instruct(struct k3_rig *rig, unsigned instruction);
uint64_t k3_scan(struct k3_rig *rig, uint64_t bits, unsigned count);
/* One scan of DPACC or APACC. Returns what it captured. */
uint64_t k3_request(struct k3_rig *rig, unsigned reg, bool read, uint32_t data);
uint32_t k3_dp(struct k3_rig *rig, unsigned reg, bool read, uint32_t data);
uint32_t k3_ap(struct k3_rig *rig, unsigned ap, unsigned reg, bool read, uint32_t data);
/* Whether there was a sticky error, which it clears. */
bool k3_faulted(struct k3_rig *rig);
/* By route A. */
uint32_t k3_read(struct k3_rig *rig, uint32_t address);
void k3_write(struct k3_rig *rig, uint32_t address, uint32_t value);

/* A fresh value from the truth, by a path such as "ctset.dsp0.counts.0.count". Valid until the next call. */
json_t *k3_truth(struct k3_rig *rig, const char *path);
uint64_t k3_number(struct k3_rig *rig, const char *path);
/* The hazard is the only one since the mark, which is then set again. NULL for none. */
void k3_expect_hazard(struct k3_rig *rig, const char *hazard);
