/* rig.h: a board on a tape, a minimal SWO set-up and a minimal decoder. The addresses here are written out
 * from the manuals rather than taken from the board. */
#pragma once
#include "sim/board.h"
#include "tests/test.h"

#define ITM_PORT0 0xE0000000U
#define ITM_TER 0xE0000E00U
#define ITM_TCR 0xE0000E80U
#define ITM_LAR 0xE0000FB0U
#define DWT_CTRL 0xE0001000U
#define DWT_CYCCNT 0xE0001004U
#define DWT_PCSR 0xE000101CU
#define DWT_LAR 0xE0001FB0U
#define DWT_LSR 0xE0001FB4U
#define SYST_CSR 0xE000E010U
#define CPUID 0xE000ED00U
#define DHCSR 0xE000EDF0U
#define DEMCR 0xE000EDFCU
#define TPIU_ACPR 0xE0040010U
#define TPIU_SPPR 0xE00400F0U
#define TPIU_FFCR 0xE0040304U
#define TPIU_DEVID 0xE0040FC8U
#define DBGMCU_IDCODE 0xE0042000U
#define DBGMCU_CR 0xE0042004U
#define ROM_TABLE 0xE00FF000U
#define KEY 0xC5ACCE55U

enum {
    TRCENA = 1 << 24,
    CYCCNTENA = 1,
    PCSAMPLENA = 1 << 12,
    CYCEVTENA = 1 << 22,
    MS = 1000000
};
enum {
    PERIOD_64 = 0,
    PERIOD_1024 = 0x200,
    PERIOD_2048 = 0x202,
    PERIOD_4096 = 0x206
};

enum step {
    STEP_TRCENA,
    STEP_TRACE_IOEN,
    STEP_UNLOCK,
    STEP_SPPR,
    STEP_ACPR,
    STEP_FFCR,
    STEP_CAPTURE,
    STEP_ITMENA,
    STEP_TXENA,
    STEP_CYCCNTENA,
    STEP_PCSAMPLENA,
    STEP_NONE
};

struct rig {
    struct sim_tape *tape;
    struct sim_board *board;
    uint32_t flash_base;
    uint8_t bytes[1 << 18];
    size_t byte_count;
    uint32_t pcs[1 << 17]; /* 0 for sleep */
    size_t sample_count, overflows, bad_bytes;
};

/* cmocka fixtures: `state` is a rig, which each test starts with rig_start(). */
int rig_new(void **state);
int rig_free(void **state);
#define rig_test(name) cmocka_unit_test_setup_teardown(name, rig_new, rig_free)

/* A connected board with an exact clock, in place of the rig's last. `fault` may be NULL. */
struct rig *rig_start(void **state, const char *firmware, uint64_t seed, const char *fault);
/* The same with cores that run their firmware, a millisecond after power-on. `chip` may be NULL. */
struct rig *rig_start_live(void **state, const char *chip, const char *firmware);
void rig_fault(struct rig *rig, const char *fault);
uint32_t rig_read(struct rig *rig, uint32_t address);
void rig_write(struct rig *rig, uint32_t address, uint32_t value);
void rig_wait(struct rig *rig, uint64_t ns);

/* NRZ at the core clock / 36, with DBG_SLEEP set. */
void rig_start_swo(struct rig *rig, uint32_t period, enum step left_out);
/* Collect the next `ms` of bytes, and decode them as plain ITM. */
void rig_capture(struct rig *rig, unsigned ms);
void rig_decode(struct rig *rig);

/* NULL means sleep. */
double rig_true_share(struct rig *rig, const char *function);
double rig_sampled_share(struct rig *rig, const char *function);

#define assert_near(value, expected, margin)                                   \
    do {                                                                       \
        double actual_ = (double)(value), wanted_ = (double)(expected);        \
        if (!(actual_ >= wanted_ - (margin) && actual_ <= wanted_ + (margin))) \
            fail_msg("%s is %g, not %g", #value, actual_, wanted_);            \
    } while (0)
