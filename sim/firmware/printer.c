/* Prints "line N" through ITM port 0 a hundred times a second, as CMSIS's ITM_SendChar does. */
#include "itm_print.h"
#include "work.h"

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
    unlock_itm();
    if (SETS_UP_TRACE) {
        DBGMCU_CR |= 1U << 5;
        TPIU_SPPR = 2;
        TPIU_ACPR = CORE_HZ / SWO_BAUD - 1;
        TPIU_FFCR = 0x100;
        ITM_TCR = 0x00010001;
    }
    ITM_TER = 1;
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
