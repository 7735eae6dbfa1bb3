#include "cortex_m.h"

#define RCC(offset) REGISTER(0x58024400 + (offset))

/* 64 MHz / 4 x 30 is 480 MHz. The core gets a quarter of that from P, and trace a fifth from R. */
void start_clock(void)
{
    enum {
        CR = 0x00,
        CFGR = 0x10,
        PLLCKSELR = 0x28,
        PLLCFGR = 0x2C,
        PLL1DIVR = 0x30
    };
    REGISTER(0x52002000) = 0x37; /* FLASH_ACR */
    RCC(PLLCKSELR) = 4 << 4;
    RCC(PLLCFGR) = TRACE_CLOCK << 18 | 1 << 16 | 3 << 2;
    RCC(PLL1DIVR) = (5 - 1) << 24 | (4 - 1) << 9 | (30 - 1);
    RCC(CR) |= 1 << 24;
    while (!(RCC(CR) & 1 << 25)) {
    }
    RCC(CFGR) = 3;
    while ((RCC(CFGR) >> 3 & 7) != 3) {
    }
}
