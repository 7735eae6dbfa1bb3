/* registers.h: the debug port and the MEM-AP (Arm IHI 0031 for ADIv5 and IHI 0074 for ADIv6, B2 and C2). */
#pragma once

/* A bank other than 0 is in bits 7:4. */
#define DP_DPIDR 0x00U
#define DP_ABORT 0x00U
#define DP_CTRL_STAT 0x04U
#define DP_SELECT 0x08U
#define DP_RDBUFF 0x0CU
#define DP_DPIDR1 0x10U
#define DP_BASEPTR0 0x20U
#define DP_TARGETID 0x24U
#define DP_DLPIDR 0x34U
#define DP_SELECT1 0x54U

#define DPIDR_VERSION(id) ((id) >> 12 & 0xF)
#define DPIDR_IS_ADIV6(id) (DPIDR_VERSION(id) >= 3)
#define DPIDR1_ADDRESS_BITS(id) ((id)&0x7F)

#define ABORT_TRANSFER 0x01U
#define ABORT_CLEAR_OVERRUN 0x10U
#define ABORT_CLEAR_ALL 0x1EU

#define CTRL_ORUNDETECT (1U << 0)
#define CTRL_STICKYORUN (1U << 1)
#define CTRL_TRNMODE (3U << 2)
#define CTRL_STICKYERR (1U << 5)
#define CTRL_WDATAERR (1U << 7)
#define CTRL_MASKLANE (0xFU << 8)
#define CTRL_CDBGPWRUPREQ (1U << 28)
#define CTRL_CDBGPWRUPACK (1U << 29)
#define CTRL_CSYSPWRUPREQ (1U << 30)
#define CTRL_CSYSPWRUPACK (1U << 31)

#define AP_ADIV6_OFFSET 0xD00U /* Added to each of these on an ADIv6 port. */
#define AP_FIRST_REGISTER(dpidr) (DPIDR_IS_ADIV6(dpidr) ? AP_ADIV6_OFFSET : 0)
#define AP_CSW 0x00U
#define AP_TAR 0x04U
#define AP_TAR_UPPER 0x08U
#define AP_DRW 0x0CU
#define AP_BD0 0x10U /* Four windows on the 16 bytes at TAR. */
#define AP_CFG 0xF4U
#define AP_BASE 0xF8U
#define AP_IDR 0xFCU

#define IDR_IS_MEM_AP(id) (((id) >> 13 & 0xF) == 8)
#define IDR_IS_AHB(id) (((id)&0xF) == 1 || ((id)&0xF) == 5 || ((id)&0xF) == 8)
/* All but the AHB3 ports built into the Cortex-M0 to M4, which have a variant number. */
#define IDR_AHB_HAS_SECURITY(id) (((id)&0xF) != 1 || ((id)&0xF0) == 0)
#define IDR_IS_AXI(id) (((id)&0xF) == 4 || ((id)&0xF) == 7)

#define BASE_ADDRESS(word) ((word)&0xFFFFF000U)
#define BASE_ROM_TABLE(word) \
    ((word) != 0xFFFFFFFFU && ((word)&3) != 2 ? BASE_ADDRESS(word) : 0) /* 0 if none. */

#define CFG_LARGE_ADDRESSES (1U << 1)

#define CSW_INCREMENT (1U << 4)
#define CSW_DEVICE_ENABLED (1U << 6)
#define CSW_SECURE_ENABLED (1U << 23)
#define CSW_BUS_SETTINGS 0xFF000000U
#define CSW_AHB_PRIVILEGED (1U << 25)
#define CSW_AHB_CACHEABLE (1U << 27)
#define CSW_AHB_DEBUGGER (1U << 29)
#define CSW_AHB_NON_SECURE (1U << 30)
#define CSW_AXI_PRIVILEGED (1U << 28)
#define CSW_AXI_NON_SECURE (1U << 29)

#define TAR_PAGE_BYTES 1024U /* TAR need not carry beyond this. */
