/* registers.h: a CTSET2 block (cslr_ctset2.h in TI's MCU+ SDK). docs/am275x.md lists what is assumed. */
#pragma once
#include <stdint.h>

enum {
    CTSETID = 0x000,
    CTCNTL = 0x800,
    CTGNBL0 = 0x9F0,
    CTSET_SIZE = 0x2000,
};

#define CTCR(counter) (0xA00 + 4 * (counter))
#define CTOWN(counter) (0xA80 + 4 * (counter))
#define CTFILT(counter) (0xB00 + 4 * (counter))
#define CTCNTR(counter) (0xB80 + 4 * (counter))

#define CTCNTL_NUMINPT(word) ((word) >> 18 & 0xFF)
#define CTCNTL_NUMTIMR(word) ((word) >> 13 & 0x1F)
#define CTCNTL_NUMCNTR(word) ((word) >> 7 & 0x3F)

#define CTCR_ENBL 0x1U
#define CTCR_RESET 0x2U
#define CTCR_CHAIN 0x4U
#define CTCR_DURMODE 0x8U
#define CTCR_FILTER 0x2000U
#define CTCR_INPSEL(input) ((uint32_t)(input) << 16)
/* All but ENBL, RESET and the status bits OVRFLW, CHNSDW and DBG_TRIG_STAT. */
#define CTCR_SETTINGS 0xFFFFEF3CU

#define CTFILT_STATES 0xFFU

/* OWNERSHIP is a state when read, and a command when written. */
#define CTOWN_OWNERSHIP 0xC0000000U
#define CTOWN_FREE 0x00000000U
#define CTOWN_CLAIMED 0x40000000U
#define CTOWN_ENABLED 0x80000000U
#define CTOWN_APPLICATION 0x10000000U

/* Every K3 part's JTAG ID is 0x?BB??02F. */
#define K3_ID_MASK 0x0FF00FFFU
#define K3_ID 0x0BB0002FU
