/* Prints "line N" through ITM port 0 a hundred times a second, as CMSIS's ITM_SendChar does. */
#include "work.h"

#define ITM_PORT0 REGISTER(0xE0000000)
#define ITM_TER REGISTER(0xE0000E00)
#define ITM_TCR REGISTER(0xE0000E80)
#define ITM_LAR REGISTER(0xE0000FB0)
#define DEMCR REGISTER(0xE000EDFC)
#define TPIU_ACPR REGISTER(0xE0040010)
#define TPIU_SPPR REGISTER(0xE00400F0)
#define TPIU_FFCR REGISTER(0xE0040304)
#define DBGMCU_CR REGISTER(0xE0042004)

enum {
    SWO_BAUD = 2000000
};

WORKER(OUT_OF_LINE, compute, 40)
WORKER(OUT_OF_LINE, verify, 10)

static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}

static void start_trace(void)
{
    DEMCR |= 1U << 24; /* Without TRCENA and the key, even TER cannot be written. */
    ITM_LAR = 0xC5ACCE55;
    if (SETS_UP_TRACE) {
        DBGMCU_CR |= 1U << 5;
        TPIU_SPPR = 2;
        TPIU_ACPR = CORE_HZ / SWO_BAUD - 1;
        TPIU_FFCR = 0x100;
        ITM_TCR = 0x00010001;
    }
    ITM_TER = 1;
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

int main(void)
{
    start_trace();
    start_systick(CORE_HZ / 100);
    for (uint32_t random = 1, printed = 0;;) {
        random = xorshift(random);
        verify(compute(random));
        if (printed != ticks)
            print_line(printed++);
    }
}
