/* registers.h: the debug and trace registers that hold settings (Armv7-M ARM, C1; RM0008, 31). */
#pragma once
#include "sim/chip/access.h"

enum {
    DWT_COMPARATORS = 4,
    FPB_COMPARATORS = 8
};

enum reg {
    REG_DHCSR,
    REG_DEMCR,
    REG_DBGMCU_CR,
    REG_DWT_CTRL,
    REG_DWT_LAR, /* Locks hold 1 while locked. */
    REG_ITM_LAR,
    REG_ITM_TER,
    REG_ITM_TPR,
    REG_ITM_TCR,
    REG_TPIU_CSPSR,
    REG_TPIU_ACPR,
    REG_TPIU_SPPR,
    REG_TPIU_FFCR,
    REG_SWO_LAR,
    REG_FUNNEL_CTRL,
    REG_FUNNEL_LAR,
    REG_TRACECONFIG,
    REG_PIN_CNF,
    REG_GPIO_CLOCKS,
    REG_GPIO_MODER,
    REG_GPIO_OSPEEDR,
    REG_GPIO_AFRL,
    REG_DP_CTRL_STAT, /* a copy, kept only while the host drives the wire itself */
    REG_MTB_POSITION,
    REG_MTB_MASTER,
    REG_MTB_FLOW,
    REG_PMU_CTRL,
    REG_PMU_CNTEN,
    REG_PMU_INTEN,
    REG_PMU_EVTYPER0,
    REG_FP_CTRL = REG_PMU_EVTYPER0 + SIM_PMU_COUNTERS,
    REG_FP_REMAP,
    REG_FP_COMP0,
    REG_DWT_COMP0 = REG_FP_COMP0 + FPB_COMPARATORS, /* then MASK and FUNCTION, for each comparator */
    REG_COUNT = REG_DWT_COMP0 + 3 * DWT_COMPARATORS
};

struct register_kind {
    const char *name;
    uint32_t address, at_power_on, writable; /* The address is 0 if the chip lacks it. */
    bool cleared_by_reset;
};

/* Fill in the chip's `kinds` from its face. */
void registers_describe(struct chip *chip);
/* Both give REG_COUNT if there is none. The names are those of a Cortex-M3. */
enum reg register_at(const struct chip *chip, uint32_t address);
enum reg register_named(const char *name);
/* 0 for a lock, and where there is no register. */
uint32_t register_read(const struct chip *chip, uint32_t address);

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
    OFFSET_DEVARCH = 0xFBC,
    OFFSET_DEVID = 0xFC8,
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
    DWT_EXCTRCENA = BIT(16),
    DWT_CYCEVTENA = BIT(22),
    ITM_ITMENA = BIT(0),
    ITM_TSENA = BIT(1),
    ITM_SYNCENA = BIT(2),
    ITM_TXENA = BIT(3),
    FFCR_FORMATTER = BIT(1),
    SPPR_PARALLEL = 0,
    SPPR_MANCHESTER = 1,
    SPPR_NRZ = 2,
};
