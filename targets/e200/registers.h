/* registers.h: the e200z760n3 Core Reference Manual's chapters on debug support, the performance monitor and
 * Nexus. Masks count from the least significant bit. */
#pragma once
#include <stdint.h>

enum {
    ONCE_IR_BITS = 10,
    JTAGC_IDCODE = 0x01,

    /* A OnCE command is these bits and a register. */
    OCMD_READ = 0x200,
    OCMD_GO = 0x100,
    OCMD_EX = 0x080,

    ONCE_ID = 0x02,
    ONCE_CPUSCR = 0x10,
    ONCE_NO_REGISTER = 0x11,
    ONCE_OCR = 0x12,
    ONCE_IAC1 = 0x20,
    ONCE_PC_FIFO = 0x2D,
    ONCE_EDBCR0 = 0x2E,
    ONCE_EDBSR0 = 0x2F,
    ONCE_DBCR0 = 0x31,
    ONCE_DBCR1 = 0x32,
    ONCE_DBCR6 = 0x37,
    ONCE_NEXUS = 0x7C,

    OSR_RESET = 0x040,
    OSR_DEBUG = 0x008,
    OSR_ERROR = 0x100,
    OSR_ASLEEP = 0x034, /* Halt, stop or wait. */
    OSR_FIXED_BITS = 0x003,
    OSR_FIXED_VALUE = 0x001,

    OCR_DR = 0x1,
    OCR_WKUP = 0x4,

    PC_FIFO_ENTRIES = 8,
    DEBUG_EVENT_IAC1 = 0x800000, /* In DBCR0 and EDBSR0. */
};

#define DEBUG_EDM UINT32_C(0x80000000) /* In EDBCR0 and DBCR0. */

enum {
    CPUSCR_WBBR_LOW,
    CPUSCR_WBBR_HIGH,
    CPUSCR_MSR,
    CPUSCR_PC,
    CPUSCR_IR,
    CPUSCR_CTL,
    CPUSCR_WORDS,
};

enum {
    CTL_WAITING = 0x10000,
    CTL_PCOFST = 0xF000,
    CTL_PCOFST_SHIFT = 12,
    CTL_PCINV = 0x800,
    CTL_FFRA = 0x400,
    CTL_IR_STATUS = 0x1E03FF,
    CTL_IAC_HITS = 0x1E00F0,
    CTL_VLE = 0x2,

    MSR_CE = 0x20000,
    MSR_EE = 0x8000,
    MSR_PR = 0x4000,
};

/* All work on r31. */
enum {
    BOOK_E_NOP = 0x60000000,
    BOOK_E_ORI = 0x63FF0000,
    VLE_NOP = 0x1800D000,
    VLE_ORI = 0x1BFFD000,
    OPCODE_MFPMR = 0x7FE0029C,
    OPCODE_MTPMR = 0x7FE0039C,
    OPCODE_MFSPR = 0x7FE002A6,
};

static inline uint32_t pp_e200_instruction(uint32_t opcode, unsigned number)
{
    return opcode | (number & 31) << 16 | (number >> 5) << 11;
}

enum {
    SPR_SRR0 = 26,
    SPR_SRR1 = 27,
    SPR_IVPR = 63,
    SPR_PVR = 287,
    SPR_IVOR0 = 400,
    SPR_IVOR32 = 528,

    PMR_PMC0 = 16,
    PMR_PMLCA0 = 144,
    PMR_PMLCB0 = 272,
    PMR_PMGC0 = 400,
    E200_COUNTERS = 4,

    PMGC0_PMIE = 0x40000000,
    PMGC0_FCECE = 0x20000000,
    PMGC0_TBEE = 0x100,

    PMLCA_FILTERS = 0x78000000,
    PMLCA_CE = 0x04000000,
    PMLCA_EVENT = 0x00FF0000,
    PMLCA_EVENT_SHIFT = 16,
    PMLCA_PMP = 0x7000,

    PMLCB_FROM_IAC1_TO_IAC2 = 0x44004000,
    PMLCB_TRIGGERED = 0x2000,
    PMLCB_THRESHMUL_SHIFT = 8,
    PMLCB_THRESHOLD = 0x3F,

    EVENT_PMC0_WRAP = 97,
    EVENT_WATCHPOINT0 = 119,
    EVENT_LAST_WATCHPOINT = 148,
    EVENT_FIRST_WITH_THRESHOLD = 152,
    EVENT_LAST_WITH_THRESHOLD = 158,
};

#define PMGC0_FAC UINT32_C(0x80000000)
#define PMC_OV UINT32_C(0x80000000)

enum {
    NEXUS_RWCS = 0x07,
    NEXUS_RWA = 0x09,
    NEXUS_RWD = 0x0A,
    NEXUS_DS = 0x30,

    RWCS_ERR = 0x2,
    RWCS_DV = 0x1,
};

#define RWCS_READ_WORD UINT32_C(0x90000000)
#define DS_DEBUG UINT32_C(0x80000000)
