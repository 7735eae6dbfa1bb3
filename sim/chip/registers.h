/* registers.h: the debug and trace registers that hold settings (Armv7-M ARM, C1; RM0008, 31). */
#pragma once
#include "sim/support.h"

enum {
    DWT_COMPARATORS = 4,
    FPB_COMPARATORS = 8,
    FPB_CODE_COMPARATORS = 6
};

enum reg {
    REG_DHCSR,
    REG_DEMCR,
    REG_DBGMCU_CR,
    REG_DWT_CTRL,
    REG_DWT_LAR, /* The two locks hold 1 while locked. */
    REG_ITM_LAR,
    REG_ITM_TER,
    REG_ITM_TPR,
    REG_ITM_TCR,
    REG_TPIU_CSPSR,
    REG_TPIU_ACPR,
    REG_TPIU_SPPR,
    REG_TPIU_FFCR,
    REG_DP_CTRL_STAT, /* a copy, kept only while the host drives the wire itself */
    REG_FP_CTRL,
    REG_FP_REMAP,
    REG_FP_COMP0,
    REG_DWT_COMP0 = REG_FP_COMP0 + FPB_COMPARATORS, /* then MASK and FUNCTION, for each comparator */
    REG_COUNT = REG_DWT_COMP0 + 3 * DWT_COMPARATORS
};

struct register_kind {
    const char *name;
    uint32_t address, at_power_on, writable;
};

extern const struct register_kind register_kinds[REG_COUNT];

/* REG_COUNT if there is none at `address`. */
enum reg register_at(uint32_t address);

#define ITM_BASE 0xE0000000U
#define DWT_BASE 0xE0001000U
#define FPB_BASE 0xE0002000U
#define SCS_BASE 0xE000E000U
#define TPIU_BASE 0xE0040000U
#define DBGMCU_BASE 0xE0042000U
#define ROM_TABLE_BASE 0xE00FF000U
#define UNLOCK_KEY 0xC5ACCE55U

enum {
    OFFSET_LAR = 0xFB0,
    OFFSET_LSR = 0xFB4,
    OFFSET_IDS = 0xFD0,

    DHCSR_DEBUGEN = BIT(0),
    DHCSR_HALT = BIT(1),
    DHCSR_STEP = BIT(2),
    DHCSR_MASKINTS = BIT(3),
    DEMCR_VC_CORERESET = BIT(0),
    DEMCR_TRCENA = BIT(24),
    DBGMCU_SLEEP = BIT(0),
    DBGMCU_TRACE_IOEN = BIT(5),
    DBGMCU_TRACE_MODE = 3 << 6,
    DWT_CYCCNTENA = BIT(0),
    DWT_POSTPRESET = 15 << 1,
    DWT_POSTINIT = 15 << 5,
    DWT_CYCTAP = BIT(9),
    DWT_SYNCTAP = 3 << 10,
    DWT_PCSAMPLENA = BIT(12),
    DWT_CYCEVTENA = BIT(22),
    ITM_ITMENA = BIT(0),
    ITM_SYNCENA = BIT(2),
    ITM_TXENA = BIT(3),
    FFCR_FORMATTER = BIT(1),
    SPPR_PARALLEL = 0,
    SPPR_MANCHESTER = 1,
    SPPR_NRZ = 2,
};
