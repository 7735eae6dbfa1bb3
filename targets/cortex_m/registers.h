/* registers.h: the debug and trace registers of a Cortex-M (Armv7-M ARM, C1.6 to C1.10). */
#pragma once
#include "probe/cortex_m.h"

#define CPUID_VARIANT(word) ((word) >> 20 & 0xFU)
#define CPUID_REVISION(word) ((word)&0xFU)

#define VTOR 0xE000ED08U
#define VTOR_TBLOFF 0xFFFFFF80U

/* Unlike SYST_CSR, these can be read without the firmware noticing (B3.3). */
#define SYST_RVR 0xE000E014U
#define SYST_CVR 0xE000E018U
#define SYST_COUNT(word) ((word)&0xFFFFFFU)

#define DEMCR 0xE000EDFCU
#define DEMCR_TRCENA (1U << 24)

#define DAUTHSTATUS 0xE000EFB8U /* Armv8-M only. */
#define DAUTHSTATUS_NSNID(word) ((word) >> 2 & 3U)
#define DAUTHSTATUS_SNID(word) ((word) >> 6 & 3U)
#define DAUTHSTATUS_FORBIDDEN 2U

#define DWT 0xE0001000U
#define DWT_CTRL (DWT + 0x000U)
#define DWT_CTRL_CYCCNTENA (1U << 0)
#define DWT_CTRL_POSTPRESET(taps) (((taps)-1U) << 1)
#define DWT_CTRL_CYCTAP (1U << 9)
#define DWT_CTRL_SYNCTAP_24 (1U << 10)
#define DWT_CTRL_PCSAMPLENA (1U << 12)
#define DWT_CTRL_EXCTRCENA (1U << 16)
#define DWT_CTRL_TIMING 0x00000E1EU /* POSTPRESET, CYCTAP and SYNCTAP. POSTINIT may be a running count. */
#define DWT_CTRL_PACKET_ENABLES 0x007F1000U /* PC samples, exceptions and the event counters. */
#define DWT_CTRL_EVENT_COUNTERS 0x003E0000U
#define DWT_CTRL_NOPRFCNT (1U << 24)
#define DWT_CTRL_NOCYCCNT (1U << 25)
#define DWT_CTRL_NOTRCPKT (1U << 27)
#define DWT_CYCCNT (DWT + 0x004U)
#define DWT_PCSR (DWT + 0x01CU)

#define ITM 0xE0000000U
#define ITM_TER (ITM + 0xE00U)
#define ITM_TCR (ITM + 0xE80U)
#define ITM_TCR_ITMENA (1U << 0)
#define ITM_TCR_TSENA (1U << 1)
#define ITM_TCR_SYNCENA (1U << 2)
#define ITM_TCR_TXENA (1U << 3)
#define ITM_TCR_BUS_ID(id) ((id) << 16)
#define ITM_TCR_SETTINGS 0x007F0F3FU
#define ITM_TCR_BUSY (1U << 23)

#define TPIU 0xE0040000U
#define TPIU_CSPSR (TPIU + 0x004U)
#define TPIU_ACPR (TPIU + 0x010U)
#define TPIU_ACPR_LARGEST_DIVIDER 8192U
#define TPIU_SPPR (TPIU + 0x0F0U)
#define TPIU_SPPR_MODE 3U
#define TPIU_SPPR_MANCHESTER 1U
#define TPIU_SPPR_NRZ 2U
#define TPIU_FFCR (TPIU + 0x304U)
#define TPIU_FFCR_ENFCONT (1U << 1)
#define TPIU_DEVID (TPIU + 0xFC8U)
#define TPIU_DEVID_MANCHESTER (1U << 10)
#define TPIU_DEVID_NRZ (1U << 11)

#define DESIGNER_ARM 0x43BU
#define USUAL_ROM_TABLE 0xE00FF000U
#define ROM_PIDR4 0xFD0U /* Twelve ID words follow, to the end of the block. */
