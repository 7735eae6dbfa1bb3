/* itm_print.h: text through ITM port 0, as CMSIS's ITM_SendChar sends it. */
#pragma once
#include "cortex_m.h"

#define ITM_PORT0 REGISTER(0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_TCR REGISTER(0xE0000E80)
#define ITM_LAR REGISTER(0xE0000FB0)
#define DEMCR REGISTER(0xE000EDFC)

/* Without TRCENA and the key, even TER cannot be written. */
static inline void unlock_itm(void)
{
    DEMCR |= 1U << 24;
    ITM_LAR = 0xC5ACCE55;
}

OUT_OF_LINE static void print_char(char c)
{
    if (!(ITM_TCR & 1) || !(ITM_TER & 1))
        return;
    while (ITM_PORT0 == 0) {
    }
    *(volatile uint8_t *)&ITM_PORT0 = (uint8_t)c;
}

OUT_OF_LINE static void print_line(uint32_t number)
{
    for (const char *c = "line "; *c; c++)
        print_char(*c);
    for (uint32_t place = 100000; place; place /= 10)
        print_char((char)('0' + number / place % 10));
    print_char('\n');
}
